/* Why a profile cannot answer a question. describe_undecided() has the words. */
#ifndef ANALYSIS_UNDECIDED_H
#define ANALYSIS_UNDECIDED_H

enum undecided {
    DECIDED,

    /* The profile lacks the evidence for any judgement. */
    UNDECIDED_NO_SNAPSHOTS,
    UNDECIDED_NEARLY_EMPTY,
    UNDECIDED_CUT_SHORT,
    UNDECIDED_NO_STACKS,
    UNDECIDED_NOTHING_SELECTED,
    UNDECIDED_FEW_SAMPLES,

    /* These concern leaks alone. */
    UNDECIDED_FEW_SNAPSHOTS,
    UNDECIDED_FEW_COLLECTIONS,
    UNDECIDED_MAY_BE_FULL,
    UNDECIDED_JUST_BEGUN,
    UNDECIDED_LAST_PHASE,
    UNDECIDED_REPLACEMENT,
    UNDECIDED_LOOSE_ENDS,
    UNDECIDED_UNEXPLAINED,
};

#endif
