/* query_leaks() on seeded series of each shape that memory takes. A profile has one line for each
 * seed, beside a line of start-up data that dwarfs them all. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/leaks.h"

#define SEEDS 100
#define MB 1e6
#define SECONDS_A_SNAPSHOT 0.5

struct point {
    int snapshot, count;
    double t;     /* from 0 to 1 over the run */
    double a, b;  /* from 0 to 1, and the same throughout a series */
    double noise; /* from 0 to 1, and new at each snapshot */
};

typedef double shape(struct point m);

static double uniform(uint64_t seed, uint64_t draw)
{
    return (double)(hash_number(hash_number(hash_number(seed + 1) + draw)) >> 11) / 0x1p53;
}

static double between(double low, double high, double share)
{
    return low + (high - low) * share;
}

static double ramp(double t, double from, double to)
{
    return MB * fmin(1, fmax(0, (t - from) / (to - from)));
}

/* From 0 to nearly 1, and at its top `shift` snapshots before the end. */
static double teeth(struct point m, double how_many, double shift)
{
    int period = (int)fmax(2, round(m.count / how_many));
    return (double)((m.snapshot + period - m.count % period + (int)(shift * period)) % period) /
           period;
}

static double start_up(struct point m)
{
    return 40 * ramp(m.t, 0, between(0.02, 0.3, m.a));
}

static double cache(struct point m)
{
    return ramp(m.t, 0, between(0.1, 0.8, m.a));
}

static double cache_with_turnover(struct point m)
{
    return ramp(m.t, 0, between(0.1, 0.5, m.a)) + 0.02 * MB * m.noise;
}

static double cache_with_garbage(struct point m)
{
    return ramp(m.t, 0, between(0.1, 0.6, m.a)) + MB * teeth(m, between(4, 8, m.b), 0);
}

static double cache_of_random_keys(struct point m)
{
    return MB * (1 - exp(-between(4, 20, m.a) * m.t));
}

static double sawtooth(struct point m)
{
    return MB * teeth(m, between(2, 10, m.a), m.b);
}

static double sawtooth_to_its_top(struct point m)
{
    return MB * teeth(m, between(1.6, 10, m.a), 0);
}

static double spike(struct point m)
{
    double from = between(0.05, 0.8, m.a);
    return m.t >= from && m.t < from + between(0.03, 0.15, m.b) ? 10 * MB : 0;
}

static double step(struct point m)
{
    return m.t >= between(0.05, 1, m.a) ? MB : 0;
}

static double two_steps(struct point m)
{
    return step(m) + (m.t >= m.b ? MB : 0);
}

static double last_phase(struct point m)
{
    return ramp(m.t, between(0.8, 0.95, m.a), 1);
}

static double noise(struct point m)
{
    return MB * m.noise;
}

static double leak(struct point m)
{
    return MB * m.t;
}

static double late_leak(struct point m)
{
    return ramp(m.t, between(0.1, 0.55, m.a), 1);
}

static double quickening_leak(struct point m)
{
    return MB * m.t * m.t;
}

static double leak_in_batches(struct point m)
{
    double batches = round(between(6, 12, m.a));
    return MB * floor(m.t * batches + m.b) / batches;
}

static double leak_in_three_batches(struct point m)
{
    return MB * floor(m.t * 3 + between(0.2, 0.8, m.a)) / 3;
}

static double leak_freed_at_shutdown(struct point m)
{
    return m.snapshot + 1 < m.count ? 30 * leak(m) : 0;
}

static double leak_after_start_up(struct point m)
{
    return leak(m) + start_up(m);
}

static double leak_under_a_spike(struct point m)
{
    return leak(m) + spike(m);
}

static double leak_under_garbage(struct point m)
{
    return leak(m) + 5 * MB * teeth(m, between(6, 10, m.a), m.b);
}

static double leak_under_noise(struct point m)
{
    return leak(m) + 0.1 * MB * m.noise;
}

static double slow_leak(struct point m)
{
    return 4000 * m.t;
}

static double ballast(struct point m)
{
    return 1000 * ramp(m.t, 0, 0.1);
}

static void add_line(struct profile *profile, int line, shape *bytes, int count)
{
    struct error err;
    struct position position = {.file = names_add_text(&profile->names, "app.ml", &err),
                                .line = line};
    struct frame frame = {.address = (uint64_t)line, .caller = NO_FRAME, .flags = FRAME_ADDRESS};
    uint32_t node = tree_child(&profile->trees[MAIN_TREE], ROOT_NODE,
                               profile_add_frame(profile, frame, &position, 1, &err), &err);
    assert_int_not_equal(node, NO_NODE);
    int64_t before = 0;
    for (int i = 0; i < count; i++) {
        struct point m = {i,
                          count,
                          (double)i / (count - 1),
                          uniform(line, 0),
                          uniform(line, 1),
                          uniform(line, 2 + i)};
        int64_t now = llround(bytes(m));
        assert_true(array_push(&profile->metrics[0].series.changes,
                               (struct change){(uint32_t)i, node, now - before}));
        before = now;
    }
}

struct run {
    struct profile *profile;
    struct engine *engine;
    struct leaks leaks;
};

static struct run find_leaks(shape *bytes, int count)
{
    struct error err;
    struct run run = {.profile = profile_new(&err)};
    assert_non_null(run.profile);
    run.profile->format = "made";
    run.profile->time_unit = "seconds";
    struct metric live = {.role = ROLE_LIVE_BYTES, .kind = METRIC_LEVEL};
    assert_true(profile_add_metric(run.profile, live, &err));
    for (int i = 0; i < count; i++) {
        assert_true(array_push(&run.profile->ticks, i * SECONDS_A_SNAPSHOT));
        assert_true(array_push(&run.profile->snapshots, (struct axis_point){.tick = i}));
    }
    for (int line = 1; line <= SEEDS; line++)
        add_line(run.profile, line, bytes, count);
    add_line(run.profile, SEEDS + 1, ballast, count);
    assert_true(profile_finish(run.profile, &err));

    struct query query;
    query_init(&query);
    query.limit = 0;
    run.engine = engine_new(run.profile, NULL, &err);
    assert_true(run.engine && query_leaks(run.engine, &query, &run.leaks, &err));
    return run;
}

static void run_free(struct run *run)
{
    leaks_free(&run->leaks);
    engine_free(run->engine);
    profile_free(run->profile);
}

static const int snapshot_counts[] = {24, 40, 200, 1000};

/* A hundred lines that each take one step add up to a heap that keeps growing, so the verdict need
 * not be clean. */
static void is_never_accused(void **state)
{
    for (size_t i = 0; i < COUNT_OF(snapshot_counts); i++) {
        struct run run = find_leaks(*(shape **)*state, snapshot_counts[i]);
        assert_int_not_equal(run.leaks.verdict, VERDICT_LEAK);
        assert_int_equal(run.leaks.count, 0);
        run_free(&run);
    }
}

/* Each leak is 1 MB, of which start-up data on the same line may hide a part. */
static void is_always_found(void **state)
{
    for (size_t i = 0; i < COUNT_OF(snapshot_counts); i++) {
        struct run run = find_leaks(*(shape **)*state, snapshot_counts[i]);
        assert_int_equal(run.leaks.count, SEEDS);
        for (size_t j = 0; j < SEEDS; j++) {
            assert_in_range(run.leaks.suspects[j].growth_bytes, 0.6 * MB, 1.4 * MB);
            assert_true(!j || run.leaks.suspects[j - 1].growth_bytes >=
                                  run.leaks.suspects[j].growth_bytes);
        }
        run_free(&run);
    }
}

static void a_slow_leak_in_a_large_heap_is_measured_exactly(void **state)
{
    (void)state;
    struct run run = find_leaks(slow_leak, 21);
    assert_int_equal(run.leaks.count, SEEDS);
    const struct suspect *suspect = &run.leaks.suspects[0];
    assert_int_equal(suspect->growth_bytes, 4000);
    assert_float_equal(suspect->bytes_per_second, 4000 / (20 * SECONDS_A_SNAPSHOT), 1e-9);
    assert_int_equal(suspect->spark[suspect->spark_count - 1], 4000);
    assert_int_equal(suspect->depth, 1);
    run_free(&run);
}

static void each_suspect_has_its_shape(void **state)
{
    (void)state;
    const struct {
        shape *bytes;
        enum leak_shape expected;
    } cases[] = {
        {leak, SHAPE_STEADY},
        {leak_in_three_batches, SHAPE_BATCHES},
        {leak_freed_at_shutdown, SHAPE_RELEASED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run run = find_leaks(cases[i].bytes, 40);
        assert_int_equal(run.leaks.count, SEEDS);
        for (size_t j = 0; j < SEEDS; j++)
            assert_int_equal(run.leaks.suspects[j].shape, cases[i].expected);
        run_free(&run);
    }
}

static void six_snapshots_are_needed(void **state)
{
    (void)state;
    for (int count = 2; count <= 6; count++) {
        struct run run = find_leaks(leak, count);
        assert_int_equal(run.leaks.undecided != DECIDED, count < 6);
        assert_int_equal(run.leaks.count, count < 6 ? 0 : SEEDS);
        run_free(&run);
    }
}

#define ON_SHAPE(test, bytes)                                                                      \
    ((struct CMUnitTest){                                                                          \
        .name = #bytes " " #test, .test_func = (test), .initial_state = &(shape *){bytes}})

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_SHAPE(is_never_accused, start_up),
        ON_SHAPE(is_never_accused, cache),
        ON_SHAPE(is_never_accused, cache_with_turnover),
        ON_SHAPE(is_never_accused, cache_with_garbage),
        ON_SHAPE(is_never_accused, cache_of_random_keys),
        ON_SHAPE(is_never_accused, sawtooth),
        ON_SHAPE(is_never_accused, sawtooth_to_its_top),
        ON_SHAPE(is_never_accused, spike),
        ON_SHAPE(is_never_accused, step),
        ON_SHAPE(is_never_accused, two_steps),
        ON_SHAPE(is_never_accused, last_phase),
        ON_SHAPE(is_never_accused, noise),
        ON_SHAPE(is_always_found, leak),
        ON_SHAPE(is_always_found, late_leak),
        ON_SHAPE(is_always_found, quickening_leak),
        ON_SHAPE(is_always_found, leak_in_batches),
        ON_SHAPE(is_always_found, leak_after_start_up),
        ON_SHAPE(is_always_found, leak_under_a_spike),
        ON_SHAPE(is_always_found, leak_under_garbage),
        ON_SHAPE(is_always_found, leak_under_noise),
        cmocka_unit_test(a_slow_leak_in_a_large_heap_is_measured_exactly),
        cmocka_unit_test(each_suspect_has_its_shape),
        cmocka_unit_test(six_snapshots_are_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
