/* Subjects from groups and frames, and their stacks from the engine. */
#include "config.h"

#include "tui/subject.h"

#include "tui/app.h"

struct subject subject_of_group(const struct group *group, enum grouping by)
{
    return group ? (struct subject){group, by, group->file, group->line} : (struct subject){0};
}

const struct profile *profile_of_entry(const struct session *session,
                                       const struct stack_entry *entry)
{
    const struct profile *base = session->base;
    uintptr_t offset = (uintptr_t)entry->frame - (uintptr_t)(base ? base->frames.items : NULL);
    return base && offset < base->frames.count * sizeof *entry->frame ? base : session->profile;
}

struct subject subject_of_entry(const struct session *session, const struct stack_entry *entry,
                                enum grouping by)
{
    struct subject subject = subject_of_group(entry->group, by);
    if (entry->position) {
        subject.file = profile_name(profile_of_entry(session, entry), entry->position->file);
        subject.line = entry->position->line;
    }
    return subject;
}

/* ---- Backtraces ---- */

static bool copy_list(text_list *copy, const text_list *list, size_t extra, struct error *err)
{
    *copy = (text_list){0};
    if (!array_reserve(copy, list->count + extra))
        return error_memory(err);
    for (size_t i = 0; i < list->count; i++)
        copy->items[copy->count++] = list->items[i];
    return true;
}

bool backtrace_below(const struct view *view, const struct group *const *groups, size_t count,
                     struct backtrace *out, struct error *err)
{
    struct query query = view_query(view);
    if (!copy_list(&query.path, &view->path, count + 1, err))
        return false;
    for (size_t i = 0; i < count; i++)
        query.path.items[query.path.count++] = groups[i]->key;
    bool ok = query_main_stack(view->app->session->engine, &query, &out->entries, &out->depth, err);
    array_free(&query.path);
    return ok;
}

bool backtrace_through(const struct view *view, const struct group *group, struct backtrace *out,
                       struct error *err)
{
    struct query query = view_query(view);
    if (!copy_list(&query.focus, &view->app->state.filtered.focus, 1, err))
        return false;
    struct buffer pattern = {0};
    bool ok = true;
    if (group_pattern(group, &pattern)) {
        query.focus.items[query.focus.count++] = buffer_text(&pattern);
        ok = query_main_stack(view->app->session->engine, &query, &out->entries, &out->depth, err);
    }
    buffer_free(&pattern);
    array_free(&query.focus);
    return ok;
}

bool backtrace_copy(const struct stack_entry *entries, size_t depth, struct backtrace *out,
                    struct error *err)
{
    out->entries = array_new(depth, sizeof *entries);
    if (!out->entries)
        return error_memory(err);
    for (out->depth = 0; out->depth < depth; out->depth++)
        out->entries[out->depth] = entries[out->depth];
    return true;
}
