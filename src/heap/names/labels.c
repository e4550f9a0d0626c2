#include "heap/names/labels.h"

#include <assert.h>
#include <inttypes.h>

#include "base/text.h"
#include "heap/names/functions.h"
#include "lang/ocaml.h"

#define BYTES_THAT_MATTER 16000
#define MODULE_DEPTH_LIMIT 16

/* A block can be stored under several names. It goes by the best, and of those by the first. */
enum quality {
    QUALITY_NUMBER, /* only its unit and the number of its field are known */
    QUALITY_MODULE, /* and its submodule and line */
    QUALITY_NAME,
};

struct named_node {
    enum quality quality;
    struct definition definition;
    const struct root *root; /* NULL for a member of a module that is no root itself */
    uint32_t unit;
};

/* ---- Top-level values ---- */

static struct named_node *named_at(const struct labeller *labeller, uint32_t node)
{
    uint32_t index = map_get(&labeller->by_node, node);
    return index == MAP_NONE ? NULL : &labeller->named.items[index];
}

static bool add_named(struct labeller *labeller, uint32_t node, struct named_node named)
{
    return map_put(&labeller->by_node, node, labeller->named.count) &&
           array_push(&labeller->named, named);
}

static uint64_t value_of(const struct dump *dump, const definition_list *list, uint32_t index)
{
    uint32_t fields[MODULE_DEPTH_LIMIT];
    size_t depth = 0;
    for (; list->items[index].module != NO_DEFINITION; index = list->items[index].module) {
        if (depth == MODULE_DEPTH_LIMIT)
            return VALUE_NIL;
        fields[depth++] = list->items[index].field;
    }
    uint64_t value = dump_word(dump, list->items[index].address);
    while (depth > 0 && !is_integer(value))
        value = dump_field(dump, value, fields[--depth]);
    return value;
}

/* Within a unit, a better source comes later in the list, and may give the same name a better line.
 */
static bool take_definitions(struct labeller *labeller, uint32_t unit, const definition_list *list)
{
    for (uint32_t i = 0; i < list->count; i++) {
        const struct definition *definition = &list->items[i];
        uint32_t node =
            graph_node_of(labeller->graph, value_of(labeller->graph->heap->dump, list, i));
        if (!node)
            continue;
        enum quality quality = definition->names_only_module ? QUALITY_MODULE : QUALITY_NAME;
        struct named_node *known = named_at(labeller, node);
        if (!known) {
            if (quality == QUALITY_NAME &&
                !add_named(labeller, node, (struct named_node){quality, *definition, NULL, unit}))
                return false;
            continue;
        }
        bool is_same = known->unit == unit && known->definition.name == definition->name;
        bool is_its_own = known->root && known->root->origin == definition->address;
        if (quality == QUALITY_MODULE && !is_its_own)
            continue;
        if (quality > known->quality || (is_same && definition->file)) {
            known->quality = quality;
            known->definition = *definition;
            known->unit = unit;
        }
    }
    return true;
}

/* Gives each unit 1 more than the bytes that its values hold, or 0 if they hold none. */
static bool weigh_units(struct labeller *labeller, const path_step_list *steps,
                        const int64_t *totals, int64_t *weights)
{
    const root_list *roots = labeller->roots;
    for (size_t i = 0; i < roots->count && roots->items[i].kind == ROOT_TOP_LEVEL; i++) {
        const struct root *root = &roots->items[i];
        uint32_t node = graph_node_of(labeller->graph, root->value);
        if (!node)
            continue;
        weights[root->unit] = 1;
        struct named_node named = {QUALITY_NUMBER, .root = root, .unit = root->unit};
        if (!named_at(labeller, node) && !add_named(labeller, node, named))
            return false;
    }
    for (size_t i = 1; i < steps->count; i++) {
        uint32_t owner = steps->items[i].kind == STEP_OWNER ? steps->items[i].detail : NO_OWNER;
        for (; owner != NO_OWNER; owner = labeller->owners->list.items[owner].rest) {
            const struct named_node *named =
                named_at(labeller, labeller->owners->list.items[owner].node);
            if (named && weights[named->unit] < BYTES_THAT_MATTER)
                weights[named->unit] += totals[i];
        }
    }
    return true;
}

bool labeller_prepare(struct labeller *labeller, const path_step_list *steps, const int64_t *totals,
                      struct error *err)
{
    const struct ocaml_heap *heap = labeller->graph->heap;
    int64_t *weights = array_new(heap->program->units.count, sizeof *weights);
    bool ok = (weights && weigh_units(labeller, steps, totals, weights)) || error_memory(err);
    for (uint32_t unit = 0; ok && unit < heap->program->units.count; unit++) {
        if (weights[unit] == 0)
            continue;
        bool matters = weights[unit] >= BYTES_THAT_MATTER;
        const definition_list *list =
            glossary_look_up(labeller->glossary, heap, unit, matters, err);
        ok = list && (take_definitions(labeller, unit, list) || error_memory(err));
    }
    free(weights);
    return ok;
}

/* With flambda a value has no field in its module, but a symbol of its own. */
static void append_unnamed(const struct labeller *labeller, const struct named_node *named,
                           struct buffer *out)
{
    const struct ocaml_heap *heap = labeller->graph->heap;
    const struct unit *unit = &heap->program->units.items[named->root->unit];
    if (named->quality == QUALITY_MODULE)
        buffer_puts(out, names_text(&labeller->glossary->names, named->definition.name));
    else
        ocaml_name_from_path(out, unit->name);

    uint64_t index = (named->root->origin - unit->block) / WORD;
    if (index < header_size(dump_word(heap->dump, unit->block - WORD))) {
        buffer_printf(out, ", field %" PRIu64, index);
        return;
    }
    const struct binary_symbol *symbol =
        binary_symbol_before(&unit->file->binary, named->root->origin - unit->file->bias);
    const char *own = symbol ? strstr(symbol->name, unit->name) : NULL;
    own = own ? own + strlen(unit->name) : "";
    buffer_printf(out, ", symbol %s", own + strspn(own, "_."));
}

/* ---- Steps ---- */

struct label_parts {
    struct buffer name;
    const char *file;
    int32_t line;
    struct source_place place; /* which `file` may point into */
};

static void name_value(const struct labeller *labeller, const struct named_node *named,
                       struct label_parts *label)
{
    const struct names *names = &labeller->glossary->names;
    if (named->quality == QUALITY_NAME)
        buffer_puts(&label->name, names_text(names, named->definition.name));
    else
        append_unnamed(labeller, named, &label->name);
    label->file = names_text(names, named->definition.file);
    label->line = named->definition.line;
}

static void name_function(const struct labeller *labeller, uint64_t code, const char *prefix,
                          const char *otherwise, struct label_parts *label)
{
    struct buffer function = {0};
    functions_name(&function, &label->place, labeller->graph->heap, code);
    if (function.size > 0)
        buffer_printf(&label->name, "%s%s", prefix, function.data);
    else
        buffer_puts(&label->name, otherwise);
    label->name.failed |= function.failed;
    buffer_free(&function);
    label->line = label->place.line;
    label->file = label->line ? label->place.file : NULL;
}

static int by_node(const void *key, const void *item)
{
    uint32_t node = *(const uint32_t *)key;
    uint32_t other = ((const struct extra_node *)item)->node;
    return (node > other) - (node < other);
}

static void name_root(const struct labeller *labeller, uint32_t node, struct label_parts *label)
{
    const struct graph *graph = labeller->graph;
    if (graph->places[node]) {
        const struct named_node *named = named_at(labeller, node);
        assert(named && named->root);
        name_value(labeller, named, label);
        return;
    }
    const struct extra_node *extra =
        bsearch(&node, graph->extras.items, graph->extras.count, sizeof *extra, by_node);
    assert(extra && extra->root != NO_ROOT);
    const struct root *root = &labeller->roots->items[extra->root];
    if (root->kind == ROOT_OF_C)
        buffer_puts(&label->name, "global roots of C code");
    else if (root->kind == ROOT_FINALISER)
        buffer_puts(&label->name, "finalisers");
    else if (root->kind == ROOT_OF_SAMPLER)
        buffer_puts(&label->name, "Gc.Memprof");
    else
        name_function(labeller, root->origin, "stack of ", "threads", label);
}

static void name_sharers(const struct labeller *labeller, const struct owner *set,
                         struct label_parts *label)
{
    /* The set starts with the root that was linked first, which is left out if there are too many.
     */
    struct label_parts roots[MOST_SHARERS] = {0};
    size_t count = 0;
    bool has_more = set->count > MOST_SHARERS;
    for (uint32_t at = has_more ? set->rest : (uint32_t)(set - labeller->owners->list.items);
         at != NO_OWNER; at = labeller->owners->list.items[at].rest) {
        buffer_clear(&roots[count].name);
        name_root(labeller, labeller->owners->list.items[at].node, &roots[count]);
        label->name.failed |= roots[count].name.failed;
        bool is_new = true;
        for (size_t i = 0; i < count; i++)
            is_new &= strcmp(buffer_text(&roots[i].name), buffer_text(&roots[count].name)) != 0;
        count += is_new;
    }

    if (count == 1 && !has_more) { /* flambda has made several roots of one definition */
        name_root(labeller, set->node, label);
    } else {
        buffer_puts(&label->name, "shared by ");
        for (size_t i = 0; i < count; i++) {
            const char *joint = i + 1 == count && !has_more ? " and " : ", ";
            buffer_printf(&label->name, "%s%s", i ? joint : "", buffer_text(&roots[i].name));
        }
        buffer_puts(&label->name, has_more ? " and others" : "");
    }
    for (size_t i = 0; i < MOST_SHARERS; i++)
        buffer_free(&roots[i].name);
}

/* Its identifier is taken from the program's file, so it is no text from the heap. */
static void name_custom_block(const struct ocaml_heap *heap, uint64_t operations,
                              struct buffer *out)
{
    static const struct {
        const char *identifier, *name;
    } known[] = {
        {"_bigarr02", "Bigarray"}, {"_bigarray", "Bigarray"},
        {"_chan", "channel"},      {"_i", "Int32"},
        {"_j", "Int64"},           {"_n", "Nativeint"},
        {"_mutex", "Mutex"},       {"_condition", "Condition"},
    };
    char identifier[80] = "";
    program_read(heap->program, dump_word(heap->dump, operations), identifier,
                 sizeof identifier - 1);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(identifier, known[i].identifier) == 0) {
            buffer_puts(out, known[i].name);
            return;
        }
    }
    buffer_printf(out, identifier[0] ? "custom block \"%s\"" : "custom block%s", identifier);
}

static void name_shape(const struct labeller *labeller, const struct path_step *step,
                       struct label_parts *label)
{
    static const char *const words[] = {
        [SHAPE_ARRAY] = "array",
        [SHAPE_LIST] = "list",
        [SHAPE_HASHTBL] = "Hashtbl",
        [SHAPE_MAP] = "Map",
        [SHAPE_SET] = "Set",
        [SHAPE_QUEUE] = "Queue",
        [SHAPE_BUFFER] = "Buffer",
        [SHAPE_WAITERS] = "Lwt waiters",
        [SHAPE_FIBER] = "suspended fiber",
        [SHAPE_LAZY] = "lazy value",
        [SHAPE_OBJECT] = "object",
        [SHAPE_ABSTRACT] = "weak or abstract block",
        [SHAPE_BYTES] = "bytes",
        [SHAPE_FLOAT] = "float",
        [SHAPE_FLOAT_ARRAY] = "float array",
        [SHAPE_OUTSIDE_DATA] = OUTSIDE_DATA_NAME,
    };
    assert(step->shape != SHAPE_SMALL);
    if (step->shape == SHAPE_PLAIN)
        buffer_printf(&label->name, "block of %" PRIu64 " fields", step->detail);
    else if (step->shape == SHAPE_LINKED)
        buffer_printf(&label->name, "linked blocks of %" PRIu64 " fields", step->detail);
    else if (step->shape == SHAPE_CLOSURE)
        name_function(labeller, step->detail, "closure of ", "closure", label);
    else if (step->shape == SHAPE_CUSTOM)
        name_custom_block(labeller->graph->heap, step->detail, &label->name);
    else
        buffer_puts(&label->name, words[step->shape]);
}

static void name_field(const struct labeller *labeller, const struct path_step *step,
                       struct label_parts *label)
{
    const struct named_node *named = named_at(labeller, step->node);
    if (step->detail == UINT32_MAX)
        buffer_puts(&label->name, "shared by its fields");
    else if (named)
        name_value(labeller, named, label);
    else
        buffer_printf(&label->name, "field %" PRIu64, step->detail);
}

bool labeller_name(struct labeller *labeller, const struct path_step *step, struct holder *holder,
                   struct error *err)
{
    struct label_parts label = {0};
    const struct owner *owner =
        step->kind == STEP_OWNER ? &labeller->owners->list.items[step->detail] : NULL;
    if (owner && owner->count == 1)
        name_root(labeller, owner->node, &label);
    else if (owner)
        name_sharers(labeller, owner, &label);
    else if (step->kind == STEP_FIELD)
        name_field(labeller, step, &label);
    else
        name_shape(labeller, step, &label);

    bool ok = !label.name.failed || error_memory(err);
    size_t size = label.name.size < NAME_LIMIT ? label.name.size : NAME_LIMIT;
    holder->name = ok ? names_add(labeller->names, buffer_text(&label.name), size, err) : 0;
    holder->file = label.file ? names_add_text(labeller->names, label.file, err) : 0;
    holder->line = label.file ? label.line : 0;
    buffer_free(&label.name);
    return holder->name && (holder->file || !label.file);
}

void labeller_free(struct labeller *labeller)
{
    array_free(&labeller->named);
    map_free(&labeller->by_node);
}
