/* Budgets that a profile must keep to, and who is to blame when it does not. */
#ifndef ANALYSIS_BUDGET_H
#define ANALYSIS_BUDGET_H

#include "analysis/footprint.h"
#include "analysis/undecided.h"
#include "query/engine.h"

#define NO_BUDGET (-1)
#define BLAME_LIMIT 5
#define VERDICT_LIMIT 6

struct budgets {
    int64_t peak, allocated, resident; /* bytes, or NO_BUDGET */
    bool no_leaks;
    /* How far the query's metric may rise above the base's. At most one is not NO_BUDGET. */
    double increase_percent;
    int64_t increase;
};

enum budget_kind {
    BUDGET_PEAK,
    BUDGET_ALLOCATED,
    BUDGET_RESIDENT,
    BUDGET_LEAKS,
    BUDGET_INCREASE,
    BUDGET_KINDS,
};

/* Also the names of their options: "max-peak". */
extern const char *const budget_names[BUDGET_KINDS];

struct blame {
    const struct group *group; /* in the user's own code */
    int64_t value;
};

struct verdict {
    enum budget_kind kind;
    const struct metric *metric; /* NULL for the resident size */
    const char *name, *unit;     /* of that, or of the counter */
    enum moment_kind moment;     /* MOMENT_DEFAULT for leaks */
    int64_t value, limit;        /* for leaks: their growth, and 0 */
    int64_t old;                 /* of an increase: the base's total */
    bool is_estimate;
    double error;  /* the standard error of `value`, if it is an estimate */
    int64_t noise; /* how far chance may take `value` from the truth */
    bool is_exceeded;
    enum undecided undecided;
    bool concerns_base;       /* it is the base that lacks the evidence */
    int64_t smallest_visible; /* for leaks */
    /* For the resident size, if that is known. */
    struct footprint footprint;
    struct blame blamed[BLAME_LIMIT]; /* largest first; only when the budget is exceeded */
    size_t blame_count;
    size_t more_count; /* of those that are to blame too, and what they have together */
    int64_t more_value;
};

struct verdicts {
    struct verdict items[VERDICT_LIMIT];
    size_t count;
    struct engine *alone; /* the profile without its base, behind the groups */
};

/* Whether the truth may lie on either side of the limit, for all that the profile can tell. */
static inline bool verdict_is_within_noise(const struct verdict *verdict)
{
    if (verdict->noise == 0 || verdict->value + verdict->noise < verdict->limit)
        return false;
    return verdict->value - verdict->noise <= verdict->limit;
}

/* Whether every budget could be judged, and none is exceeded. */
bool verdicts_pass(const struct verdicts *verdicts);

/* Judges each budget under the query's filters. Its metric and moment are for the increase, which
 * for a level is by default judged both at the peak and at the end. */
bool query_budgets(struct engine *engine, const struct query *query, const struct budgets *budgets,
                   struct verdicts *verdicts, struct error *err);
void verdicts_free(struct verdicts *verdicts);

#endif
