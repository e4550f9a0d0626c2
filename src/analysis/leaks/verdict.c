/* With no suspect, a verdict is clean only if all of the growth is accounted for, and if the
 * profile has the evidence. */
#include "analysis/leaks/verdict.h"

#include <math.h>

#include "analysis/evidence.h"
#include "analysis/leaks/keepers.h"
#include "analysis/leaks/suspects.h"
#include "answer/heap_snapshots.h"
#include "lang/domains.h"

/* A leak of this many samples is all but never called clean, though chance may halve it. */
#define VISIBLE_SAMPLES 50

/* What an all-clear on a trace needs. */
#define LEAST_SAMPLES 250
#define LEAST_SECONDS 0.03
#define LARGEST_BLIND_SPOT 64e6 /* bytes, unless the heap is larger */
#define SUGGESTIVE_SAMPLES 10

/* And one on heap snapshots, as a share of one core. */
#define LEAST_LOAD 0.002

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
    const struct profile *profile = history->profile;
    if (domains_coverage(profile) != DOMAINS_WHOLE && domains_were_started(profile))
        return UNDECIDED_OTHER_DOMAINS;
    return DECIDED;
}

static enum undecided find_doubt(const struct blame_list *blame, struct accounts *accounts,
                                 const struct leaks *leaks, bool needs_samples, bool has_samples)
{
    const struct history *history = blame->history;
    if (needs_samples && history->profile->duration < LEAST_SECONDS)
        return UNDECIDED_NEARLY_EMPTY;
    if (needs_samples && !has_samples)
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
    if (needs_samples)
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

static bool weigh_blame(const struct plan *plan, const struct blame_list *blame, bool is_main,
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

    if (leaks->available > 0)
        return true;
    int64_t first = history->clock.ticks[0];
    int64_t last = history->clock.ticks[history->clock.count - 1];
    bool needs_samples = history->is_trace && is_main;
    bool has_samples = false;
    if (needs_samples && !evidence_has_samples(plan->sides[SIDE_MAIN].profile, first, last,
                                               LEAST_SAMPLES, &has_samples, err))
        return false;
    if (!leaks->undecided)
        leaks->undecided = find_doubt(blame, &accounts, leaks, needs_samples, has_samples);
    set_amounts(history, &accounts, leaks); /* find_doubt() may have unsettled some growth */
    return true;
}

/* ---- What a recording needs beside the verdict ---- */

static void measure_garbage(const struct plan *plan, const struct blame_list *blame,
                            struct hearing *hearing)
{
    const struct history *history = blame->history;
    const struct curve *whole = &blame->whole;
    size_t moment = clock_point_after(&history->clock, hearing->tick);
    if (moment >= whole->count)
        moment = whole->count - 1;
    hearing->in_use = history_bytes(history, whole->levels[moment] - whole->levels[0]);

    double unjudged = 0;
    for (size_t i = 0; i < history->stack_count; i++) {
        const struct share *share = &blame->shares[i];
        if (share->standing == STANDING_DOUBTFUL && share->doubt == UNDECIDED_FEW_COLLECTIONS)
            unjudged += share->growth;
    }
    hearing->unjudged = history_bytes(history, unjudged);

    double raw_level = 0;
    double garbage = 0;
    for (size_t point = 0; point < whole->count; point++) {
        raw_level += history->raw_changes[point];
        if (2 * point >= whole->count)
            garbage = fmax(garbage, raw_level - whole->levels[point]);
    }
    hearing->garbage = history_bytes(history, garbage);

    double most = 0;
    for (size_t line = 0; history->waits_by_line && line < history->line_count; line++) {
        if (history->waits_by_line[line] <= most)
            continue;
        most = history->waits_by_line[line];
        hearing->garbage_line = &plan->table->groups.items[line];
    }
}

/* ---- Heap snapshots ---- */

/* Sets `*lack` unless the stretch has enough of them to judge. */
static bool check_heap_snapshots(const struct side *side, int64_t first, enum undecided *lack,
                                 bool *is_idle, struct error *err)
{
    heap_snapshot_list list = {0};
    struct clock clock = {0};
    bool ok = heap_snapshots_list(side->profile, first, side->tick, &list, err);
    if (ok && list.count > 0) {
        const struct heap_snapshot *last = &list.items[list.count - 1];
        double work = (double)(last->cpu_time - list.items[0].cpu_time) / 1e6;
        *is_idle = work < LEAST_LOAD * (last->time - list.items[0].time);
        ok = clock_of_heap_snapshots(&clock, side->profile, first, side->tick, err);
    }
    if (clock.count < LEAST_POINTS)
        *lack =
            *is_idle && list.count >= LEAST_POINTS ? UNDECIDED_IDLE : UNDECIDED_FEW_HEAP_SNAPSHOTS;
    array_free(&list);
    return ok;
}

/* ---- The whole ---- */

bool verdict_give(const struct plan *plan, int64_t first, struct hearing *hearing,
                  struct leaks *leaks, struct error *err)
{
    const struct side *side = &plan->sides[SIDE_MAIN];
    bool is_trace = side->profile->traits.has_blocks;
    if (hearing->is_main && !evidence_find_lack(side, &leaks->undecided, err))
        return false;
    bool is_idle = false;
    if (hearing->realm == REALM_HELD &&
        !check_heap_snapshots(side, first, &leaks->undecided, &is_idle, err))
        return false;
    if (leaks->undecided == UNDECIDED_NO_SNAPSHOTS)
        leaks->undecided = UNDECIDED_FEW_SNAPSHOTS;
    /* What there is of a short profile is still measured, and may even show a leak. */
    bool is_short =
        leaks->undecided == UNDECIDED_CUT_SHORT || leaks->undecided == UNDECIDED_NEARLY_EMPTY;
    if (leaks->undecided && !is_short)
        return true;

    if (side->tick - first + 1 < LEAST_POINTS) {
        if (leaks->undecided != UNDECIDED_NEARLY_EMPTY)
            leaks->undecided = is_trace ? UNDECIDED_FEW_SAMPLES : UNDECIDED_FEW_SNAPSHOTS;
        return true;
    }

    struct history history;
    struct blame_list blame = {0};
    bool ok = history_make(&history, plan, hearing->realm, first, side->tick, err);
    if (ok)
        ok = blame_find(&blame, &history, err);
    if (ok)
        ok = keepers_acquit_garbage(&blame, plan, leaks, err);
    if (ok)
        ok = weigh_blame(plan, &blame, hearing->is_main, leaks, err);
    if (is_idle && !leaks->undecided && leaks->available == 0)
        leaks->undecided = UNDECIDED_IDLE;
    if (ok)
        measure_garbage(plan, &blame, hearing);
    blame_free(&blame);
    history_free(&history);
    return ok;
}
