/* The recordings of a run: which subjects get a file, and when it is written. */
#ifndef RECORD_SHELF_H
#define RECORD_SHELF_H

#include "record/transcript.h"

/* A recording that has a file. */
struct volume {
    uint64_t serial;
    char *path;
    bool is_root, is_forked, is_open;
    bool ended_in_exec;
    bool runs_ocaml;
    bool samples_malloc;
    int64_t peak_bytes;
    struct names warnings; /* once it is closed, or the shelf was settled */
};

/* It starts out zeroed, but for the office and the output. */
struct shelf {
    struct office office;
    const char *output; /* the first file, or NULL */
    ARRAY(struct draft *) drafts;
    ARRAY(struct volume) volumes; /* in the order in which their files were made */
    bool has_first_file;
};

/* A failure is that of one file, and names it. */
bool shelf_take(struct shelf *shelf, struct letter *letter, struct error *err);

/* Writes out all that is open, and brings the volumes up to date. */
bool shelf_settle(struct shelf *shelf, struct error *err);

/* Writes nothing. */
void shelf_free(struct shelf *shelf);

#endif
