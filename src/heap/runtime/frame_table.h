/* The compiler describes each return address in OCaml code: how large the frame is, which of its
 * slots hold values, and with -g where the call is in the source. A stripped file keeps all this.
 */
#ifndef HEAP_RUNTIME_FRAME_TABLE_H
#define HEAP_RUNTIME_FRAME_TABLE_H

#include "heap/runtime/program.h"

struct call_site {
    uint64_t return_address;
    uint64_t offsets; /* where its list of slots is; each has 16 bits */
    uint16_t slot_count;
    uint16_t frame_size;
    bool returns_to_c;
    bool allocates, has_source;
};

/* It is empty when zeroed. */
struct frame_table {
    ARRAY(struct call_site) sites; /* by return address */
    size_t file_count;             /* of the program's that it has */
};

/* Takes in the program's files that are new. */
bool frame_table_update(struct frame_table *table, const struct program *program,
                        const struct dump *dump, struct error *err);
void frame_table_free(struct frame_table *table);

/* The first site after an address, or the end of the list. */
const struct call_site *frame_table_after(const struct frame_table *table, uint64_t address);

/* NULL if this is no return address in OCaml code. */
const struct call_site *frame_table_find(const struct frame_table *table, uint64_t return_address);

#define SOURCE_TEXT_LIMIT 512

struct source_place {
    char definition[SOURCE_TEXT_LIMIT]; /* "Shop_store__Session.login.(fun)" */
    char file[SOURCE_TEXT_LIMIT];
    int32_t line;
};

/* Where a site is in the function that was compiled, whatever was inlined there. One site may make
 * several blocks, and `offset` then chooses the one that is so many bytes from the lowest. False
 * without -g. */
bool call_site_source(const struct call_site *site, uint64_t offset, const struct program *program,
                      const struct dump *dump, struct source_place *place);

#endif
