#include "heap/graph/paths.h"

#include <assert.h>

#define DEPTH_LIMIT 12
#define FIELD_DEPTH_LIMIT 3
#define STEP_LIMIT (1 << 20)
#define LOOK_AHEAD 24 /* nodes, whose blocks are fetched early */
#define PART_BITS 2
#define RECENT_STEPS 256

/* A node's step, and its part in that step's structure. It takes the place of its dominator. */
struct standing {
    uint32_t step;
    enum part part;
};

/* The step that a shape led to. Most nodes ask what one just before them did. */
struct recent_step {
    uint64_t detail;
    uint32_t parent, step;
    enum shape_kind shape;
};

struct folder {
    struct graph *graph;
    struct shaper shaper;
    path_step_list *steps;
    struct recent_step recent[RECENT_STEPS];
    struct map labels;   /* from a kind, a shape and a detail to a number */
    struct map children; /* from a step and such a number; the step itself if there is no room */
};

static struct standing standing_of(const struct graph *graph, uint32_t node)
{
    uint32_t packed = graph->parents[node];
    return (struct standing){packed >> PART_BITS, packed % (1 << PART_BITS)};
}

uint32_t paths_step_of(const struct graph *graph, uint32_t node)
{
    return standing_of(graph, node).step;
}

/* ---- Steps ---- */

/* A table of tables is worth seeing, but anything deeper is recursion. Gives 0 for no step. */
static uint32_t find_earlier(const path_step_list *steps, const struct path_step *wanted)
{
    bool may_nest = wanted->shape >= SHAPE_ARRAY && wanted->shape <= SHAPE_QUEUE;
    uint32_t nearest = 0;
    for (uint32_t at = wanted->parent; at && wanted->kind == STEP_SHAPE;
         at = steps->items[at].parent) {
        const struct path_step *step = &steps->items[at];
        if (step->kind != STEP_SHAPE || step->shape != wanted->shape)
            continue;
        if (step->detail != wanted->detail && step->shape != SHAPE_PLAIN)
            continue;
        if (nearest)
            return nearest;
        if (!may_nest && step->detail == wanted->detail)
            return at;
        nearest = at;
    }
    return 0;
}

/* MAP_NONE when memory runs out. */
static uint32_t find_step(struct folder *folder, struct path_step wanted)
{
    uint64_t label_key = wanted.detail << 8 | (uint64_t)wanted.shape << 2 | wanted.kind;
    uint32_t label = map_get(&folder->labels, label_key);
    if (label == MAP_NONE) {
        label = folder->labels.count;
        if (!map_put(&folder->labels, label_key, label))
            return MAP_NONE;
    }
    uint64_t key = (uint64_t)wanted.parent << 32 | label;
    uint32_t step = map_get(&folder->children, key);
    if (step != MAP_NONE)
        return step;

    path_step_list *steps = folder->steps;
    wanted.depth = steps->items[wanted.parent].depth + 1;
    step = find_earlier(steps, &wanted);
    bool has_room = wanted.depth <= DEPTH_LIMIT && steps->count < STEP_LIMIT;
    if (!step && (has_room || wanted.kind == STEP_OWNER)) {
        step = steps->count;
        if (!array_push(steps, wanted))
            return MAP_NONE;
    }
    if (!step)
        step = wanted.parent;
    return map_put(&folder->children, key, step) ? step : MAP_NONE;
}

/* ---- One node ---- */

/* The node starts something new under a step. */
static bool enter(struct folder *folder, uint32_t node, struct shape shape, enum part part,
                  struct standing *standing)
{
    const struct path_step *above = &folder->steps->items[standing->step];
    bool is_plain = shape.kind <= SHAPE_LINKED;
    standing->part = PART_NONE;
    if (above->is_single && shape.kind <= SHAPE_PLAIN) {
        standing->part = graph_block(folder->graph, node).size > 1 ? PART_HEAD : PART_NONE;
        return true;
    }
    if (shape.kind == SHAPE_SMALL)
        return true;
    if (is_plain && above->kind == STEP_SHAPE && above->shape <= SHAPE_LINKED) {
        bool is_twin = above->shape == SHAPE_LINKED && above->detail == shape.detail;
        folder->steps->items[standing->step].elements += is_twin;
        return true;
    }

    struct recent_step *recent =
        &folder->recent[(standing->step * 31 + shape.kind + shape.detail) % RECENT_STEPS];
    if (recent->parent != standing->step || recent->shape != shape.kind ||
        recent->detail != shape.detail) {
        struct path_step wanted = {standing->step, STEP_SHAPE, shape.kind, shape.detail,
                                   .node = node};
        *recent = (struct recent_step){shape.detail, standing->step, find_step(folder, wanted),
                                       shape.kind};
    }
    standing->step = recent->step;
    if (standing->step == MAP_NONE)
        return false;
    struct path_step *step = &folder->steps->items[standing->step];
    if (step->kind == STEP_SHAPE && step->shape == shape.kind && step->detail == shape.detail) {
        step->elements += shape.elements;
        standing->part = part;
    }
    return true;
}

/* Below a single record, each field gets a step. What several of them share gets none. */
static bool enter_field(struct folder *folder, uint32_t dominator, uint32_t node,
                        struct standing *standing)
{
    struct block_view record = graph_block(folder->graph, dominator);
    size_t index = 0;
    while (index < record.size && graph_node_of(folder->graph, record.fields[index]) != node)
        index++;
    struct path_step wanted = {standing->step, STEP_FIELD, .detail = index, .node = node};
    if (index == record.size)
        wanted.detail = UINT32_MAX;
    else
        wanted.is_single = folder->steps->items[standing->step].depth < FIELD_DEPTH_LIMIT;
    standing->step = find_step(folder, wanted);
    return standing->step != MAP_NONE;
}

static bool place_block(struct folder *folder, uint32_t node, struct standing *standing)
{
    struct graph *graph = folder->graph;
    uint32_t dominator = graph->parents[node];
    struct path_step *above = &folder->steps->items[standing->step];
    if (standing->part != PART_NONE && above->kind == STEP_SHAPE) {
        standing->part =
            shape_continue(graph, above->shape, dominator, standing->part, node, &above->elements);
        if (standing->part != PART_NONE)
            return true;
    } else if (standing->part != PART_NONE && !enter_field(folder, dominator, node, standing)) {
        return false;
    }
    enum part part;
    struct shape shape = shape_of(&folder->shaper, node, &part);
    return enter(folder, node, shape, part, standing);
}

static bool place_extra(struct folder *folder, const struct extra_node *extra,
                        struct standing *standing)
{
    standing->part = PART_NONE;
    if (extra->root != NO_ROOT)
        return true;
    struct shape shape = {SHAPE_OUTSIDE_DATA, 0, 1};
    return enter(folder, extra->node, shape, PART_NONE, standing);
}

static bool place_all(struct folder *folder, const struct owners *owners)
{
    struct graph *graph = folder->graph;
    const struct extra_node *extra = graph->extras.items;
    const uint32_t *owner = owners->of_child.items;
    for (uint32_t node = 1; node < graph->count; node++) {
        if (graph->count - node > LOOK_AHEAD) {
            __builtin_prefetch(graph->words + graph->places[node + LOOK_AHEAD] - 1);
            __builtin_prefetch(graph->words + graph->places[node + LOOK_AHEAD] + 2);
        }
        struct standing standing = standing_of(graph, graph->parents[node]);
        if (graph->parents[node] == 0) {
            assert(*owner != NO_OWNER);
            struct path_step wanted = {0, STEP_OWNER, .detail = *owner++, .node = node};
            wanted.is_single =
                graph->places[node] && owners->list.items[wanted.detail].node == node;
            standing.step = find_step(folder, wanted);
            if (standing.step == MAP_NONE)
                return false;
        }

        int64_t bytes;
        if (graph->places[node]) {
            if (!place_block(folder, node, &standing))
                return false;
            bytes = (int64_t)(WORD * (graph_block(graph, node).size + 1));
            folder->steps->items[standing.step].blocks++;
        } else {
            assert(extra->node == node);
            if (!place_extra(folder, extra, &standing))
                return false;
            bytes = extra++->bytes;
        }
        folder->steps->items[standing.step].bytes += bytes;
        graph->parents[node] = standing.step << PART_BITS | standing.part;
    }
    return true;
}

bool paths_fold(path_step_list *steps, struct graph *graph, const struct owners *owners,
                struct error *err)
{
    struct folder folder = {.graph = graph, .steps = steps};
    shaper_init(&folder.shaper, graph);
    bool ok = array_push(steps, (struct path_step){0}) && place_all(&folder, owners);
    map_free(&folder.labels);
    map_free(&folder.children);
    return ok || error_memory(err);
}
