#include "query/query.h"

#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "base/units.h"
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

static bool parse_switch(void *field, const char *value, struct error *err)
{
    bool on = !*value || strcmp(value, "1") == 0 || strcmp(value, "true") == 0;
    if (!on && strcmp(value, "0") != 0 && strcmp(value, "false") != 0)
        return error_usage(err, "'%s' is neither 1 nor 0", value);
    *(bool *)field = on;
    return true;
}

static bool parse_choice(const char *const *names, size_t count, const char *value, size_t *choice,
                         struct error *err)
{
    for (*choice = 0; *choice < count; ++*choice)
        if (strcmp(names[*choice], value) == 0)
            return true;
    struct buffer list = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&list, "%s%s", !i ? "" : i + 1 < count ? ", " : " or ", names[i]);
    error_usage(err, "'%s' is not %s", value, buffer_text(&list));
    buffer_free(&list);
    return false;
}

static bool parse_grouping(void *field, const char *value, struct error *err)
{
    size_t choice;
    if (!parse_choice(grouping_names, GROUPING_COUNT, value, &choice, err))
        return false;
    *(enum grouping *)field = choice;
    return true;
}

static bool parse_sort(void *field, const char *value, struct error *err)
{
    size_t choice;
    if (!parse_choice(sort_names, COUNT_OF(sort_names), value, &choice, err))
        return false;
    *(enum sort_order *)field = choice;
    return true;
}

static bool parse_heap(void *field, const char *value, struct error *err)
{
    size_t choice = 0;
    if (*value && !parse_choice(heap_names, COUNT_OF(heap_names), value, &choice, err))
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
    if (strcmp(value, "peak") == 0)
        moment.kind = MOMENT_PEAK;
    else if (strcmp(value, "largest") == 0)
        moment.kind = MOMENT_LARGEST;
    else if (strcmp(value, "start") == 0)
        moment.kind = MOMENT_START;
    else if (strcmp(value, "end") == 0)
        moment.kind = MOMENT_END;
    else if (*value == '@' && units_parse_integer(value + 1, -1, INT64_MAX, &moment.index))
        moment.kind = MOMENT_TICK;
    else if (units_parse_time(value, &moment.time))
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
static bool parse_end(const char *text, size_t size, bool is_size, double *end)
{
    char copy[64] = "";
    int64_t bytes;
    if (!size || size >= sizeof copy)
        return !size;
    memcpy(copy, text, size);
    if (!is_size)
        return units_parse_time(copy, end);
    if (!units_parse_bytes(copy, &bytes))
        return false;
    *end = (double)bytes;
    return true;
}

static bool parse_interval(struct interval *field, const char *value, bool is_size,
                           struct error *err)
{
    struct interval interval = {*value, -INFINITY, INFINITY};
    const char *dots = strstr(value, "..");
    const char *high = dots ? dots + 2 : value;
    size_t low_size = dots ? (size_t)(dots - value) : strlen(value);
    /* A single size is a fair question; a single time is more likely a slip. */
    bool is_single_time = *value && !dots && !is_size;
    bool has_ends = parse_end(value, low_size, is_size, &interval.low) &&
                    parse_end(high, strlen(high), is_size, &interval.high);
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
    {"metric", "NAME", OPTIONS_METRIC, "what to measure; `profview info` lists the metrics",
     INTO(metric, parse_text)},
    {"at", "MOMENT", OPTIONS_MOMENT, "peak, largest, end, or a time such as 2.5 or 300ms",
     INTO(at, parse_moment)},
    {"snapshot", "INDEX", OPTIONS_MOMENT, "the moment of this snapshot, counted from 0",
     INTO(at, parse_snapshot)},
    {"from", "MOMENT", OPTIONS_RANGE, "what changed since this moment", INTO(from, parse_moment)},
    {"to", "MOMENT", OPTIONS_RANGE, "what changed up to this moment", INTO(to, parse_moment)},
    {"by", "GROUPING", OPTIONS_BY, "site, line, function, symbol, file or module",
     INTO(by, parse_grouping)},
    {"inverted", NULL, OPTIONS_PATH, "start from the outermost frame",
     INTO(inverted, parse_switch)},
    {"path", "KEY", OPTIONS_PATH, "drill down into the row that has this key; repeatable",
     INTO(path, parse_item)},
    {"anywhere", NULL, OPTIONS_PATH, "find the first --path anywhere in a stack: split its total",
     INTO(anywhere, parse_switch)},
    {"focus", "RE", OPTIONS_PATTERNS, "keep only stacks that have a matching frame",
     INTO(focus, parse_item)},
    {"ignore", "RE", OPTIONS_PATTERNS, "drop stacks that have a matching frame",
     INTO(ignore, parse_item)},
    {"hide", "RE", OPTIONS_HIDING, "remove matching frames from the stacks",
     INTO(hide, parse_item)},
    {"user-code", NULL, OPTIONS_HIDING, "hide the runtime and the libraries",
     INTO(user_code, parse_switch)},
    {"library", "RE", OPTIONS_OWNER, "matching frames are a library's, not your own code",
     INTO(library, parse_item)},
    {"mine", "RE", OPTIONS_OWNER, "matching frames are your own code after all",
     INTO(mine, parse_item)},
    {"allocated", "A..B", OPTIONS_BLOCKS, "sampled blocks allocated between these times",
     INTO(blocks.allocated, parse_times)},
    {"collected", "A..B", OPTIONS_BLOCKS, "sampled blocks collected between these times",
     INTO(blocks.collected, parse_times)},
    {"lifetime", "A..B", OPTIONS_BLOCKS, "sampled blocks that lived this long",
     INTO(blocks.lifetime, parse_times)},
    {"size", "A..B", OPTIONS_BLOCKS, "sampled blocks of this many bytes",
     INTO(blocks.size, parse_sizes)},
    {"heap", "HEAP", OPTIONS_BLOCKS, "sampled blocks of the minor, major, external or native heap",
     INTO(blocks.heaps, parse_heap)},
    {"promoted", NULL, OPTIONS_BLOCKS, "sampled blocks that moved to the major heap",
     INTO(blocks.promoted, parse_switch)},
    {"domain", "N", OPTIONS_BLOCKS, "sampled blocks that this domain allocated",
     INTO(blocks, parse_domain)},
    {"limit", "N", OPTIONS_LIMIT, "how many rows (default 20; 0 for all)",
     INTO(limit, parse_count)},
    {"sort", "ORDER", OPTIONS_ROWS, "value (the default), self, total or name; for calls, longest",
     INTO(sort, parse_sort)},
    {"search", "TEXT", OPTIONS_ROWS, "only rows whose name, function or place holds this text",
     INTO(search, parse_text)},
    {"spark", "N", OPTIONS_SPARK, "give each row its value at N times", INTO(spark, parse_points)},
    {"spark-total", NULL, OPTIONS_SPARK, "make --spark follow each row's total",
     INTO(spark_total, parse_switch)},
    {"fold", NULL, OPTIONS_FOLD, "count a group that recurs in a stack at its first place",
     INTO(fold, parse_switch)},
    {"whole-stacks", NULL, OPTIONS_STACKS, "give every frame of each suspect's stack",
     INTO(whole_stacks, parse_switch)},
    {"points", "N", 0, "the most times in a series", INTO(points, parse_points)},
    {"edges", NULL, 0, "add the times on both sides of a series' stretch",
     INTO(edges, parse_switch)},
    {"both", NULL, 0, "add the base's series", INTO(both, parse_switch)},
    {"key", "KEY", 0, "the group whose callers and callees are wanted", INTO(key, parse_text)},
    {"file", "FILE", 0, "the source file that is wanted", INTO(file, parse_text)},
};
const size_t query_option_count = COUNT_OF(query_options);

bool query_set(struct query *query, const char *name, const char *value, struct error *err)
{
    for (size_t i = 0; i < query_option_count; i++) {
        const struct query_option *option = &query_options[i];
        if (strcmp(option->name, name) == 0)
            return option->parse((char *)query + option->offset, value ? value : "", err) ||
                   error_prefix(err, "%s", name);
    }
    return error_usage(err, "there is no parameter '%s'", name);
}
