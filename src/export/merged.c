/* Stacks as rows of labels. The engine visits stacks in preorder, so each shares its outer part
 * with the one before, and only the rest is looked up. */
#include "export/merged.h"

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
    buffer_free(&merged->text);
}

void merged_frame_label(const struct profile *profile, const struct frame *frame,
                        struct buffer *out)
{
    const char *name = profile_name(profile, frame->name ? frame->name : frame->symbol);
    if (name)
        text_append_printable(out, name);
    else
        buffer_printf(out, "0x%08" PRIx64,
                      frame->flags & FRAME_ENTRY ? frame->entry : frame->address);
}

/* A table has one row for all nameless functions, but in a stack they must stay apart. */
static bool goes_by_address(const struct merged *merged, const struct stack_entry *entry)
{
    return (merged->by == BY_FUNCTION || merged->by == BY_SYMBOL) &&
           entry->group->key[0] == KEY_UNKNOWN[0] && !entry->group->key[1] &&
           (entry->frame->flags & FRAME_ADDRESS);
}

static const void *label_source(const struct merged *merged, const struct stack_entry *entry)
{
    return goes_by_address(merged, entry) ? (const void *)entry->frame : entry->group;
}

static name_id add_label(struct merged *merged, const struct profile *profile,
                         const struct stack_entry *entry, struct error *err)
{
    struct buffer *text = &merged->text;
    buffer_clear(text);
    if (goes_by_address(merged, entry))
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

static uint32_t labelled_child(struct merged *merged, uint32_t parent, name_id label,
                               struct error *err)
{
    return label ? tree_child(&merged->tree, parent, label, err) : NO_NODE;
}

uint32_t merged_add(struct merged *merged, const struct stack *stack, struct error *err)
{
    if (!stack->depth)
        return labelled_child(merged, ROOT_NODE,
                              names_add_text(&merged->labels, NO_STACK_LABEL, err), err);

    uint32_t node = ROOT_NODE;
    for (size_t i = 0; i < stack->depth; i++) {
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
    const struct node *nodes = merged->tree.nodes.items;
    merged->path.count = 0;
    for (; node != ROOT_NODE; node = nodes[node].parent)
        if (!array_push(&merged->path, nodes[node].frame))
            return error_memory(err);

    name_id *labels = merged->path.items;
    for (size_t low = 0, high = merged->path.count; low + 1 < high; low++, high--) {
        name_id inner = labels[low];
        labels[low] = labels[high - 1];
        labels[high - 1] = inner;
    }
    return true;
}
