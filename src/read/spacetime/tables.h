/* The frame table, which gives addresses their places in the source, and the shape table, which
 * gives each function's trie nodes their layout. Together they make frames. */
#ifndef READ_SPACETIME_TABLES_H
#define READ_SPACETIME_TABLES_H

#include "model/profile.h"
#include "read/spacetime/marshal.h"

#define SITE_LIMIT (UINT32_C(1) << 28)
#define NO_SITE UINT32_MAX

/* A return address: a call or an allocation. */
struct site {
    uint64_t address;
    uint64_t entry; /* of its OCaml function; 0 in C */
    uint32_t first_position, position_count;
    uint32_t frame; /* NO_FRAME until it is used, and for C code, which has one for each caller */
};

/* What a field of a trie node holds. */
enum slot_role {
    SLOT_NONE, /* nothing that a viewer needs, though nodes may first appear there */
    SLOT_NEXT, /* the next node of the tail ring or of the chain */
    SLOT_CALLEE,
    SLOT_COUNT,
    SLOT_INDIRECT, /* a chain of callees */
    SLOT_ANNOTATION,
};

/* A shape is a run of slots, one for each field of a node from field 1 on. */
struct slot {
    unsigned site : 28; /* in the first slot, which has no site: how many slots the shape has */
    unsigned role : 4;
};

/* Start from a zeroed one with the first two fields set. */
struct tables {
    struct profile *profile;
    bool has_calls;
    ARRAY(struct site) sites;
    struct map sites_by_address;
    ARRAY(struct position) positions; /* innermost first */
    ARRAY(struct slot) slots;
    struct map shapes;  /* the first slot, by half the function's address, as a node has it */
    struct map entries; /* the addresses that are in profile.entries */
    struct map foreign_frames; /* by site and caller */
};

/* Reads both values. Adds file names and the functions' addresses to the profile. */
bool tables_read(struct marshal *m, struct tables *tables, struct error *err);
void tables_free(struct tables *tables);

/* The site at an address, added if it is new. NO_SITE on failure. */
uint32_t tables_site(struct tables *tables, uint64_t address, struct error *err);

/* The profile's frame for a site, added if it is new. `caller` is the nearest frame further out
 * that has a position, or NO_FRAME. NO_FRAME on failure. */
uint32_t tables_frame(struct tables *tables, uint32_t site, uint32_t caller, struct error *err);

#endif
