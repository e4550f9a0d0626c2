#include "query/query.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "query/group.h"

#define DEFAULT_LIMIT 20
#define POINT_LIMIT 10000

const char *const grouping_names[GROUPING_COUNT] = {"site",   "line", "function",
                                                    "symbol", "file", "module"};
static const char *const sort_names[] = {"value", "self", "total", "name", "longest"};

void query_init(struct query *query)
{
    *query = (struct query){.limit = DEFAULT_LIMIT};
}

void query_free(struct query *query)
{
    text_list *lists[] = {&query->path, &query->focus,   &query->ignore,
                          &query->hide, &query->library, &query->mine};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        array_free(lists[i]);
}

size_t query_limited(const struct query *query, size_t count)
{
    if (query->limit == 0 || query->limit > count)
        return count;
    return query->limit;
}

bool query_takes_every_stack(const struct query *query)
{
    return query->path.count == 0 && query->focus.count == 0 && query->ignore.count == 0;
}

bool query_starts_anywhere(const struct query *query)
{
    if (!query->anywhere || query->inverted || query->path.count == 0)
        return false;
    return strcmp(query->path.items[0], KEY_END) != 0; /* which is no frame */
}

bool query_is_flat(const struct query *query)
{
    return !query->inverted && query->path.count == 0;
}

bool query_is_range(const struct query *query)
{
    return query->from.kind != MOMENT_DEFAULT || query->to.kind != MOMENT_DEFAULT;
}

static bool is_default_or(struct moment moment, enum moment_kind kind)
{
    return moment.kind == MOMENT_DEFAULT || moment.kind == kind;
}

bool query_cuts_run(const struct query *query)
{
    return !is_default_or(query->from, MOMENT_START) || !is_default_or(query->to, MOMENT_END) ||
           !is_default_or(query->at, MOMENT_END);
}

bool query_check_one_end(const struct query *query, struct error *err)
{
    if (query->at.kind == MOMENT_DEFAULT || query->to.kind == MOMENT_DEFAULT)
        return true;
    return error_usage(err,
                       "--to says where a range ends, and --%s names one moment: give only "
                       "one of them",
                       query->at.kind == MOMENT_SNAPSHOT ? "snapshot" : "at");
}

bool query_check_viewable(const struct query *query, const struct metric *metric, struct error *err)
{
    if (metric->kind != METRIC_WHOLE_RUN || !query_cuts_run(query))
        return true;
    return error_request(err,
                         "the viewers show %s only for the whole run: leave out --at, --snapshot, "
                         "--from and --to",
                         metric->name);
}

bool query_check_axis(enum axis_unit unit, const char *time_unit, struct error *err)
{
    static const char *const names[] = {
        [AXIS_SECONDS] = "seconds",
        [AXIS_CYCLES] = "cycles",
        [AXIS_INSTRUCTIONS] = "instructions",
    };
    if (units_fit_axis(unit, time_unit))
        return true;
    if (units_are_seconds(time_unit))
        return error_request(err, "this profile's time is in seconds, and is not a count: give a "
                                  "time such as 2.5, 300ms or 2min");
    return error_request(err,
                         "this profile's time is counted in %s, and not in %s: give a number of "
                         "%s, such as 5000 or 1.5M",
                         time_unit, names[unit], time_unit);
}

bool query_check_same_axis(const char *time_unit, const char *base_unit, struct error *err)
{
    if (strcmp(time_unit, base_unit) == 0)
        return true;
    if (units_are_seconds(time_unit) && units_are_seconds(base_unit))
        return true;
    return error_request(err,
                         "its time is counted in %s, and the newer profile's in %s, so the two "
                         "runs can be compared only as a whole",
                         base_unit, time_unit);
}

/* ---- A parser for each kind of value. `field` is where it goes. ---- */

static bool parse_text(void *field, const char *value, struct error *err)
{
    (void)err;
    *(const char **)field = *value ? value : NULL;
    return true;
}

static bool parse_item(void *field, const char *value, struct error *err)
{
    text_list *list = field;
    if (!*value)
        list->count = 0;
    if (*value && !array_push(list, value))
        return error_memory(err);
    return true;
}

bool query_parse_switch(const char *value, bool *is_on, struct error *err)
{
    bool on = !*value || strcmp(value, "1") == 0 || strcasecmp(value, "true") == 0;
    if (!on && strcmp(value, "0") != 0 && strcasecmp(value, "false") != 0)
        return error_usage(err, "'%s' is neither 1 nor 0", value);
    *is_on = on;
    return true;
}

static bool parse_switch(void *field, const char *value, struct error *err)
{
    return query_parse_switch(value, field, err);
}

bool query_parse_choice(const char *const *names, size_t count, const char *value, size_t *choice,
                        struct error *err)
{
    for (*choice = 0; *choice < count; ++*choice)
        if (strcasecmp(names[*choice], value) == 0)
            return true;
    struct buffer list = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&list, "%s%s", !i ? "" : i + 1 < count ? ", " : " or ", names[i]);
    error_usage(err, "'%.100s' is not %s", value, buffer_text(&list));
    buffer_free(&list);
    return false;
}

static bool parse_grouping(void *field, const char *value, struct error *err)
{
    size_t choice;
    if (!query_parse_choice(grouping_names, GROUPING_COUNT, value, &choice, err))
        return false;
    *(enum grouping *)field = choice;
    return true;
}

static bool parse_sort(void *field, const char *value, struct error *err)
{
    size_t choice;
    if (!query_parse_choice(sort_names, COUNT_OF(sort_names), value, &choice, err))
        return false;
    *(enum sort_order *)field = choice;
    return true;
}

static bool parse_heap(void *field, const char *value, struct error *err)
{
    size_t choice = 0;
    if (*value && !query_parse_choice(heap_names, COUNT_OF(heap_names), value, &choice, err))
        return false;
    *(unsigned *)field = *value ? *(unsigned *)field | 1u << choice : 0;
    return true;
}

static bool parse_number(const char *value, int64_t most, int64_t *number, struct error *err)
{
    if (!units_parse_integer(value, 0, most, number))
        return error_usage(err, "'%s' is not a whole number from 0 to %lld", value,
                           (long long)most);
    return true;
}

static bool parse_count(void *field, const char *value, struct error *err)
{
    int64_t number;
    if (!parse_number(value, INT32_MAX, &number, err))
        return false;
    *(size_t *)field = (size_t)number;
    return true;
}

static bool parse_points(void *field, const char *value, struct error *err)
{
    int64_t number;
    return parse_number(value, POINT_LIMIT, &number, err) && parse_count(field, value, err);
}

static bool parse_domain(void *field, const char *value, struct error *err)
{
    struct block_filter *filter = field;
    int64_t number = 0;
    if (*value && !parse_number(value, UINT16_MAX, &number, err))
        return false;
    filter->has_domain = *value;
    filter->domain = (uint16_t)number;
    return true;
}

static bool parse_moment(void *field, const char *value, struct error *err)
{
    struct moment moment = {.kind = MOMENT_DEFAULT};
    if (strcasecmp(value, "peak") == 0)
        moment.kind = MOMENT_PEAK;
    else if (strcasecmp(value, "largest") == 0)
        moment.kind = MOMENT_LARGEST;
    else if (strcasecmp(value, "start") == 0)
        moment.kind = MOMENT_START;
    else if (strcasecmp(value, "end") == 0)
        moment.kind = MOMENT_END;
    else if (*value == '@' && units_parse_integer(value + 1, -1, INT64_MAX, &moment.index))
        moment.kind = MOMENT_TICK;
    else if (units_parse_instant(value, &moment.time, &moment.unit))
        moment.kind = MOMENT_TIME;
    else if (*value)
        return error_usage(
            err, "'%s' is not start, peak, largest, end, or a time such as 2.5 or 300ms", value);
    *(struct moment *)field = moment;
    return true;
}

/* Whether the index is in range is for the profile to say. */
static bool parse_snapshot(void *field, const char *value, struct error *err)
{
    struct moment moment = {.kind = *value ? MOMENT_SNAPSHOT : MOMENT_DEFAULT};
    if (*value && !units_parse_integer(value, INT64_MIN, INT64_MAX, &moment.index))
        return error_usage(err, "'%s' is not a whole number", value);
    *(struct moment *)field = moment;
    return true;
}

/* One end of an interval, which stays as it is when the text is empty. */
static bool parse_end(const char *text, bool is_size, double *end)
{
    if (!*text)
        return true;
    if (!is_size)
        return units_parse_time(text, end);
    int64_t bytes;
    if (!units_parse_bytes(text, &bytes))
        return false;
    *end = (double)bytes;
    return true;
}

static bool parse_interval(struct interval *field, const char *value, bool is_size,
                           struct error *err)
{
    struct interval interval = {*value, -INFINITY, INFINITY};
    struct range_text range;
    bool is_range = units_split_range(value, &range);
    /* A single size is a fair question; a single time is more likely a slip. */
    bool is_single_time = *value && !is_range && !is_size;
    bool has_ends = parse_end(is_range ? range.low : value, is_size, &interval.low) &&
                    parse_end(is_range ? range.high : value, is_size, &interval.high);
    if (is_single_time || !has_ends)
        return error_usage(err, "'%s' is not a range such as %s", value,
                           is_size ? "64..4kB, 1MB.. or ..256" : "1.5..3, 200ms.. or ..10");
    if (interval.low > interval.high)
        return error_usage(err, "the range '%s' ends before it starts", value);
    *field = interval;
    return true;
}

static bool parse_times(void *field, const char *value, struct error *err)
{
    return parse_interval(field, value, false, err);
}

static bool parse_sizes(void *field, const char *value, struct error *err)
{
    return parse_interval(field, value, true, err);
}

#define INTO(field, parser) offsetof(struct query, field), parser

const struct query_option query_options[] = {
    {"metric", "NAME", OPTIONS_METRIC,
     "choose what to measure; `profview info` lists the metrics of a profile",
     INTO(metric, parse_text)},
    {"at", "MOMENT", OPTIONS_MOMENT,
     "look at this moment: start, peak, largest, end, or a time such as 2.5 or 300ms",
     INTO(at, parse_moment)},
    {"snapshot", "INDEX", OPTIONS_MOMENT, "look at the moment of this snapshot; the first is 0",
     INTO(at, parse_snapshot)},
    {"from", "MOMENT", OPTIONS_RANGE, "show what changed since this moment",
     INTO(from, parse_moment)},
    {"to", "MOMENT", OPTIONS_RANGE, "show what changed up to this moment", INTO(to, parse_moment)},
    {"by", "GROUPING", OPTIONS_BY,
     "add up the frames by site, line, function, symbol, file or module", INTO(by, parse_grouping)},
    {"inverted", NULL, OPTIONS_PATH,
     "read each stack from its outermost frame, and not from its innermost",
     INTO(inverted, parse_switch)},
    {"path", "KEY", OPTIONS_PATH,
     "take only the stacks that start with this row, and split them by their next frame; `top "
     "--keys` shows the keys; repeatable",
     INTO(path, parse_item)},
    {"anywhere", NULL, OPTIONS_PATH,
     "let the first --path be anywhere in a stack, so that the row's total is split and not its "
     "self",
     INTO(anywhere, parse_switch)},
    {"focus", "RE", OPTIONS_PATTERNS, "keep only the stacks that have a matching frame",
     INTO(focus, parse_item)},
    {"ignore", "RE", OPTIONS_PATTERNS, "drop the stacks that have a matching frame",
     INTO(ignore, parse_item)},
    {"hide", "RE", OPTIONS_HIDING, "hide the matching frames, and charge their callers",
     INTO(hide, parse_item)},
    {"user-code", NULL, OPTIONS_HIDING, "hide the runtime and libraries, and charge your own lines",
     INTO(user_code, parse_switch)},
    {"library", "RE", OPTIONS_OWNER, "count the matching frames as a library's",
     INTO(library, parse_item)},
    {"mine", "RE", OPTIONS_OWNER, "count the matching frames as your own code",
     INTO(mine, parse_item)},
    {"allocated", "A..B", OPTIONS_BLOCKS, "keep only the blocks allocated between these times",
     INTO(blocks.allocated, parse_times)},
    {"collected", "A..B", OPTIONS_BLOCKS, "keep only the blocks freed between these times",
     INTO(blocks.collected, parse_times)},
    {"lifetime", "A..B", OPTIONS_BLOCKS, "keep only the blocks that lived this long, such as 1s..",
     INTO(blocks.lifetime, parse_times)},
    {"size", "A..B", OPTIONS_BLOCKS, "keep only the blocks of this size, such as 64..4kB",
     INTO(blocks.size, parse_sizes)},
    {"heap", "HEAP", OPTIONS_BLOCKS, "keep one heap's blocks: minor, major, external or native",
     INTO(blocks.heaps, parse_heap)},
    {"promoted", NULL, OPTIONS_BLOCKS, "keep only the blocks that moved to the major heap",
     INTO(blocks.promoted, parse_switch)},
    {"domain", "N", OPTIONS_BLOCKS, "keep only the blocks that this OCaml domain allocated",
     INTO(blocks, parse_domain)},
    {"limit", "N", OPTIONS_LIMIT, "show at most this many rows (default: 20; 0 shows all)",
     INTO(limit, parse_count)},
    {"sort", "ORDER", OPTIONS_ROWS,
     "order the rows by value (the default), self, total or name; timings and the timeline also "
     "take longest",
     INTO(sort, parse_sort)},
    {"search", "TEXT", OPTIONS_ROWS,
     "keep only the rows whose name, function or place has each word of this text",
     INTO(search, parse_text)},
    {"spark", "N", OPTIONS_SPARK, "give each row a small chart of its value at N times",
     INTO(spark, parse_points)},
    {"spark-total", NULL, OPTIONS_SPARK,
     "make the chart of --spark follow each row's total, and not its self",
     INTO(spark_total, parse_switch)},
    {"fold", NULL, OPTIONS_FOLD,
     "fold recursion: a function that is in a stack several times counts only at its first place",
     INTO(fold, parse_switch)},
    {"whole-stacks", NULL, OPTIONS_STACKS, "print every frame of each suspect's stack",
     INTO(whole_stacks, parse_switch)},
    {"points", "N", 0, "the most times in a series", INTO(points, parse_points)},
    {"edges", NULL, 0, "add the times on both sides of a series' stretch",
     INTO(edges, parse_switch)},
    {"both", NULL, 0, "add the base's series", INTO(both, parse_switch)},
    {"key", "KEY", 0, "the group whose callers and callees are wanted", INTO(key, parse_text)},
    {"file", "FILE", 0, "the source file that is wanted", INTO(file, parse_text)},
};
const size_t query_option_count = COUNT_OF(query_options);

const struct query_option *query_option_named(const char *name)
{
    for (size_t i = 0; i < query_option_count; i++)
        if (strcmp(query_options[i].name, name) == 0)
            return &query_options[i];
    return NULL;
}

bool query_set(struct query *query, const char *name, const char *value, struct error *err)
{
    const struct query_option *option = query_option_named(name);
    if (!option)
        return error_usage(err, "there is no parameter '%s'", name);
    if (!option->parse((char *)query + option->offset, value ? value : "", err))
        return error_prefix(err, "%s", name);
    return true;
}
