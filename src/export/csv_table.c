#include "export/csv_table.h"

#include <inttypes.h>
#include <string.h>

#include "answer/search.h"
#include "answer/top.h"
#include "base/cancel.h"
#include "export/csv.h"

/* The table itself, or the one under an open row. */
struct level {
    struct top top;
    size_t next; /* the row to write */
};

struct writer {
    const struct export_request *request;
    FILE *out;
    struct summary summary;
    bool has_levels, has_matches; /* which of the last columns there are */
    ARRAY(struct level) levels;
    text_list path; /* the request's, and then the key of each open row above the one at hand */
};

struct table_line {
    struct row row;
    size_t level;               /* from 1 */
    const struct group *parent; /* NULL at the first level */
    bool is_match;              /* a deeper match, whose self is not known */
};

/* ---- Lines ---- */

static void print_header(const struct writer *writer)
{
    bool is_difference = writer->summary.is_difference;
    fprintf(writer->out, "name,function,file,line,self,total,%sunit,key%s%s%s\n",
            is_difference ? "old,new," : "", is_difference ? ",old_self,old_total" : "",
            writer->has_levels ? ",level,parent" : "", writer->has_matches ? ",found_under" : "");
}

static void print_number(FILE *out, int64_t number, bool is_known)
{
    putc(',', out);
    if (is_known)
        fprintf(out, "%" PRId64, number);
}

static void print_text(FILE *out, const char *text)
{
    putc(',', out);
    csv_text(out, text);
}

static void print_line(const struct writer *writer, const struct table_line *line)
{
    FILE *out = writer->out;
    const struct row *row = &line->row;
    const struct group *group = row->group;
    csv_text(out, group->name);
    print_text(out, group->function);
    print_text(out, group->file);
    print_number(out, group->line, group->line != 0);
    print_number(out, row->self, !line->is_match);
    print_number(out, row->total, true);
    if (writer->summary.is_difference) {
        print_number(out, row->old, true);
        print_number(out, row->old + row->value, true);
    }
    print_text(out, writer->summary.metric->unit);
    print_text(out, group->key);
    if (writer->summary.is_difference) {
        print_number(out, row->old_self, !line->is_match);
        print_number(out, row->old_total, true);
    }
    if (writer->has_levels) {
        print_number(out, (int64_t)line->level, true);
        print_text(out, line->parent ? line->parent->key : NULL);
    }
    if (writer->has_matches)
        print_text(out, line->is_match ? line->parent->name : NULL);
    putc('\n', out);
}

/* ---- The tree of rows ---- */

/* Whether `id`, which is keys joined by tabs, starts with these keys. */
static bool leads_through(const char *id, const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = strcspn(id, "\t");
        if (length != strlen(keys[i]) || memcmp(id, keys[i], length) != 0)
            return false;
        id += length + (id[length] == '\t');
    }
    return true;
}

/* Of the row at the end of the writer's path. */
static bool is_open(const struct writer *writer)
{
    const struct export_request *request = writer->request;
    size_t fixed = request->query->path.count;
    if (strcmp(writer->path.items[writer->path.count - 1], KEY_END) == 0)
        return false;
    for (size_t i = 0; i < request->expanded.count; i++)
        if (leads_through(request->expanded.items[i], writer->path.items + fixed,
                          writer->path.count - fixed))
            return true;
    return false;
}

/* Adds the table below the writer's path. */
static bool push_level(struct writer *writer, struct error *err)
{
    const struct query *asked = writer->request->query;
    struct query query = *asked;
    query.limit = 0;
    query.spark = 0;
    query.path = writer->path;
    if (writer->levels.count > 0)
        query.search = NULL;
    /* By total, a row stands for all the stacks that pass through it. */
    if (query_is_flat(asked))
        query.anywhere = asked->sort == SORT_TOTAL;

    struct level level = {0};
    if (!query_top(writer->request->session->engine, &query, &level.top, err))
        return false;
    if (array_push(&writer->levels, level))
        return true;
    top_free(&level.top);
    return error_memory(err);
}

static bool print_rows(struct writer *writer, struct error *err)
{
    size_t fixed = writer->request->query->path.count;
    while (writer->levels.count > 0) {
        size_t depth = writer->levels.count;
        struct level *level = &writer->levels.items[depth - 1];
        if (level->next == level->top.count) {
            top_free(&level->top);
            writer->levels.count--;
            continue;
        }
        struct table_line line = {.row = level->top.rows[level->next++], .level = depth};
        if (depth > 1)
            line.parent = level[-1].top.rows[level[-1].next - 1].group;
        print_line(writer, &line);
        if (!cancel_check(err))
            return false;

        writer->path.count = fixed + depth - 1;
        if (!array_push(&writer->path, line.row.group->key))
            return error_memory(err);
        if (is_open(writer) && !push_level(writer, err))
            return false;
    }
    return true;
}

/* ---- The whole ---- */

static bool print_deeper_matches(const struct writer *writer, struct error *err)
{
    struct query query = *writer->request->query;
    query.limit = 0;
    struct search_result found;
    if (!query_search(writer->request->session->engine, &query, &found, err))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < found.count; i++) {
        const struct match *match = &found.matches[i];
        if (match->route_count == 1)
            continue;
        struct table_line line = {
            .row = {.group = match->group,
                    .value = match->value,
                    .old = match->old,
                    .total = match->value,
                    .old_total = match->old},
            .level = match->route_count,
            .parent = match->route[match->route_count - 2],
            .is_match = true,
        };
        print_line(writer, &line);
        ok = cancel_check(err);
    }
    search_result_free(&found);
    return ok;
}

static bool write_table(struct writer *writer, struct error *err)
{
    const text_list *path = &writer->request->query->path;
    if (!array_append(&writer->path, path->items, path->count))
        return error_memory(err);
    if (!push_level(writer, err))
        return false;
    writer->summary = writer->levels.items[0].top.summary;
    print_header(writer);
    if (!print_rows(writer, err))
        return false;
    return !writer->has_matches || print_deeper_matches(writer, err);
}

bool csv_write_table(const struct export_request *request, FILE *out, struct error *err)
{
    struct writer writer = {
        .request = request,
        .out = out,
        .has_levels = request->expanded.count > 0,
        .has_matches = request->query->search && !query_is_flat(request->query),
    };
    bool ok = write_table(&writer, err);
    for (size_t i = 0; i < writer.levels.count; i++)
        top_free(&writer.levels.items[i].top);
    array_free(&writer.levels);
    array_free(&writer.path);
    return ok;
}
