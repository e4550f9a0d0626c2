/* The `leaks` document. */
#include "analysis/leaks.h"
#include "present/folding.h"
#include "present/group_pattern.h"
#include "present/growth_words.h"
#include "present/leak_words.h"
#include "report/report.h"

#define STACK_SHOWN 100 /* frames or rows, so that deep recursion cannot swell the answer */

static json_t *frame_json(const struct suspect_frame *frame)
{
    const struct stack_entry *entry = &frame->entry;
    int32_t line = entry->position ? entry->position->line : 0;
    json_t *object = json_object();
    object = report_set(object, "name", report_text(entry->group->name));
    object = report_set(object, "function", report_text(entry->function));
    object = report_set(object, "file", report_text(entry->group->file));
    object = report_set(object, "line", line ? json_integer(line) : json_null());
    return report_set(object, "library", json_boolean(frame->is_library));
}

static json_t *stack_json(const struct suspect *suspect, bool whole)
{
    json_t *frames = json_array();
    for (size_t i = 0; i < suspect->depth && (whole || i < STACK_SHOWN); i++)
        frames = report_append(frames, frame_json(&suspect->stack[i]));
    return frames;
}

static json_t *summary_row(const char *name, size_t frames)
{
    return json_pack("{s:o, s:I}", "name", report_text(name), "frames", (json_int_t)frames);
}

static json_t *folded_stack_json(const struct suspect *suspect, bool whole)
{
    json_t *rows = json_array();
    struct stack_row row = {0};
    for (size_t count = 0; folding_next(suspect, whole, &row); count++) {
        if (count == STACK_SHOWN && !whole) {
            struct sentence rest = {""};
            sentence_append(&rest, "%zu more frames", suspect->depth - row.first);
            return report_append(rows, summary_row(rest.text, suspect->depth - row.first));
        }
        if (row.count > 1)
            rows = report_append(rows, summary_row(folding_describe(suspect, row).text, row.count));
        else
            rows = report_append(rows, frame_json(&suspect->stack[row.first]));
    }
    return rows;
}

static json_t *focus_json(const struct suspect *suspect)
{
    struct buffer pattern = {0};
    bool has_pattern = !suspect->is_innermost && group_line_pattern(suspect->group, &pattern);
    json_t *text = pattern.failed ? NULL : report_text(has_pattern ? pattern.data : NULL);
    buffer_free(&pattern);
    return text;
}

static json_t *keepers_json(const struct suspect *suspect)
{
    json_t *keepers = suspect->knows_keepers ? json_array() : json_null();
    for (size_t i = 0; i < suspect->keeper_count; i++) {
        const struct keeper *keeper = &suspect->keepers[i];
        json_t *path = json_array();
        for (size_t j = 0; j < keeper->step_count; j++)
            path = report_append(path, report_text(keeper->steps[j]));
        json_t *object = json_object();
        object = report_set(object, "name", report_text(keeper->name));
        object = report_set(object, "file", report_text(keeper->file));
        object =
            report_set(object, "line", keeper->line ? json_integer(keeper->line) : json_null());
        object = report_set(object, "bytes", json_integer(keeper->bytes));
        keepers = report_append(keepers, report_set(object, "path", path));
    }
    return keepers;
}

static json_t *suspect_json(const struct suspect *suspect, bool whole)
{
    double rate = suspect->bytes_per_second;
    json_t *object = report_group(suspect->group);
    object = report_set(object, "metric", report_text(suspect->metric->name));
    object = report_set(object, "shape", json_string(shape_names[suspect->shape]));
    object = report_set(object, "description", report_text(describe_suspect(suspect).text));
    object = report_set(object, "growth_bytes", json_integer(suspect->growth_bytes));
    object = report_set(object, "bytes_per_second", rate > 0 ? json_real(rate) : json_null());
    object = report_set(object, "from", json_real(suspect->from_time));
    object = report_set(object, "to", json_real(suspect->to_time));
    object = report_set(object, "largest_time", json_real(suspect->largest_time));
    object = report_set(object, "largest_tick", json_integer(suspect->largest_tick));
    object = report_set(object, "lines", json_integer((json_int_t)suspect->line_count));
    object = report_set(object, "focus", focus_json(suspect));
    object = report_set(object, "held_by", keepers_json(suspect));
    struct sentence held = describe_keepers(suspect);
    object = report_set(object, "held_words", report_text(held.text[0] ? held.text : NULL));
    object = report_set(object, "spark", report_integers(suspect->spark, suspect->spark_count));
    object = report_set(object, "stack", stack_json(suspect, whole));
    object = report_set(object, "folded_stack", folded_stack_json(suspect, whole));
    return report_set(object, "depth", json_integer((json_int_t)suspect->depth));
}

static json_t *measured(const struct leaks *leaks, int64_t bytes)
{
    return leaks->is_measured ? json_integer(bytes) : json_null();
}

static json_t *process_json(const struct process_growth *growth, const struct leak_words *words)
{
    if (!growth->is_known)
        return json_null();
    json_t *parts = json_object();
    for (enum growth_cause cause = 0; cause < CAUSE_COUNT; cause++)
        parts = report_set(parts, cause_keys[cause], json_integer(growth->parts[cause]));

    const char *cause = growth->cause == CAUSE_COUNT ? NULL : cause_keys[growth->cause];
    json_t *object = json_object();
    object = report_set(object, "summary", report_text(words->process.text));
    object = report_set(object, "from_bytes", json_integer(growth->from_bytes));
    object = report_set(object, "to_bytes", json_integer(growth->to_bytes));
    object = report_set(object, "cause", report_text(cause));
    object = report_set(object, "cause_words",
                        report_text(words->cause.text[0] ? words->cause.text : NULL));
    return report_set(object, "parts", parts);
}

static json_t *notes_json(const struct session *session, const struct query *query,
                          const struct leak_words *words)
{
    json_t *notes = json_array();
    for (size_t i = 0; i < words->note_count; i++)
        notes = report_append(notes, report_text(words->notes[i].text));
    struct buffer rule = {0};
    project_describe(&session->project, query, &rule);
    notes = report_append(notes, rule.failed ? NULL : report_text(rule.data));
    buffer_free(&rule);
    return notes;
}

json_t *report_leaks(struct session *session, const struct query *query, struct error *err)
{
    struct leaks leaks;
    if (!query_leaks(session->engine, query, &leaks, err))
        return NULL;
    struct leak_words words;
    describe_leaks(session->profile, &leaks, &words);
    json_t *suspects = json_array();
    for (size_t i = 0; i < leaks.count; i++)
        suspects = report_append(suspects, suspect_json(&leaks.suspects[i], query->whole_stacks));

    json_t *document = json_object();
    document = report_set(document, "verdict", json_string(verdict_names[leaks.verdict]));
    document = report_set(document, "undecided", report_text(describe_undecided(leaks.undecided)));
    document = report_set(document, "headline", report_text(words.headline.text));
    document = report_set(document, "summary",
                          report_text(words.summary.text[0] ? words.summary.text : NULL));
    document = report_set(document, "process", process_json(&leaks.process, &words));
    document = report_set(document, "notes", notes_json(session, query, &words));
    document = report_set(document, "growth_bytes", measured(&leaks, leaks.growth_bytes));
    document = report_set(document, "unexplained_bytes", measured(&leaks, leaks.unexplained_bytes));
    document = report_set(document, "settled_bytes", measured(&leaks, leaks.settled_bytes));
    document = report_set(document, "smallest_visible_bytes",
                          measured(&leaks, leaks.smallest_visible_bytes));
    document = report_set(document, "user_code", report_user_code(&session->project));
    document = report_set(document, "available", json_integer((json_int_t)leaks.available));
    document = report_set(document, "rest_bytes", json_integer(leaks_rest_bytes(&leaks)));
    document = report_set(document, "suspects", suspects);
    leaks_free(&leaks);
    return report_done(document, err);
}
