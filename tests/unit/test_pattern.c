/* Patterns select what the C library's regexec() matches. */
#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "base/buffer.h"
#include "query/pattern.h"

#define GENERATED_NAMES 300
#define GENERATED_PATTERNS 4000

static uint64_t random_state;

static size_t random_below(size_t limit)
{
    return hash_number(hash_number(++random_state)) % limit;
}

#define ANY_OF(list) (list)[random_below(COUNT_OF(list))]

static void add_function(struct profile *profile, const char *name)
{
    struct error err;
    struct frame frame = {.name = names_add_text(&profile->names, name, &err), .caller = NO_FRAME};
    assert_int_not_equal(profile_add_frame(profile, frame, NULL, 0, &err), NO_FRAME);
}

/* Short names from few letters, so that most patterns match some and not all. */
static int make_profile(void **state)
{
    static const char letters[] = "aaabbdw_A1 .-]^\\<{}()|*\xc3\xa9";
    static const char *const real[] = {
        "Leak.audit",
        "Leak.handle.(fun)",
        "Stdlib.(^)",
        "lib/list.ml",
        "camlStdlib__$5e_136",
        "Stdlib.Hashtbl.Make.replace_bucket_in_a_rather_long_name",
        "void Snap::find(int) const",
        "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
        "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-ab",
    };
    struct error err;
    struct profile *profile = profile_new(&err);
    assert_non_null(profile);
    for (size_t i = 0; i < COUNT_OF(real); i++)
        add_function(profile, real[i]);
    for (size_t i = 0; i < GENERATED_NAMES; i++) {
        char name[10] = "";
        size_t size = random_below(sizeof name);
        for (size_t j = 0; j < size; j++)
            name[j] = letters[random_below(sizeof letters - 1)];
        add_function(profile, name);
    }
    *state = profile;
    return 0;
}

static int free_profile(void **state)
{
    profile_free(*state);
    return 0;
}

/* Returns how many frames the pattern selects, or -1 if both refuse it. */
static int compare_with_regexec(const struct profile *profile, const char *pattern)
{
    uint8_t *selected = test_calloc(profile->frames.count, 1);
    struct error err;
    bool accepted = pattern_mark(pattern, profile, 1, selected, &err);
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0) {
        if (accepted)
            fail_msg("%s is accepted", pattern);
        test_free(selected);
        return -1;
    }
    if (!accepted)
        fail_msg("%s", err.message);

    int count = 0;
    for (size_t i = 0; i < profile->frames.count; i++) {
        const char *name = profile_name(profile, profile->frames.items[i].name);
        bool matches = regexec(&regex, name, 0, NULL, 0) == 0;
        if (matches != selected[i])
            fail_msg("%s on '%s' gives %d", pattern, name, selected[i]);
        count += matches;
    }
    regfree(&regex);
    test_free(selected);
    return count;
}

static void patterns_that_pcre2_would_read_otherwise(void **state)
{
    static const char *const patterns[] = {
        "Leak.*?audit", "^ba+?$",  "^a*+ab",     "^a{1,2}?b", "^a{2}{2}",   "^[\\w]+$", "[\\]",
        "[a\\]]",       "\\d",     "\\<a",       "a\\>",      "\\<.\\>",    "\\`a",     "a\\'",
        "^a{,2}$",      "^a{,}$",  "^a{1\\,2}$", "a)",        "a}",         "[]a]b",    "^[^]a]$",
        "^[a-]$",       "^[--a]$", "[[.-.]]",    "[[=b=]]a",  "[[.a.]-d]_", "[:a:]",    "\xc3\xa9",
        "^[\xa0-\xff]", "^.$",     "(|a)b",      "\\(fun\\)", "\\Aa",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (compare_with_regexec(*state, patterns[i]) <= 0)
            fail_msg("%s selects nothing, and so shows nothing", patterns[i]);
}

static void patterns_that_would_backtrack_for_ever(void **state)
{
    static const char *const patterns[] = {
        "^(a+)+$",           "^(a|aa)+b", "(a+)+\\>-",   "(.+)+b$",
        ".*.*.*.*.*.*.*.*b", "^(a*)*$",   "(a|a)*\\<ab",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        assert_true(compare_with_regexec(*state, patterns[i]) > 0);
}

static void malformed_patterns(void **state)
{
    static const char *const patterns[] = {
        "a(",    "*a",         "(?i)a",         "(*ACCEPT)", "a|+",      "^*",
        "a{",    "a{}",        "a{x}",          "a{2,1}",    "[a",       "[]",
        "[z-a]", "[[:nope:]]", "[[:alpha:]-z]", "[a-c-e]",   "[[.ab.]]", "a\\",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        assert_int_equal(compare_with_regexec(*state, patterns[i]), -1);
}

static void append_brackets(struct buffer *out)
{
    static const char *const items[] = {
        "a",         "b",         "\\",        "w",         "\\w",   "\\d",   "]",     "^",
        "-",         "[",         ".",         "a-d",       "A-a",   " --",   "\\-a",  "\xa9",
        "[:alpha:]", "[:punct:]", "[:upper:]", "[:space:]", "[.-.]", "[=a=]", "[.].]",
    };
    buffer_puts(out, random_below(3) ? "[" : "[^");
    for (size_t count = 1 + random_below(3); count > 0; count--)
        buffer_puts(out, ANY_OF(items));
    buffer_putc(out, ']');
}

/* Mostly sound, and sometimes not. glibc forgets the anchors in all but one copy of a group that it
 * repeats by copying, so here a group that has an anchor is repeated only by * and ?. */
static void append_pattern(struct buffer *out)
{
    static const char *const atoms[] = {
        "a",   "a",    "b",   "d",   "w",   "_",   ".",   ".",   " ",   "-",   "}",   "]",    "<",
        "\\.", "\\\\", "\\w", "\\W", "\\s", "\\S", "\\d", "\\{", "\\(", "\\|", "\\*", "\xc3",
    };
    static const char *const anchors[] = {"^", "$", "\\b", "\\B", "\\<", "\\>", "\\`", "\\'"};
    static const char *const repetitions[] = {"*", "?", "+", "{2}", "{1,2}", "{,2}", "{1,}", "{0}"};
    size_t depth = 0;
    bool has_anchor = false;
    for (size_t count = 1 + random_below(7); count > 0 || depth > 0; count -= count > 0) {
        size_t kind = random_below(12);
        bool is_group = depth > 0 && (count == 0 || kind == 0);
        if (is_group) {
            buffer_putc(out, ')');
            depth--;
        } else if (kind <= 1) {
            buffer_putc(out, '(');
            depth++;
            continue;
        } else if (kind == 2) {
            buffer_putc(out, '|');
            continue;
        } else if (kind <= 4) {
            buffer_puts(out, ANY_OF(anchors));
            has_anchor = true;
            continue;
        } else if (kind <= 6) {
            append_brackets(out);
        } else {
            buffer_puts(out, ANY_OF(atoms));
        }
        size_t allowed = is_group && has_anchor ? 2 : COUNT_OF(repetitions);
        for (size_t i = 0; i < 2 && random_below(3) == 0; i++)
            buffer_puts(out, repetitions[random_below(allowed)]);
    }
}

static void generated_patterns(void **state)
{
    const struct profile *profile = *state;
    struct buffer pattern = {0};
    size_t telling = 0;
    for (size_t i = 0; i < GENERATED_PATTERNS; i++) {
        buffer_clear(&pattern);
        append_pattern(&pattern);
        int count = compare_with_regexec(profile, buffer_text(&pattern));
        telling += count > 0 && count < (int)profile->frames.count;
    }
    buffer_free(&pattern);
    assert_true(telling > GENERATED_PATTERNS / 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_that_pcre2_would_read_otherwise),
        cmocka_unit_test(patterns_that_would_backtrack_for_ever),
        cmocka_unit_test(malformed_patterns),
        cmocka_unit_test(generated_patterns),
    };
    return cmocka_run_group_tests(tests, make_profile, free_profile);
}
