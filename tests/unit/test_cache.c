/* What no reader and no stored file reaches yet: many metrics and trees, and older formats. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "answer/top.h"
#include "cache/cache.h"
#include "cache/versions.h"

#define MANY 40

static bool add_numbered_metric(struct profile *profile, unsigned tree, struct error *err)
{
    char name[32];
    snprintf(name, sizeof name, "metric-%zu", profile->metric_count);
    struct metric metric = {
        .name = profile_text(profile, name, strlen(name), err),
        .unit = "things",
        .kind = METRIC_WHOLE_RUN,
        .tree = tree,
    };
    return profile_add_metric(profile, metric, err);
}

/* Metric i has tree i to itself, and there a value of i + 1 in a stack of i + 1 frames. */
static struct profile *make_wide_profile(void)
{
    struct error err;
    struct profile *profile = profile_new(&err);
    assert_non_null(profile);
    profile->format = "made";
    struct frame frame = {.name = names_add_text(&profile->names, "f", &err), .caller = NO_FRAME};
    assert_int_equal(profile_add_frame(profile, frame, NULL, 0, &err), 0);
    for (unsigned i = 0; i < MANY; i++) {
        if (i == profile->tree_count)
            assert_true(profile_add_tree(profile, &err));
        assert_true(add_numbered_metric(profile, i, &err));
        uint32_t node = ROOT_NODE;
        for (unsigned depth = 0; depth <= i; depth++)
            node = tree_child(&profile->trees[i], node, 0, &err);
        assert_true(
            array_push(&profile->metrics[i].series.changes, (struct change){0, node, i + 1}));
    }
    assert_true(profile_finish(profile, &err));
    return profile;
}

static void many_metrics_and_trees_come_back_from_a_cache(void **state)
{
    (void)state;
    struct error err;
    struct profile *profile = make_wide_profile();
    FILE *file = tmpfile();
    assert_true(cache_write(profile, fileno(file), "wide.p", &err));
    profile_free(profile);
    profile = cache_open_descriptor(fileno(file), "wide.p", &err);
    fclose(file);
    assert_non_null(profile);

    struct engine *engine = engine_new(profile, NULL, &err);
    assert_int_equal(profile->metric_count, MANY);
    for (unsigned i = 0; i < MANY; i++) {
        struct query query = {.metric = profile->metrics[i].name, .by = BY_FUNCTION};
        struct top top;
        assert_true(query_top(engine, &query, &top, &err));
        assert_int_equal(top.count, 1);
        assert_int_equal(top.rows[0].total, i + 1);
        assert_int_equal(profile->trees[i].nodes.count, i + 2);
        top_free(&top);
    }
    engine_free(engine);
    profile_free(profile);
}

static void too_many_metrics_are_an_error(void **state)
{
    (void)state;
    struct error err;
    struct profile *profile = profile_new(&err);
    for (size_t i = 0; i < 1000; i++)
        assert_true(add_numbered_metric(profile, MAIN_TREE, &err));
    assert_false(add_numbered_metric(profile, MAIN_TREE, &err));
    assert_non_null(strstr(err.message, "limit of 1,000"));
    profile_free(profile);
}

/* ---- Three made-up formats: seconds, then milliseconds, then a further table ---- */

static const struct table_definition first_tables[] = {{"times", "seconds INT"}};
static const struct table_definition later_tables[] = {{"moments", "milliseconds INT"},
                                                       {"notes", "text TEXT"}};

static bool upgrade_first(sqlite3 *db, struct error *err)
{
    if (!schema_execute(db, schema_create_table(&later_tables[0]).text, err))
        return false;
    return schema_execute(
        db, "INSERT INTO moments SELECT id, 1000 * seconds FROM times; DROP TABLE times", err);
}

static bool upgrade_second(sqlite3 *db, struct error *err)
{
    return schema_execute(db, schema_create_table(&later_tables[1]).text, err);
}

static const struct cache_format formats[] = {
    {first_tables, 1, upgrade_first},
    {later_tables, 1, upgrade_second},
    {later_tables, 2, NULL},
};

#define SHARED_FILE "file:first?mode=memory&cache=shared"

static sqlite3 *open_shared_file(void)
{
    sqlite3 *db;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI;
    assert_int_equal(sqlite3_open_v2(SHARED_FILE, &db, flags, NULL), SQLITE_OK);
    return db;
}

/* The file lasts until this connection is closed. */
static sqlite3 *make_first_format(int version)
{
    struct error err;
    sqlite3 *db = open_shared_file();
    struct sql header;
    snprintf(header.text, sizeof header.text,
             "PRAGMA application_id = %d; PRAGMA user_version = %d", CACHE_APPLICATION_ID, version);
    assert_true(schema_execute(db, header.text, &err));
    assert_true(schema_execute(db, schema_create_table(&first_tables[0]).text, &err));
    assert_true(schema_execute(db, "INSERT INTO times VALUES (0, 2), (1, 5)", &err));
    return db;
}

static int ask(sqlite3 *db, const char *sql)
{
    struct error err;
    int answer;
    assert_true(schema_ask(db, sql, NULL, &answer, &err));
    return answer;
}

static void an_older_format_is_upgraded_in_a_copy(void **state)
{
    (void)state;
    struct error err;
    sqlite3 *original = make_first_format(1);
    sqlite3 *db = open_shared_file();
    bool is_copy;
    assert_true(versions_admit(&db, formats, COUNT_OF(formats), &is_copy, &err));
    assert_true(is_copy);
    assert_int_equal(ask(db, "SELECT sum(milliseconds) FROM moments"), 7000);
    assert_int_equal(ask(db, "SELECT count(*) FROM notes"), 0);
    assert_false(schema_execute(db, "DELETE FROM moments", &err));
    assert_int_equal(ask(original, "SELECT sum(seconds) FROM times"), 7);
    assert_int_equal(ask(original, "SELECT count(*) FROM sqlite_schema"), 1);
    sqlite3_close(db);
    sqlite3_close(original);
}

static void a_file_must_have_the_tables_of_its_own_format(void **state)
{
    (void)state;
    static const struct {
        int version;
        const char *cause;
    } cases[] = {{0, "no format 0"}, {2, "moments is missing"}, {4, "reads up to 3"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        sqlite3 *db = make_first_format(cases[i].version);
        bool is_copy;
        assert_false(versions_admit(&db, formats, COUNT_OF(formats), &is_copy, &err));
        assert_non_null(strstr(err.message, cases[i].cause));
        sqlite3_close(db);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_metrics_and_trees_come_back_from_a_cache),
        cmocka_unit_test(too_many_metrics_are_an_error),
        cmocka_unit_test(an_older_format_is_upgraded_in_a_copy),
        cmocka_unit_test(a_file_must_have_the_tables_of_its_own_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
