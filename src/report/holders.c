/* The `holders` document. */
#include "answer/holders.h"
#include "present/holder_words.h"
#include "report/report.h"

static json_t *line_json(int32_t line)
{
    return line > 0 ? json_integer(line) : json_null();
}

static json_t *origins_json(const struct holders *holders, const struct holder_row *row)
{
    json_t *origins = json_array();
    for (size_t i = 0; i < row->origin_count; i++) {
        const struct holder_origin *origin = &holders->origins.items[row->first_origin + i];
        json_t *object = report_group(origin->group);
        origins = report_append(origins, report_set(object, "bytes", json_integer(origin->bytes)));
    }
    return origins;
}

static json_t *more_json(const struct holder_row *row)
{
    return json_pack("{s:I, s:I, s:I}", "holders", (json_int_t)row->more_children, "bytes",
                     (json_int_t)row->more_bytes, "lines", (json_int_t)row->more_origins);
}

static json_t *row_json(const struct holders *holders, const struct holder_row *row)
{
    const struct group *group = row->group;
    json_t *object = json_object();
    object = report_set(object, "key", report_text(group->key));
    object =
        report_set(object, "name", report_text(group->function ? group->function : group->name));
    object = report_set(object, "file", report_text(group->file));
    object = report_set(object, "line", line_json(group->line));
    object = report_set(object, "retained_bytes", json_integer(row->bytes));
    object = report_set(object, "blocks", json_integer(row->blocks));
    object =
        report_set(object, "elements", row->elements ? json_integer(row->elements) : json_null());
    object = report_set(object, "notable", json_boolean(holder_is_notable(holders, row)));
    object = report_set(object, "allocated_at", origins_json(holders, row));
    return report_set(object, "more", more_json(row));
}

/* Children come after their parent, so the tree is put together from the last row to the first. */
static json_t *roots_json(const struct holders *holders)
{
    json_t **objects = array_new(holders->rows.count, sizeof *objects);
    if (!objects)
        return NULL;
    json_t *children = NULL;
    for (size_t i = holders->rows.count; i-- > 0;) {
        const struct holder_row *row = &holders->rows.items[i];
        children = json_array();
        for (size_t j = 0; j < row->child_count; j++)
            children = report_append(children, objects[row->first_child + j]);
        if (i > 0)
            objects[i] = report_set(row_json(holders, row), "children", children);
    }
    free(objects);
    return children;
}

static json_t *heap_json(const struct holders *holders)
{
    json_t *heap = json_object();
    heap = report_set(heap, "reachable_bytes", json_integer(holders->snapshot.reachable_bytes));
    heap = report_set(heap, "unreachable_bytes", json_integer(holders->snapshot.unreachable_bytes));
    heap = report_set(heap, "outside_bytes", json_integer(holders->outside_bytes));
    return report_set(heap, "summary", report_text(describe_heap(holders).text));
}

json_t *report_holders(struct session *session, const struct query *query, struct error *err)
{
    struct holders holders;
    if (!query_holders(session->engine, query, &holders, err))
        return NULL;
    const struct summary *summary = &holders.summary;
    json_t *document = json_object();
    document = report_set(document, "time", json_real(holders.snapshot.time));
    document = report_set(document, "tick", json_integer(holders.snapshot.tick));
    document = report_set(document, "from",
                          summary->is_range ? json_real(summary->from_time) : json_null());
    document = report_set(document, "snapshot", json_integer((json_int_t)holders.snapshot_number));
    document = report_set(document, "snapshots", json_integer((json_int_t)holders.snapshot_count));
    document = report_set(document, "total_bytes", json_integer(summary->total));
    document = report_set(document, "total_blocks", json_integer(holders.rows.items[0].blocks));
    document = report_set(document, "summary",
                          report_text(describe_holders(session->profile, &holders).text));
    document = report_set(document, "heap", heap_json(&holders));
    document = report_set(document, "has_samples", json_boolean(holders.has_origins));
    document = report_set(document, "more", more_json(&holders.rows.items[0]));
    document = report_set(document, "holders", roots_json(&holders));
    holders_free(&holders);
    return report_done(document, err);
}
