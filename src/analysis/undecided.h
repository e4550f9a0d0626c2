/* Why a profile cannot answer a question. describe_undecided() has the words. */
#ifndef ANALYSIS_UNDECIDED_H
#define ANALYSIS_UNDECIDED_H

enum undecided {
    DECIDED,
    UNDECIDED_NO_SNAPSHOTS,
    UNDECIDED_FEW_SNAPSHOTS,
    UNDECIDED_FEW_SAMPLES,
};

#endif
