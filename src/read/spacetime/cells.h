/* The difference between two snapshots' lists of cells. A cell is an annotation and its values.
 *
 * Nearly all of a list is as it was in the snapshot before, byte for byte. So a list is remembered
 * as runs of whole cells, and a run whose bytes come again is passed over in both lists without
 * being decoded. The rest is merged by annotation. Since equal cells cancel wherever they stand,
 * the order of a list affects only the speed. */
#ifndef READ_SPACETIME_CELLS_H
#define READ_SPACETIME_CELLS_H

#include "read/spacetime/measurements.h"

#define ANNOTATION_LIMIT (UINT32_C(1) << 26)

enum cell_layout {
    CELLS_LIVE,      /* one flat block of annotation, blocks, words */
    CELLS_ALLOCATED, /* a chain of blocks of annotation, words, rest */
};

struct cell_run {
    uint32_t size, cells;
};

/* A list that was read. It points into its snapshot's bytes. A zeroed one is empty. */
struct cell_list {
    struct marshal start; /* at its first cell */
    ARRAY(struct cell_run) runs;
};

/* Reads a list from a body in memory, and adds how it differs from `before` to the measurements'
 * series, as the changes of the next snapshot. Their `node` is the annotation. */
bool cells_read(struct marshal *m, enum cell_layout layout, const struct cell_list *before,
                struct cell_list *list, struct measurements *measurements, struct error *err);

#endif
