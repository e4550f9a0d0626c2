/* Collects symbols, puts them in order, and searches them. */
#include "symbols/image.h"

#include <string.h>

#include "lang/ocaml.h"

/* How far a symbol of unknown size reaches when no other follows it. */
#define LAST_SYMBOL_REACH 0x10000

/* ARM's "$a", "$t" and "$d", and the "$x" of others, mark what kind of bytes follow. */
static bool is_mapping_symbol(const char *name)
{
    return name[0] == '$' && name[1] && strchr("atdx", name[1]) && (!name[2] || name[2] == '.');
}

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

bool image_add_symbol(struct image *image, const char *name, enum symbol_kind kind, uint64_t start,
                      uint64_t size, struct error *err)
{
    if (is_mapping_symbol(name)) {
        image->has_thumb |= name[1] == 't';
        struct code_mark mark = {start, image->code_marks.count, name[1] == 'd'};
        if (!array_push(&image->code_marks, mark))
            return error_memory(err);
        return true;
    }
    if (!size && ocaml_is_code_marker(name))
        kind = SYMBOL_BOUNDARY;
    struct symbol symbol = {start, add_saturating(start, size), 0, kind, size != 0};
    if (kind != SYMBOL_BOUNDARY && !(symbol.name = names_add_text(&image->names, name, err)))
        return false;
    if (!array_push(&image->symbols, symbol))
        return error_memory(err);
    return true;
}

/* Symbols and both kinds of mark begin with their address. */
static int compare_addresses(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static int compare_code_marks(const void *left, const void *right)
{
    const struct code_mark *a = left, *b = right;
    if (a->address != b->address)
        return compare_addresses(left, right);
    return (a->order > b->order) - (a->order < b->order);
}

static int compare_line_marks(const void *left, const void *right)
{
    const struct line_mark *a = left, *b = right;
    if (a->address != b->address)
        return compare_addresses(left, right);
    return (a->order > b->order) - (a->order < b->order);
}

static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->start != b->start)
        return compare_addresses(left, right);
    if (a->sized != b->sized)
        return a->sized ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->name != b->name)
        return a->name < b->name ? -1 : 1;
    return (a->end < b->end) - (a->end > b->end); /* the longer first */
}

static void clear_thumb_bits(struct image *image)
{
    for (size_t i = 0; i < image->symbols.count; i++) {
        struct symbol *symbol = &image->symbols.items[i];
        uint64_t bit = symbol->start & 1;
        symbol->start -= bit;
        symbol->end -= bit;
    }
}

/* Leaves one symbol for each address, none for a label inside a function, and an end for all. */
static void reduce_symbols(struct image *image)
{
    struct symbol *symbols = image->symbols.items;
    size_t kept = 0;
    for (size_t i = 0; i < image->symbols.count; i++) {
        struct symbol symbol = symbols[i];
        struct symbol *last = kept ? &symbols[kept - 1] : NULL;
        if (last && symbol.start < last->end) {
            if (symbol.start == last->start || (last->sized && !symbol.sized))
                continue;
            last->end = symbol.start;
        }
        if (!symbol.sized)
            symbol.end = add_saturating(symbol.start, LAST_SYMBOL_REACH);
        if (symbol.kind != SYMBOL_BOUNDARY)
            symbols[kept++] = symbol;
    }
    image->symbols.count = kept;
}

static void sort(void *items, size_t count, size_t size, int compare(const void *, const void *))
{
    if (count)
        qsort(items, count, size, compare);
}

void image_finish(struct image *image)
{
    if (image->has_thumb)
        clear_thumb_bits(image);
    sort(image->symbols.items, image->symbols.count, sizeof(struct symbol), compare_symbols);
    sort(image->code_marks.items, image->code_marks.count, sizeof(struct code_mark),
         compare_code_marks);
    sort(image->line_marks.items, image->line_marks.count, sizeof(struct line_mark),
         compare_line_marks);
    reduce_symbols(image);
}

void image_free(struct image *image)
{
    names_free(&image->names);
    array_free(&image->symbols);
    array_free(&image->code_marks);
    array_free(&image->line_marks);
}

/* The last of these sorted items whose leading address is at most `address`, or NULL. */
static const void *search(const void *items, size_t count, size_t size, uint64_t address)
{
    const char *bytes = items;
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_addresses(bytes + middle * size, &address) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? bytes + (low - 1) * size : NULL;
}

const struct symbol *image_symbol_before(const struct image *image, uint64_t address)
{
    return search(image->symbols.items, image->symbols.count, sizeof(struct symbol), address);
}

const struct symbol *image_symbol_at(const struct image *image, uint64_t address)
{
    const struct symbol *symbol = image_symbol_before(image, address);
    return symbol && address < symbol->end ? symbol : NULL;
}

const struct code_mark *image_code_mark(const struct image *image, uint64_t address)
{
    return search(image->code_marks.items, image->code_marks.count, sizeof(struct code_mark),
                  address);
}

const struct line_mark *image_line_mark(const struct image *image, uint64_t address)
{
    return search(image->line_marks.items, image->line_marks.count, sizeof(struct line_mark),
                  address);
}
