/* Subjects from groups and frames, and their stacks from the engine. */
#include "tui/subject.h"

#include "tui/app.h"

struct subject subject_of_group(const struct group *group, enum grouping by)
{
    return group ? (struct subject){group, by, group->file, group->line} : (struct subject){0};
}

struct subject subject_of_caller(const struct group *group, enum grouping by, struct call_site call)
{
    if (!call.file)
        return subject_of_group(group, by);
    return (struct subject){group, by, call.file, call.line};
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

bool backtrace_below(const struct view *view, const struct group *const *groups, size_t count,
                     struct backtrace *out, struct error *err)
{
    struct query query = view_query(view);
    size_t length = view->path.count + count;
    query.path = (text_list){array_new(length, sizeof(const char *)), length, length};
    if (!query.path.items)
        return error_memory(err);
    for (size_t i = 0; i < length; i++)
        query.path.items[i] =
            i < view->path.count ? view->path.items[i] : groups[i - view->path.count]->key;
    bool ok = query_main_stack(view->app->session->engine, &query, &out->entries, &out->depth, err);
    array_free(&query.path);
    return ok;
}

struct stack_search {
    const struct group *group;
    int64_t largest;
    struct backtrace *found;
};

static bool consider_stack(void *context, const struct stack *stack, struct error *err)
{
    struct stack_search *search = context;
    int64_t size = llabs(stack->values[0]);
    for (size_t i = 0; size > search->largest && i < stack->depth; i++)
        if (stack->entries[i].group == search->group) {
            search->largest = size;
            free(search->found->entries);
            return backtrace_copy(stack->entries, stack->depth, search->found, err);
        }
    return true;
}

bool backtrace_through(struct view *view, size_t index, struct backtrace *out, struct error *err)
{
    return backtrace_of_subject(view, view->type->subject(view, index), out, err);
}

bool backtrace_of_subject(struct view *view, struct subject subject, struct backtrace *out,
                          struct error *err)
{
    struct query query = view_query(view);
    query.by = subject.by;
    struct stack_search search = {subject.group, 0, out};
    return query_stacks(view->app->session->engine, &query, NULL, 0, consider_stack, &search, NULL,
                        err);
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
