/* The tree of groups is too large to build, and following each stack would cost its depth. So a
 * route is known only by a hash, which grows by one step at a time as the walk goes down the tree.
 * The walk keeps a level for each step of the stack that it is in.
 *
 * From the outermost frame, a level's hash is that of the route from the path to it. From the
 * innermost, it is that of the route from the level outwards to the nearest match. With a search
 * for `load`:
 *
 *     level   main   load      add          make
 *     route   none   load      add, load    make, add, load
 *
 * A stack that ends in `make` then has the route of that level, or under the path `make` that of
 * the level before.
 *
 * Folding changes the whole of such a route, since a step drops an earlier one of its group. So the
 * levels are also linked into a list that has each group only at its innermost level, and a folded
 * route is read from that. */
#include "answer/search_places.h"

#include <assert.h>

#include "base/cancel.h"

#define NO_LEVEL 0 /* the level of the root, which has no step */

struct level {
    uint32_t node, group;
    uint32_t earlier; /* the level before that has the same group */
    uint64_t route;

    uint32_t on_path; /* inverted: how many of the path's groups have been passed */

    /* The rest is for a query that is not inverted. */
    uint32_t match;        /* the nearest level, from this one outwards, that matches */
    uint32_t outer, inner; /* its neighbours in the list */
    bool is_noted;         /* this match and those outside it are among the groups found */
    int64_t amount;        /* of the stacks that are read from here */
};

struct walk {
    struct places *places;
    const struct matching *matching;
    const struct query *query;
    const struct path *path;
    const struct selection *selection;
    const struct sums *sums;
    uint32_t term;
    bool is_signed;
    ARRAY(struct level) levels;
    uint32_t *level_of_group; /* the innermost that has it */
};

static uint64_t extend_route(uint64_t route, uint32_t group)
{
    return hash_number(hash_number(route + 1) ^ group);
}

static void note_group(struct places *places, uint32_t group)
{
    places->group_count += !places->is_found[group];
    places->is_found[group] = 1;
}

/* False when memory runs out, as for all in this file that take no error. */
static bool add_to_place(struct walk *walk, uint64_t route, uint32_t group, uint32_t node,
                         int64_t amount)
{
    struct places *places = walk->places;
    uint32_t index = map_get(&places->by_route, route);
    if (index == MAP_NONE) {
        index = places->list.count;
        struct place place = {.group = group, .term = walk->term, .node = node};
        if (!array_push(&places->list, place) || !map_put(&places->by_route, route, index))
            return false;
    }
    places->list.items[index].sums[walk->term] += amount;
    return true;
}

static bool is_empty(const struct walk *walk, uint32_t node)
{
    return !walk->is_signed && sums_subtree(walk->sums, walk->selection, node) == 0;
}

static struct level *top_level(const struct walk *walk)
{
    return &walk->levels.items[walk->levels.count - 1];
}

/* Whether the top level is no ancestor of the node. */
static bool has_left_top_level(const struct walk *walk, uint32_t node)
{
    return walk->levels.count > 1 && node >= walk->selection->ends[top_level(walk)->node];
}

static bool push_level(struct walk *walk, struct level level)
{
    level.earlier = walk->level_of_group[level.group];
    walk->level_of_group[level.group] = walk->levels.count;
    return array_push(&walk->levels, level);
}

static void pop_level(struct walk *walk)
{
    const struct level *level = top_level(walk);
    walk->level_of_group[level->group] = level->earlier;
    walk->levels.count--;
}

/* ---- From the outermost frame ---- */

static void note_steps(struct walk *walk, uint32_t node, struct step_run run)
{
    if (sums_subtree(walk->sums, walk->selection, node) == 0)
        return;
    for (uint32_t step = run.first; step < run.end; step++) {
        uint32_t group = walk->selection->steps[step].group;
        if (walk->matching->of_group[group])
            note_group(walk->places, group);
    }
}

static void note_callees(struct walk *walk, uint32_t caller)
{
    const struct selection *selection = walk->selection;
    const uint8_t *frame_matches = walk->matching->of_frame[walk->term];
    uint32_t node = caller + 1;
    while (node < selection->ends[caller]) {
        if (is_empty(walk, node)) {
            node = selection->ends[node];
            continue;
        }
        if (frame_matches[selection->nodes[node].frame])
            note_steps(walk, node, selection_steps(selection, node));
        node++;
    }
}

/* Reads the steps of a node's frame. Its subtree is done if it leaves the path or has a match. */
static bool enter_inwards(struct walk *walk, uint32_t node, bool *is_done)
{
    const struct selection *selection = walk->selection;
    struct step_run run = selection_steps(selection, node);
    for (; run.first < run.end; run.end--) {
        uint32_t group = selection->steps[run.end - 1].group;
        if (walk->query->fold && walk->level_of_group[group] != NO_LEVEL)
            continue;
        const struct level *caller = top_level(walk);
        struct level level = {.node = node, .group = group, .on_path = caller->on_path};
        if (level.on_path < walk->path->groups.count) {
            *is_done = group != walk->path->groups.items[level.on_path];
            level.on_path++;
            if (*is_done)
                return true;
        } else {
            level.route = extend_route(caller->route, group);
            *is_done = walk->matching->of_group[group];
        }
        if (*is_done) {
            note_steps(walk, node, run);
            note_callees(walk, node);
            int64_t amount = sums_subtree(walk->sums, selection, node);
            return add_to_place(walk, level.route, group, node, amount);
        }
        if (!push_level(walk, level))
            return false;
    }
    return true;
}

static bool walk_inwards(struct walk *walk, struct error *err)
{
    const struct selection *selection = walk->selection;
    uint32_t node = ROOT_NODE + 1;
    for (uint64_t count = 0; node < selection->node_count; count++) {
        if (!cancel_check_step(count, err))
            return false;
        while (has_left_top_level(walk, node))
            pop_level(walk);
        bool is_done = is_empty(walk, node);
        if (!is_done && !enter_inwards(walk, node, &is_done))
            return error_memory(err);
        node = is_done ? selection->ends[node] : node + 1;
    }
    return true;
}

/* ---- From the innermost frame ---- */

static bool enter_step(struct walk *walk, uint32_t node, uint32_t group)
{
    uint32_t index = walk->levels.count;
    struct level *caller = top_level(walk);
    struct level level = {.node = node, .group = group, .outer = index - 1, .match = caller->match};
    level.route = extend_route(caller->route, group);
    if (walk->matching->of_group[group]) {
        level.match = index;
        level.route = extend_route(0, group);
    }
    caller->inner = index;
    if (!push_level(walk, level))
        return false;

    struct level *levels = walk->levels.items;
    if (walk->query->fold && levels[index].earlier != NO_LEVEL) {
        const struct level *dropped = &levels[levels[index].earlier];
        levels[dropped->inner].outer = dropped->outer;
        levels[dropped->outer].inner = dropped->inner;
    }
    return true;
}

/* Finds the place of the stacks that are read from the top level. */
static bool settle_top_level(struct walk *walk)
{
    struct level *levels = walk->levels.items;
    const struct level *top = top_level(walk);
    uint32_t at = walk->levels.count - 1;
    for (size_t i = 0; i < walk->path->groups.count; i++) {
        if (at == NO_LEVEL || levels[at].group != walk->path->groups.items[i])
            return true;
        at = levels[at].outer;
    }
    uint32_t match = levels[at].match;
    if (match == NO_LEVEL)
        return true;

    uint64_t route = levels[at].route;
    if (walk->query->fold) {
        route = 0;
        for (; at > match; at = levels[at].outer)
            route = extend_route(route, levels[at].group);
        assert(at == match);
        route = extend_route(route, levels[match].group);
    }
    for (at = match; at != NO_LEVEL && !levels[at].is_noted; at = levels[at - 1].match) {
        levels[at].is_noted = true;
        note_group(walk->places, levels[at].group);
    }
    return add_to_place(walk, route, levels[match].group, top->node, top->amount);
}

static bool leave_step(struct walk *walk)
{
    const struct level *top = top_level(walk);
    if (top->amount != 0 && top->match != NO_LEVEL && !settle_top_level(walk))
        return false;
    if (walk->query->fold && top->earlier != NO_LEVEL) {
        struct level *levels = walk->levels.items;
        const struct level *dropped = &levels[top->earlier];
        levels[dropped->inner].outer = top->earlier;
        levels[dropped->outer].inner = top->earlier;
    }
    pop_level(walk);
    return true;
}

static bool walk_outwards(struct walk *walk, struct error *err)
{
    const struct selection *selection = walk->selection;
    bool starts_anywhere = query_starts_anywhere(walk->query);
    uint32_t node = ROOT_NODE + 1;
    for (uint64_t count = 0;; count++) {
        if (!cancel_check_step(count, err))
            return false;
        if (has_left_top_level(walk, node)) {
            if (!leave_step(walk))
                return error_memory(err);
            continue;
        }
        if (node == selection->node_count)
            return true;
        if (is_empty(walk, node)) {
            node = selection->ends[node];
            continue;
        }

        struct step_run run = selection_steps(selection, node);
        for (uint32_t step = run.end; step > run.first; step--)
            if (!enter_step(walk, node, selection->steps[step - 1].group))
                return error_memory(err);
        uint32_t start = walk->levels.count - 1;
        if (starts_anywhere)
            start = walk->level_of_group[walk->path->groups.items[0]];
        walk->levels.items[start].amount += sums_own(walk->sums, node);
        node++;
    }
}

/* ---- Either ---- */

bool places_add_term(struct places *places, const struct matching *matching, size_t term,
                     const struct sums *sums, struct error *err)
{
    const struct plan *plan = matching->plan;
    if (!matching->has_any)
        return true;
    size_t group_count = plan->table->groups.count;
    if (!places->is_found)
        places->is_found = array_new(group_count, 1);
    struct walk walk = {
        .places = places,
        .matching = matching,
        .query = &plan->query,
        .path = &plan->path,
        .selection = plan->terms[term].selection,
        .sums = sums,
        .term = term,
        .is_signed = plan->terms[term].is_signed,
        .level_of_group = array_new(group_count, sizeof *walk.level_of_group),
    };
    struct level root = {.node = ROOT_NODE, .group = NO_GROUP};
    bool ok;
    if (!places->is_found || !walk.level_of_group || !array_push(&walk.levels, root))
        ok = error_memory(err);
    else if (plan->query.inverted)
        ok = walk_inwards(&walk, err);
    else
        ok = walk_outwards(&walk, err);
    free(walk.level_of_group);
    array_free(&walk.levels);
    return ok;
}

void places_free(struct places *places)
{
    array_free(&places->list);
    map_free(&places->by_route);
    free(places->is_found);
}
