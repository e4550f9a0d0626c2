/* Patterns are tried on places, of which there are thousands. Only the result is then applied to
 * the nodes, of which there are millions, and to a whole subtree at a time where that can be done.
 */
#include "query/selection.h"

#include <assert.h>
#include <string.h>

#include "query/pattern.h"

/* Gives this value to the flag of each place that any of the patterns matches. */
static bool mark_matches(const struct profile *profile, const text_list *patterns, uint8_t value,
                         uint8_t *flags, struct error *err)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (!pattern_mark(patterns->items[i], profile, value, flags, err))
            return false;
    return true;
}

/* ---- Hiding frames ---- */

static bool mark_libraries(const struct selection *selection, uint8_t *hidden, struct error *err)
{
    const struct profile *profile = selection->profile;
    const struct user_code *user_code = selection->user_code;
    if (!library_mark(profile, user_code, hidden, err))
        return false;
    for (size_t i = 0; i < user_code->rules.count; i++) {
        const struct code_rule *rule = &user_code->rules.items[i];
        if (!pattern_mark(rule->pattern, profile, !rule->is_mine, hidden, err))
            return false;
    }
    if (!mark_matches(profile, &selection->query->library, 1, hidden, err))
        return false;
    return mark_matches(profile, &selection->query->mine, 0, hidden, err);
}

/* The order matters: --mine takes a place back from the libraries, but not from --hide. */
bool selection_mark_hidden(const struct selection *selection, uint8_t *hidden, struct error *err)
{
    if (selection->query->user_code && !mark_libraries(selection, hidden, err))
        return false;
    return mark_matches(selection->profile, &selection->query->hide, 1, hidden, err);
}

static void lay_out_steps(struct selection *selection, const uint32_t *group_of_place,
                          const uint8_t *hidden)
{
    const struct profile *profile = selection->profile;
    /* A site or a symbol stands for its whole frame, whatever was inlined there. */
    enum grouping by = selection->query->by;
    bool one_step_each = by == BY_SITE || by == BY_SYMBOL;

    uint32_t step_count = 0;
    size_t first_place = 0;
    for (size_t frame = 0; frame < profile->frames.count; frame++) {
        uint32_t first_step = step_count;
        size_t places = frame_places(&profile->frames.items[frame]);
        for (uint32_t place = 0; place < places; place++) {
            if (hidden[first_place + place])
                continue;
            selection->steps[step_count++] =
                (struct step){group_of_place[first_place + place], place};
            if (one_step_each)
                break;
        }
        first_place += places;

        selection->first_step[frame + 1] = step_count;
        selection->innermost_group[frame] = NO_GROUP;
        if (step_count > first_step)
            selection->innermost_group[frame] = selection->steps[first_step].group;
    }
}

static bool make_steps(struct selection *selection, const uint32_t *group_of_place,
                       struct error *err)
{
    const struct profile *profile = selection->profile;
    size_t frame_count = profile->frames.count;
    size_t place_count = profile_place_count(profile);
    selection->steps = array_new(place_count, sizeof *selection->steps);
    selection->first_step = array_new(frame_count + 1, sizeof *selection->first_step);
    selection->innermost_group = array_new(frame_count, sizeof *selection->innermost_group);
    if (!selection->steps || !selection->first_step || !selection->innermost_group)
        return error_memory(err);

    uint8_t *hidden = array_new(place_count, 1);
    if (!hidden)
        return error_memory(err);
    bool ok = selection_mark_hidden(selection, hidden, err);
    if (ok)
        lay_out_steps(selection, group_of_place, hidden);
    free(hidden);
    return ok;
}

static bool find_shown_nodes(struct selection *selection, struct shown_nodes_cache *cache,
                             struct error *err)
{
    const struct profile *profile = selection->profile;
    size_t frame_count = profile->frames.count;
    uint8_t *hidden = array_new(frame_count, 1);
    if (!hidden)
        return error_memory(err);
    for (size_t frame = 0; frame < frame_count; frame++)
        hidden[frame] = selection->innermost_group[frame] == NO_GROUP;
    if (!memchr(hidden, 1, frame_count)) {
        free(hidden);
        return true;
    }

    struct hiding hiding = {selection->side, selection->tree, hidden, frame_count};
    selection->shown = shown_nodes_acquire(cache, &profile->trees[selection->tree], hiding, err);
    free(hidden);
    if (!selection->shown)
        return false;
    selection->nearest_shown = selection->shown->nearest;
    return true;
}

/* ---- Dropping stacks ---- */

/* A flag for each frame: whether any of the patterns matches any of its places, hidden or not. For
 * the caller to free; NULL on failure. */
static uint8_t *find_matching_frames(const struct profile *profile, const text_list *patterns,
                                     struct error *err)
{
    uint8_t *flags = array_new(profile_place_count(profile), 1);
    if (!flags) {
        error_memory(err);
        return NULL;
    }
    if (!mark_matches(profile, patterns, 1, flags, err)) {
        free(flags);
        return NULL;
    }
    /* The frames' flags overwrite those of the places, which are always read first. */
    size_t place = 0;
    for (size_t frame = 0; frame < profile->frames.count; frame++) {
        assert(frame <= place);
        size_t end = place + frame_places(&profile->frames.items[frame]);
        uint8_t any = 0;
        while (place < end)
            any |= flags[place++];
        flags[frame] = any;
    }
    return flags;
}

/* The first node from this one on whose frame matches, or the number of nodes. The stacks that have
 * that frame are its subtree. */
static uint32_t next_match(const struct selection *selection, const uint8_t *matches, uint32_t node)
{
    assert(node != ROOT_NODE);
    while (node < selection->node_count && !matches[selection->nodes[node].frame])
        node++;
    return node;
}

static void drop_nodes(struct selection *selection, uint32_t first, uint32_t end)
{
    memset(selection->kept + first, 0, end - first);
}

/* Drops what lies between the subtrees that match. */
static bool apply_focus(struct selection *selection, const char *pattern, struct error *err)
{
    const text_list patterns = {.items = &pattern, .count = 1};
    uint8_t *matches = find_matching_frames(selection->profile, &patterns, err);
    if (!matches)
        return false;
    uint32_t gap_start = ROOT_NODE;
    uint32_t match = next_match(selection, matches, ROOT_NODE + 1);
    while (match < selection->node_count) {
        drop_nodes(selection, gap_start, match);
        gap_start = selection->ends[match];
        match = next_match(selection, matches, gap_start);
    }
    drop_nodes(selection, gap_start, selection->node_count);
    free(matches);
    return true;
}

/* Drops the subtrees that match. */
static bool apply_ignore(struct selection *selection, const text_list *patterns, struct error *err)
{
    uint8_t *matches = find_matching_frames(selection->profile, patterns, err);
    if (!matches)
        return false;
    uint32_t match = next_match(selection, matches, ROOT_NODE + 1);
    while (match < selection->node_count) {
        uint32_t end = selection->ends[match];
        drop_nodes(selection, match, end);
        match = next_match(selection, matches, end);
    }
    free(matches);
    return true;
}

static bool find_kept_stacks(struct selection *selection, struct error *err)
{
    const struct query *query = selection->query;
    if (query->focus.count == 0 && query->ignore.count == 0)
        return true;
    selection->kept = array_new(selection->node_count, 1);
    if (!selection->kept)
        return error_memory(err);
    memset(selection->kept, 1, selection->node_count);

    for (size_t i = 0; i < query->focus.count; i++)
        if (!apply_focus(selection, query->focus.items[i], err))
            return false;
    if (query->ignore.count > 0)
        return apply_ignore(selection, &query->ignore, err);
    return true;
}

/* ---- The whole ---- */

bool selection_fill(struct selection *selection, const uint32_t *group_of_place,
                    struct shown_nodes_cache *cache, struct error *err)
{
    if (!profile_need(selection->profile, PART_TREE, selection->tree, err))
        return false;
    const struct tree *tree = &selection->profile->trees[selection->tree];
    selection->nodes = tree->nodes.items;
    selection->ends = tree->ends;
    selection->node_count = tree->nodes.count;
    assert(selection->ends[ROOT_NODE] == selection->node_count);

    if (!make_steps(selection, group_of_place, err))
        return false;
    if (!find_shown_nodes(selection, cache, err))
        return false;
    return find_kept_stacks(selection, err);
}

void selection_close(struct selection *selection)
{
    free(selection->steps);
    free(selection->first_step);
    free(selection->innermost_group);
    free(selection->kept);
    shown_nodes_release(selection->shown);
    *selection = (struct selection){0};
}

size_t selection_sift(const void *context, struct change *changes, size_t count)
{
    const uint8_t *is_kept = ((const struct selection *)context)->kept;
    if (!is_kept)
        return count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct change change = changes[i];
        changes[kept] = change;
        kept += is_kept[change.node];
    }
    return kept;
}
