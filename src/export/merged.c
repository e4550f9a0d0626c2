/* Stacks as rows of labels. The engine visits stacks in preorder, so each shares its outer part
 * with the one before, and only the rest is looked up. */
#include "export/merged.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "export/export.h"

bool merged_init(struct merged *merged, enum grouping by, char separator, struct error *err)
{
    *merged = (struct merged){.by = by, .separator = separator};
    return tree_init(&merged->tree, err);
}

void merged_free(struct merged *merged)
{
    tree_free(&merged->tree);
    names_free(&merged->labels);
    map_free(&merged->label_by_source);
    array_free(&merged->latest);
    array_free(&merged->path);
    array_free(&merged->path_nodes);
    buffer_free(&merged->text);
}

uint64_t merged_frame_address(const struct frame *frame)
{
    return frame->flags & FRAME_ENTRY ? frame->entry : frame->address;
}

void merged_frame_label(const struct profile *profile, const struct frame *frame,
                        struct buffer *out)
{
    const char *name = profile_name(profile, frame->name ? frame->name : frame->symbol);
    if (name)
        text_append_printable(out, name);
    else
        buffer_printf(out, "0x%08" PRIx64, merged_frame_address(frame));
}

bool merged_goes_by_address(enum grouping by, const struct stack_entry *entry)
{
    return (by == BY_FUNCTION || by == BY_SYMBOL) && entry->group->key[0] == KEY_UNKNOWN[0] &&
           !entry->group->key[1] && (entry->frame->flags & FRAME_ADDRESS);
}

static const void *label_source(const struct merged *merged, const struct stack_entry *entry)
{
    return merged_goes_by_address(merged->by, entry) ? (const void *)entry->frame : entry->group;
}

static name_id add_label(struct merged *merged, const struct profile *profile,
                         const struct stack_entry *entry, struct error *err)
{
    struct buffer *text = &merged->text;
    buffer_clear(text);
    if (merged_goes_by_address(merged->by, entry))
        merged_frame_label(profile, entry->frame, text);
    else
        text_append_printable(text, entry->group->name);
    if (!text->size)
        buffer_puts(text, KEY_UNKNOWN);
    if (text->failed)
        return error_memory(err);

    for (size_t i = 0; i < text->size; i++)
        if (text->data[i] == merged->separator)
            text->data[i] = ':';
    /* Escapes can take a name past the limit. Cut it between characters. */
    size_t size = text->size < NAME_LIMIT ? text->size : NAME_LIMIT;
    while ((text->data[size] & 0xc0) == 0x80)
        size--;
    return names_add(&merged->labels, text->data, size, err);
}

static name_id find_label(struct merged *merged, const struct profile *profile,
                          const struct stack_entry *entry, struct error *err)
{
    uintptr_t source = (uintptr_t)label_source(merged, entry);
    name_id label = map_get(&merged->label_by_source, source);
    if (label != MAP_NONE)
        return label;
    label = add_label(merged, profile, entry, err);
    if (label && !map_put(&merged->label_by_source, source, label))
        return error_memory(err);
    return label;
}

/* Most nodes have one child, which was added right after them. Only the other children are in the
 * tree's hash table, which would otherwise take most of the time and the memory. */
static uint32_t labelled_child(struct merged *merged, uint32_t parent, name_id label,
                               struct error *err)
{
    if (!label)
        return NO_NODE;
    struct tree *tree = &merged->tree;
    uint32_t next = parent + 1;
    if (next == tree->nodes.count)
        return tree_append(tree, parent, label, err);
    if (tree->nodes.items[next].parent == parent && tree->nodes.items[next].frame == label)
        return next;
    return tree_child(tree, parent, label, err);
}

uint32_t merged_add(struct merged *merged, const struct stack *stack, struct error *err)
{
    if (!stack->depth)
        return labelled_child(merged, ROOT_NODE,
                              names_add_text(&merged->labels, NO_STACK_LABEL, err), err);

    assert(stack->shared <= merged->latest.count);
    uint32_t node = stack->shared ? merged->latest.items[stack->shared - 1].node : ROOT_NODE;
    for (size_t i = stack->shared; i < stack->depth; i++) {
        const struct stack_entry *entry = &stack->entries[stack->depth - 1 - i];
        const void *source = label_source(merged, entry);
        if (i < merged->latest.count && merged->latest.items[i].source == source) {
            node = merged->latest.items[i].node;
            continue;
        }
        merged->latest.count = i;
        node = labelled_child(merged, node, find_label(merged, stack->profile, entry, err), err);
        if (node == NO_NODE)
            break;
        if (!array_push(&merged->latest, (struct merged_step){source, node})) {
            (void)error_memory(err);
            return NO_NODE;
        }
    }
    return node;
}

bool merged_path(struct merged *merged, uint32_t node, struct error *err)
{
    /* Climb to where the path before is met. Along any path, the numbers of the nodes rise. */
    const struct node *nodes = merged->tree.nodes.items;
    size_t shared = merged->path.count;
    size_t added = 0;
    for (uint32_t above = node;; above = nodes[above].parent) {
        while (shared > 0 && merged->path_nodes.items[shared - 1] > above)
            shared--;
        if (above == (shared > 0 ? merged->path_nodes.items[shared - 1] : ROOT_NODE))
            break;
        added++;
    }

    merged->path_shared = merged->path.count = merged->path_nodes.count = shared;
    if (!array_reserve(&merged->path, added) || !array_reserve(&merged->path_nodes, added))
        return error_memory(err);
    merged->path.count = merged->path_nodes.count = shared + added;
    for (size_t i = shared + added; i > shared; i--) {
        merged->path.items[i - 1] = nodes[node].frame;
        merged->path_nodes.items[i - 1] = node;
        node = nodes[node].parent;
    }
    return true;
}
