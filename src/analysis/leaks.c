/* Accounts for the growth of the whole heap, and gives the verdict. The work is done in leaks/:
 *
 *     clock.c        cuts the run into steps of equal work
 *     collections.c  finds a trace's major collections
 *     history.c      gathers what each stack held
 *     survivors.c    does that for a trace, in memory that does not grow with its length
 *     curve.c        adds up any set of stacks, without its garbage
 *     shape.c        says whether such a curve keeps growing (steady.c, batches.c, troughs.c)
 *     finding.c      weighs that against the collections and the phases (mortality.c, doubling.c)
 *     blame.c        chooses the sets and their lines (callers.c, meeting.c)
 *     suspects.c     ranks and describes those that leak
 */
#include "analysis/leaks.h"

#include <math.h>

#include "analysis/evidence.h"
#include "analysis/leaks/suspects.h"

/* A leak of this many samples is all but never called clean, though chance may halve it. */
#define VISIBLE_SAMPLES 50

/* What an all-clear on a trace needs. */
#define LEAST_SAMPLES 250
#define LEAST_SECONDS 0.03
#define LARGEST_BLIND_SPOT 64e6 /* bytes, unless the heap is larger */
#define SUGGESTIVE_SAMPLES 10

/* How the growth of the stacks that are no suspects divides. */
struct accounts {
    double whole, settled;
    double doubted; /* on the line that has most */
    uint32_t doubted_line;
    enum undecided doubt;
    struct finding thin; /* of the thin stacks together */
    double thin_growth;  /* what of their gain has not settled */
};

static bool draw_up_accounts(const struct blame_list *blame, struct accounts *accounts)
{
    const struct history *history = blame->history;
    struct stack_set thin = {array_new(history->stack_count, sizeof *thin.items), 0};
    double *doubted = array_new(history->line_count, sizeof *doubted);
    if (!thin.items || !doubted) {
        free(thin.items);
        free(doubted);
        return false;
    }

    *accounts = (struct accounts){0};
    double thin_gain = 0;
    for (uint32_t i = 0; i < history->stack_count; i++) {
        const struct share *share = &blame->shares[i];
        accounts->whole += share->gain;
        if (share->standing == STANDING_THIN) {
            thin.items[thin.count++] = i;
            thin_gain += share->gain;
            continue;
        }
        accounts->settled += share->gain - share->growth;
        if (share->standing != STANDING_DOUBTFUL)
            continue;
        doubted[share->blamed] += share->growth;
        if (doubted[share->blamed] > accounts->doubted) {
            accounts->doubted = doubted[share->blamed];
            accounts->doubted_line = share->blamed;
            accounts->doubt = share->doubt;
        }
    }

    accounts->thin = finding_of_stacks(history, thin, &blame->whole);
    accounts->thin_growth = accounts->thin.growth;
    if (accounts->thin.standing == STANDING_THIN)
        accounts->thin_growth = fmax(0, accounts->thin.late_gain);
    accounts->settled += thin_gain - accounts->thin_growth;
    free(thin.items);
    free(doubted);
    return true;
}

/* Why a trace in which nothing was found is no evidence that there is nothing. */
static enum undecided check_trace(const struct blame_list *blame, const struct accounts *accounts,
                                  const struct leaks *leaks)
{
    const struct history *history = blame->history;
    const struct curve *whole = &blame->whole;
    double heap = whole->levels[whole->count - 1];
    if ((double)leaks->smallest_visible_bytes > LARGEST_BLIND_SPOT && heap < 4 * VISIBLE_SAMPLES)
        return UNDECIDED_FEW_SAMPLES;
    /* Too few samples for a suspect may still be most of the heap. */
    double suggestive = SUGGESTIVE_SAMPLES + 3 * accounts->thin.late_noise;
    if (accounts->thin_growth >= fmax(suggestive, heap / 3))
        return UNDECIDED_FEW_SAMPLES;

    if (history->lingering >= history->least)
        return UNDECIDED_FEW_COLLECTIONS;
    return DECIDED;
}

/* With no suspect, the verdict is clean only if all of the growth is accounted for. */
static enum undecided find_doubt(const struct blame_list *blame, struct accounts *accounts,
                                 const struct leaks *leaks, bool has_samples)
{
    const struct history *history = blame->history;
    if (history->is_trace && history->profile->duration < LEAST_SECONDS)
        return UNDECIDED_NEARLY_EMPTY;
    if (history->is_trace && !has_samples)
        return UNDECIDED_FEW_SAMPLES;

    if (accounts->doubt)
        return accounts->doubt;
    if (accounts->thin.standing == STANDING_DOUBTFUL)
        return accounts->thin.doubt;
    if (accounts->thin.standing == STANDING_LEAK)
        return UNDECIDED_UNEXPLAINED;
    if (leaks->unexplained_bytes >= history_bytes(history, history->least))
        return UNDECIDED_UNEXPLAINED;

    /* Each line may stop in turn while the heap does not. */
    struct rise rise = shape_judge(&blame->whole);
    bool starts_early = 2 * rise.start < blame->whole.count;
    if (rise.trend == TREND_GROWING && starts_early && 2 * rise.amount >= accounts->whole) {
        accounts->settled = fmin(accounts->settled, accounts->whole - rise.amount);
        return UNDECIDED_UNEXPLAINED;
    }
    if (history->is_trace)
        return check_trace(blame, accounts, leaks);
    return DECIDED;
}

static void set_amounts(const struct history *history, const struct accounts *accounts,
                        struct leaks *leaks)
{
    int64_t whole = history_bytes(history, accounts->whole);
    leaks->growth_bytes = history_bytes(history, accounts->whole - accounts->settled);
    if (leaks->growth_bytes < leaks->explained_bytes)
        leaks->growth_bytes = leaks->explained_bytes;
    leaks->unexplained_bytes = leaks->growth_bytes - leaks->explained_bytes;
    leaks->settled_bytes = whole - leaks->growth_bytes;
}

static bool give_verdict(const struct plan *plan, const struct blame_list *blame,
                         struct leaks *leaks, struct error *err)
{
    const struct history *history = blame->history;
    if (!suspects_list(plan, blame, leaks, err))
        return false;
    struct accounts accounts;
    if (!draw_up_accounts(blame, &accounts))
        return error_memory(err);

    leaks->is_measured = true;
    leaks->smallest_visible_bytes =
        history_bytes(history, history->is_trace ? VISIBLE_SAMPLES : history->least);
    if (accounts.doubt) {
        leaks->doubted = &plan->table->groups.items[accounts.doubted_line];
        leaks->doubted_bytes = history_bytes(history, accounts.doubted);
        leaks->doubt = accounts.doubt;
    }
    set_amounts(history, &accounts, leaks);

    if (leaks->available > 0) {
        leaks->verdict = VERDICT_LEAK;
        leaks->undecided = DECIDED;
        return true;
    }
    int64_t first = history->clock.ticks[0];
    int64_t last = history->clock.ticks[history->clock.count - 1];
    bool has_samples = false;
    if (history->is_trace && !evidence_has_samples(plan->sides[SIDE_MAIN].profile, first, last,
                                                   LEAST_SAMPLES, &has_samples, err))
        return false;
    if (!leaks->undecided)
        leaks->undecided = find_doubt(blame, &accounts, leaks, has_samples);
    set_amounts(history, &accounts, leaks); /* find_doubt() may have unsettled some growth */
    leaks->verdict = leaks->undecided ? VERDICT_UNDECIDED : VERDICT_CLEAN;
    return true;
}

static bool judge_plan(const struct plan *plan, struct leaks *leaks, struct error *err)
{
    const struct side *side = &plan->sides[SIDE_MAIN];
    bool is_trace = side->profile->traits.has_blocks;
    if (!evidence_find_lack(side, &leaks->undecided, err))
        return false;
    if (leaks->undecided == UNDECIDED_NO_SNAPSHOTS)
        leaks->undecided = UNDECIDED_FEW_SNAPSHOTS;
    /* What there is of a short profile is still measured, and may even show a leak. */
    bool is_short =
        leaks->undecided == UNDECIDED_CUT_SHORT || leaks->undecided == UNDECIDED_NEARLY_EMPTY;
    if (leaks->undecided && !is_short)
        return true;

    /* A trace starts from nothing, but before the first snapshot nothing is known. */
    int64_t first = side->from_tick < 0 && !is_trace ? 0 : side->from_tick;
    if (side->tick - first + 1 < LEAST_POINTS) {
        if (leaks->undecided != UNDECIDED_NEARLY_EMPTY)
            leaks->undecided = is_trace ? UNDECIDED_FEW_SAMPLES : UNDECIDED_FEW_SNAPSHOTS;
        return true;
    }

    struct history history;
    struct blame_list blame = {0};
    bool ok = history_make(&history, plan, first, side->tick, err);
    if (ok)
        ok = blame_find(&blame, &history, err);
    if (ok)
        ok = give_verdict(plan, &blame, leaks, err);
    blame_free(&blame);
    history_free(&history);
    return ok;
}

bool query_leaks(struct engine *engine, const struct query *query, struct leaks *leaks,
                 struct error *err)
{
    const struct profile *profile = engine_profile(engine);
    *leaks = (struct leaks){.metric = profile_metric_in_role(profile, ROLE_LIVE_BYTES)};
    if (!leaks->metric)
        return error_request(err, "leaks are found in live bytes, which a %s profile does not have",
                             profile->format);

    struct query by_own_line = *query;
    by_own_line.metric = leaks->metric->name;
    by_own_line.at = (struct moment){.kind = MOMENT_END};
    by_own_line.by = BY_LINE;
    by_own_line.user_code = true;
    by_own_line.inverted = false;
    by_own_line.path = (text_list){0};
    struct plan plan;
    bool ok = plan_open(&plan, engine, &by_own_line, PLAN_NO_BASE, err);
    if (ok)
        ok = judge_plan(&plan, leaks, err);
    plan_close(&plan);
    if (!ok)
        leaks_free(leaks);
    return ok;
}

void leaks_free(struct leaks *leaks)
{
    for (size_t i = 0; i < leaks->count; i++) {
        free(leaks->suspects[i].spark);
        free(leaks->suspects[i].stack);
    }
    free(leaks->suspects);
    *leaks = (struct leaks){0};
}
