/* A frame is one place in the profiled program's code. */
#ifndef MODEL_FRAME_H
#define MODEL_FRAME_H

#include <stdint.h>

#include "base/names.h"

#define NO_FRAME UINT32_MAX
#define NO_COLUMN (-1)
#define HOLDER_DEPTH_LIMIT 64 /* frames in the path of a holder */

/* A place in the source. Unknown names and lines are 0. */
struct position {
    name_id function; /* readable: "Stdlib.List.map" */
    name_id file;
    int32_t line;
    int32_t first_column; /* from 0, or NO_COLUMN */
    int32_t end_column;   /* counted from the start of `line`, or NO_COLUMN */
};

/* Stored in caches: never renumber. */
enum frame_flag {
    FRAME_ADDRESS = 1, /* `address` is valid (0 is an address); without it, a frame goes by name */
    FRAME_RETURN = 2,  /* it is a return address: look up the byte before */
    FRAME_ENTRY = 4,   /* `entry` is valid */
    FRAME_FOREIGN = 8, /* C code in an OCaml program, or any native code in a recording */
    FRAME_RECORDED = 16,     /* the recorder named it: without a line, it goes by its function */
    FRAME_SYSTEM = 32,       /* it is in one of the system's libraries, or in OCaml's runtime */
    FRAME_HOLDER = 64,       /* it is no code, but a step in the path of a holder */
    FRAME_ROOT = 128,        /* the first step */
    FRAME_UNREACHABLE = 256, /* the root that stands for none */
    FRAME_MIDWAY = 512,      /* `entry` is only where the function was first seen to run */
};

struct frame {
    uint64_t address; /* in the running program */
    uint64_t entry;   /* where the compiled function starts, in the running program */
    name_id symbol;   /* of the compiled function, raw: "camlStdlib__list__map_233" */
    name_id name;     /* the same, readable */
    /* A run of profile.positions, innermost first: there are several when code was inlined. The
     * last belongs to the compiled function, and takes the frame's name if it has none. */
    uint32_t first_position, position_count;
    /* For a frame that may stay nameless: its nearest caller that has a position, after which it is
     * then labelled. One address has a frame for each such caller. Otherwise NO_FRAME. */
    uint32_t caller;
    uint32_t flags;
};

#endif
