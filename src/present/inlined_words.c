#include "present/inlined_words.h"

#include <string.h>

#include "query/pattern.h"

static const char *function_at(const struct profile *profile, const struct frame *frame,
                               size_t place)
{
    return profile_name(profile, profile_function_at(profile, frame, place));
}

/* Whether the function is inlined somewhere, and nowhere compiled by itself. It may be NULL. */
static bool is_only_inlined(const struct profile *profile, const char *function)
{
    bool is_inlined = false;
    for (size_t i = 0; function && i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        for (size_t place = 0; place < frame_places(frame); place++) {
            const char *name = function_at(profile, frame, place);
            if (!name || strcmp(name, function) != 0)
                continue;
            if (place + 1 == frame_places(frame))
                return false;
            is_inlined = true;
        }
    }
    return is_inlined;
}

static struct sentence explain(const char *function)
{
    struct sentence reason = {""};
    sentence_append(&reason,
                    "%.150s is only inlined, so it has no calls. Its time counts in its callers.",
                    function);
    return reason;
}

struct sentence describe_inlined_search(const struct profile *profile, const char *search)
{
    const char *tried = NULL; /* neighbouring frames are mostly of one function */
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        for (size_t place = 0; place + 1 < frame_places(frame); place++) {
            const struct group named = {.name = function_at(profile, frame, place)};
            if (!named.name || named.name == tried || !group_matches(&named, search))
                continue;
            if (is_only_inlined(profile, named.name))
                return explain(named.name);
            tried = named.name;
        }
    }
    return (struct sentence){""};
}

/* The function of the first marked place; NULL unless all of them are inlined. */
static const char *marked_function(const struct profile *profile, const uint8_t *marks)
{
    const char *function = NULL;
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        size_t places = frame_places(frame);
        if (marks[places - 1])
            return NULL;
        for (size_t place = 0; !function && place < places; place++)
            if (marks[place])
                function = function_at(profile, frame, place);
        marks += places;
    }
    return function;
}

static bool describe_focus(const struct profile *profile, const char *pattern,
                           struct sentence *reason, struct error *err)
{
    uint8_t *marks = array_new(profile_place_count(profile), sizeof *marks);
    if (!marks)
        return error_memory(err);
    bool ok = pattern_mark(pattern, profile, 1, marks, err);
    const char *function = ok ? marked_function(profile, marks) : NULL;
    if (is_only_inlined(profile, function))
        *reason = explain(function);
    free(marks);
    return ok;
}

bool describe_inlined_query(struct engine *engine, const struct query *query,
                            struct sentence *reason, struct error *err)
{
    const struct profile *profile = engine_profile(engine);
    *reason = (struct sentence){""};
    if (query->search)
        *reason = describe_inlined_search(profile, query->search);
    for (size_t i = 0; !reason->text[0] && i < query->focus.count; i++)
        if (!describe_focus(profile, query->focus.items[i], reason, err))
            return false;
    for (size_t i = 0; !reason->text[0] && i < query->path.count; i++) {
        const struct group *group = engine_group(engine, query, query->path.items[i], err);
        if (!group)
            return false;
        if (is_only_inlined(profile, group->function))
            *reason = explain(group->function);
    }
    return true;
}
