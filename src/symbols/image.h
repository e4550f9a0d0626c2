/* An image is what one executable or symbol list says about a program's code. Its addresses are
 * those of the file, which may differ from the running program's by a load address. */
#ifndef SYMBOLS_IMAGE_H
#define SYMBOLS_IMAGE_H

#include "base/names.h"

/* Of several symbols at one address, the one that is first here names it. */
enum symbol_kind {
    SYMBOL_FUNCTION,
    SYMBOL_WEAK_FUNCTION, /* glibc's "regcomp", beside the local "__GI___regcomp" */
    SYMBOL_LOCAL_FUNCTION,
    SYMBOL_LABEL,    /* in code, but not known to start a function */
    SYMBOL_BOUNDARY, /* names no code, and ends a symbol of unknown size */
};

struct symbol {
    uint64_t start, end;
    name_id name;
    enum symbol_kind kind;
    bool sized; /* the file gave `end`; otherwise it is where the next symbol starts */
};

/* From this address on, an ARM program has instructions, or constants. */
struct code_mark {
    uint64_t address;
    uint32_t order; /* in the file: of two marks at one address, the later holds */
    bool is_data;
};

/* From this address on, the code comes from this line. */
struct line_mark {
    uint64_t address;
    uint32_t order; /* as for a code mark */
    name_id file;
    int32_t line;
};

enum image_linkage {
    LINKED_UNKNOWN, /* a list that does not say */
    LINKED_FIXED,
    LINKED_MOVABLE, /* position-independent */
};

/* A zeroed image is empty. */
struct image {
    enum image_linkage linkage;
    /* Bit 0 of a symbol tells the instruction set, and is not part of its address. */
    bool has_thumb;
    struct names names;
    ARRAY(struct symbol) symbols; /* once finished: only those that name code, by address */
    ARRAY(struct code_mark) code_marks;
    ARRAY(struct line_mark) line_marks;
    struct executable *executable; /* NULL for a list */
};

/* For the two readers. A size of 0 is unknown. */
bool image_add_symbol(struct image *image, const char *name, enum symbol_kind kind, uint64_t start,
                      uint64_t size, struct error *err);

/* Puts what was added in order, for the searches below. */
void image_finish(struct image *image);

/* Frees all but the executable, which image_close() sees to. */
void image_free(struct image *image);

/* The last symbol that starts at or before the address, or NULL. */
const struct symbol *image_symbol_before(const struct image *image, uint64_t address);

/* The same, but only if it reaches the address. */
const struct symbol *image_symbol_at(const struct image *image, uint64_t address);

/* The last mark at or before the address, or NULL. */
const struct code_mark *image_code_mark(const struct image *image, uint64_t address);
const struct line_mark *image_line_mark(const struct image *image, uint64_t address);

#endif
