/* What can be said of one set of stacks: its curve's shape, weighed against the collections and
 * against what the rest of the program was doing. */
#ifndef ANALYSIS_LEAKS_FINDING_H
#define ANALYSIS_LEAKS_FINDING_H

#include "analysis/leaks.h"
#include "analysis/leaks/curve.h"

enum standing {
    STANDING_THIN, /* too little to tell by itself */
    STANDING_SETTLED,
    STANDING_DOUBTFUL,
    STANDING_LEAK,
};

struct finding {
    enum standing standing;
    double gain;       /* from the start to the end */
    double late_gain;  /* over the last two thirds */
    double late_noise; /* its standard error, from blocks that replace one another */

    /* For a leak, or a doubtful one. */
    double growth;
    size_t start, end; /* points */
    size_t confirmed;  /* the point up to which collections have shown its blocks to be in use */
    enum leak_shape shape;
    enum undecided doubt;
    bool rests_on_presumption; /* see readings.last_is_presumed */
};

/* `whole` is the curve of all selected stacks. */
struct finding finding_of_stacks(const struct history *history, struct stack_set set,
                                 const struct curve *whole);

#endif
