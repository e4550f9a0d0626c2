/* The parts of src/base whose edges no profile of the corpus reaches. */
#include <ctype.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/ascii.h"
#include "base/in_order.h"
#include "base/names.h"
#include "base/pipeline.h"
#include "base/stages.h"
#include "base/system.h"
#include "base/text.h"
#include "base/units.h"
#include "lang/ocaml.h"

static void map_agrees_with_an_array(void **state)
{
    (void)state;
    struct map map = {0};
    uint32_t plain[500] = {0}; /* the value plus 1 */
    for (uint32_t step = 0; step < 100000; step++) {
        uint64_t random = hash_number(step), key = random % COUNT_OF(plain);
        assert_int_equal(map_get(&map, key), plain[key] - 1);
        plain[key] = random >> 40 & 1 ? step + 1 : 0;
        if (plain[key])
            assert_true(map_put(&map, key, step));
        else
            map_remove(&map, key);
    }
    map_free(&map);
}

static int ascending(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void sorting_the_first_items(void **state)
{
    (void)state;
    int items[1009];
    for (size_t first = 1; first <= COUNT_OF(items); first *= 3) {
        for (size_t i = 0; i < COUNT_OF(items); i++)
            items[i] = (int)((i * 577 + 300) % COUNT_OF(items));
        array_sort_first(items, COUNT_OF(items), first, sizeof *items, ascending);
        for (size_t i = 0; i < first; i++)
            assert_int_equal(items[i], i);
    }
}

static void names_are_interned(void **state)
{
    (void)state;
    struct names names = {0};
    struct error err;
    name_id first = names_add(&names, "a\0b", 3, &err);
    assert_int_not_equal(names_add_text(&names, "", &err), first);
    assert_int_equal(names_add_text(&names, "a?b", &err), first);
    assert_int_equal(names_find(&names, "a"), 0);
    names_free(&names);
}

static void amounts_round_into_the_next_unit(void **state)
{
    (void)state;
    assert_string_equal(units_amount(999, "bytes").text, "999 B");
    assert_string_equal(units_amount(9996, "bytes").text, "10.0 kB");
    assert_string_equal(units_amount(999600, "bytes").text, "1.00 MB");
    assert_string_equal(units_amount(INT64_MIN, "bytes").text, "-9.22 EB");
    assert_string_equal(units_change(1234567, "calls").text, "+1,234,567");
    assert_string_equal(units_amount(1500, "microseconds").text, "1.50 ms");
    assert_string_equal(units_time(0.9996, "seconds").text, "1.00 s");
}

static void sizes_and_times_parse(void **state)
{
    (void)state;
    int64_t bytes;
    double time;
    assert_true(units_parse_bytes("1.5 GiB", &bytes) && bytes == 1610612736);
    assert_true(units_parse_bytes("200mb", &bytes) && bytes == 200000000);
    assert_true(units_parse_time("2492.576ms", &time) && time > 2.4925759 && time < 2.4925761);
    const char *const bad[] = {"", "MB", "nan", "inf", "1e400", "5 parsecs"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(units_parse_bytes(bad[i], &bytes) || units_parse_time(bad[i], &time));
}

static void check(void (*append)(struct buffer *, const char *), const char *from, const char *to)
{
    struct buffer out = {0};
    append(&out, from);
    assert_string_equal(buffer_text(&out), to);
    buffer_free(&out);
}

static void only_valid_utf8_passes(void **state)
{
    (void)state;
    check(text_append_printable, "caf\xc3\xa9\t\xc0\xaf", "caf\xc3\xa9\\x09\\xc0\\xaf");
    check(text_append_printable, "\xed\xa0\x80\xf0\x9f", "\\xed\\xa0\\x80\\xf0\\x9f");
    check(text_append_utf8, "a\n\xff", "a\n\xef\xbf\xbd");
}

static void ocaml_names_become_readable(void **state)
{
    (void)state;
    check(ocaml_name_from_symbol, "camlStdlib__hashtbl__replace_715", "Stdlib.Hashtbl.replace");
    check(ocaml_name_from_symbol, "camlStdlib__$5e_136", "Stdlib.(^)");
    check(ocaml_name_from_symbol, "camlDune__exe__Main__fun_12", "Main.(fun)");
    check(ocaml_name_from_symbol, "camlShop___hidden_2_80", "Shop._hidden_2");
    check(ocaml_name_from_symbol, "camlShop__entry", "Shop.entry");
    check(ocaml_name_from_symbol, "caml_alloc_2", "caml_alloc_2");
    check(ocaml_name_from_path, "Stdlib__list.a__b.(fun)", "Stdlib.List.a__b.(fun)");
    check(ocaml_name_from_path, "??", "??");
}

/* Numbers that pass through a pipeline, whose filler fails at the bad one. */
struct relay {
    size_t count, bad, filled, slots[PIPELINE_SLOTS];
};

static bool fill_number(void *context, size_t slot, bool *last, struct error *err)
{
    struct relay *relay = context;
    if (relay->filled == relay->bad)
        return error_set(err, "bad");
    relay->slots[slot] = relay->filled++;
    *last = relay->filled == relay->count;
    return true;
}

/* Takes so many numbers, and then once more. */
static void check_relay(struct relay relay, size_t taken, enum pipeline_result then)
{
    struct pipeline line;
    struct error err = {0};
    size_t slot;
    pipeline_start(&line, fill_number, &relay);
    for (size_t i = 0; i < taken; i++) {
        assert_int_equal(pipeline_take(&line, &slot, &err), PIPELINE_SLOT);
        assert_int_equal(relay.slots[slot], i);
    }
    assert_int_equal(pipeline_take(&line, &slot, &err), then);
    assert_string_equal(err.message, then == PIPELINE_FAILED ? "bad" : "");
    pipeline_stop(&line);
}

static void a_pipeline_keeps_its_order_to_the_end_or_the_failure(void **state)
{
    (void)state;
    for (int round = 0; round < 20; round++) {
        setenv("PROFVIEW_THREADS", round ? "2" : "1", true);
        check_relay((struct relay){1, .bad = 1}, 1, PIPELINE_END);
        check_relay((struct relay){999, .bad = 999}, 999, PIPELINE_END);
        check_relay((struct relay){999, .bad = 0}, 0, PIPELINE_FAILED);
        check_relay((struct relay){999, .bad = 50}, 50, PIPELINE_FAILED);
        check_relay((struct relay){999, .bad = 50}, 48, PIPELINE_SLOT);
        check_relay((struct relay){SIZE_MAX, .bad = SIZE_MAX}, 50, PIPELINE_SLOT);
    }
}

/* Numbers that are squared on any thread and taken in order. Making the bad one fails. */
struct squares {
    size_t bad, wanted, taken, slots[IN_ORDER_SLOTS];
};

static bool make_square(void *context, size_t piece, size_t slot, struct error *err)
{
    struct squares *squares = context;
    if (piece >= squares->bad)
        return error_set(err, "bad %zu", piece);
    squares->slots[slot] = piece * piece;
    return true;
}

static bool take_square(void *context, size_t piece, size_t slot, bool *done, struct error *err)
{
    struct squares *squares = context;
    if (piece != squares->taken++ || squares->slots[slot] != piece * piece)
        return error_set(err, "out of order");
    *done = squares->taken == squares->wanted;
    return true;
}

static void check_squares(struct squares squares, size_t taken, const char *message)
{
    struct error err = {0};
    bool ok = in_order_run(&(struct in_order){999, make_square, take_square, &squares}, &err);
    assert_int_equal(ok, message[0] == '\0');
    assert_string_equal(ok ? "" : err.message, message);
    assert_int_equal(squares.taken, taken);
}

static void pieces_are_taken_in_order_to_the_end_or_the_failure(void **state)
{
    (void)state;
    for (int round = 0; round < 20; round++) {
        setenv("PROFVIEW_THREADS", round ? "4" : "1", true);
        check_squares((struct squares){.bad = 999}, 999, "");
        check_squares((struct squares){.bad = 0}, 0, "bad 0");
        check_squares((struct squares){.bad = 500}, 500, "bad 500");
        check_squares((struct squares){.bad = 500, .wanted = 499}, 499, "");
    }
}

/* Numbers that are counted, doubled and checked by three stages. Doubling the bad one fails. */
struct doubles {
    size_t count, bad, counted, checked, slots[STAGE_SLOTS];
};

static bool count_stage(void *context, size_t slot, bool *is_last, struct error *err)
{
    (void)err;
    struct doubles *doubles = context;
    doubles->slots[slot] = doubles->counted++;
    *is_last = doubles->counted == doubles->count;
    return true;
}

static bool double_stage(void *context, size_t slot, bool *is_last, struct error *err)
{
    (void)is_last;
    struct doubles *doubles = context;
    if (doubles->slots[slot] == doubles->bad)
        return error_set(err, "bad");
    doubles->slots[slot] *= 2;
    return true;
}

static bool check_stage(void *context, size_t slot, bool *is_last, struct error *err)
{
    (void)is_last;
    struct doubles *doubles = context;
    if (doubles->slots[slot] != 2 * doubles->checked++)
        return error_set(err, "out of order");
    return true;
}

static void stages_keep_their_order_to_the_end_or_the_failure(void **state)
{
    (void)state;
    stage *const stages[] = {count_stage, double_stage, check_stage};
    for (int round = 0; round < 20; round++) {
        setenv("PROFVIEW_THREADS", round ? "4" : "1", true);
        struct error err;
        struct doubles sound = {999, .bad = 999};
        assert_true(stages_run(stages, COUNT_OF(stages), &sound, &err));
        assert_int_equal(sound.checked, 999);

        struct doubles endless = {SIZE_MAX, .bad = 50};
        assert_false(stages_run(stages, COUNT_OF(stages), &endless, &err));
        assert_string_equal(err.message, "bad");
        assert_in_range(endless.checked, 0, 50);
    }
}

/* This program never sets a locale, so <ctype.h> knows only ASCII here. */
static void characters_are_classed_as_in_the_c_locale(void **state)
{
    (void)state;
    for (int byte = 0; byte < 256; byte++) {
        char c = (char)byte;
        assert_int_equal(ascii_is_upper(c), isupper(byte) != 0);
        assert_int_equal(ascii_is_letter(c), isalpha(byte) != 0);
        assert_int_equal(ascii_is_letter_or_digit(c), isalnum(byte) != 0);
        assert_int_equal(ascii_is_space(c), isspace(byte) != 0);
        assert_int_equal((unsigned char)ascii_to_upper(c), toupper(byte));
        assert_int_equal((unsigned char)ascii_to_lower(c), tolower(byte));
    }
}

static void a_mapping_keeps_its_bytes_as_it_grows(void **state)
{
    (void)state;
    const size_t step = 1 << 16;
    size_t capacity = 0;
    char *bytes = NULL;
    for (size_t size = step; size <= 100 * step; size += step) {
        if (size > capacity)
            bytes = system_grow_mapping(bytes, &capacity, size);
        assert_non_null(bytes);
        assert_in_range(capacity, size, 2 * size);
        assert_int_equal(bytes[size - 1], 0);
        bytes[size - 1] = (char)(size / step);
    }
    for (size_t i = 1; i <= 100; i++)
        assert_int_equal(bytes[i * step - 1], i);
    munmap(bytes, capacity);
}

static void descriptors_are_private_and_a_closed_peer_shows(void **state)
{
    (void)state;
    int ends[4];
    assert_true(system_socket_pair(ends));
    assert_true(system_pipe(ends + 2));
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        assert_int_equal(fcntl(ends[i], F_GETFD), FD_CLOEXEC);

    char byte = 'x';
    assert_false(system_peer_has_closed(ends[0]));
    assert_int_equal(write(ends[1], &byte, 1), 1);
    assert_false(system_peer_has_closed(ends[0]));
    assert_int_equal(read(ends[0], &byte, 1), 1);
    close(ends[1]);
    assert_true(system_peer_has_closed(ends[0]));
    close(ends[0]);
    close(ends[2]);
    close(ends[3]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_agrees_with_an_array),
        cmocka_unit_test(sorting_the_first_items),
        cmocka_unit_test(names_are_interned),
        cmocka_unit_test(amounts_round_into_the_next_unit),
        cmocka_unit_test(sizes_and_times_parse),
        cmocka_unit_test(only_valid_utf8_passes),
        cmocka_unit_test(ocaml_names_become_readable),
        cmocka_unit_test(a_pipeline_keeps_its_order_to_the_end_or_the_failure),
        cmocka_unit_test(pieces_are_taken_in_order_to_the_end_or_the_failure),
        cmocka_unit_test(stages_keep_their_order_to_the_end_or_the_failure),
        cmocka_unit_test(characters_are_classed_as_in_the_c_locale),
        cmocka_unit_test(a_mapping_keeps_its_bytes_as_it_grows),
        cmocka_unit_test(descriptors_are_private_and_a_closed_peer_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
