/* Judges each kind of memory that the profile has, and makes one verdict of them. The work is done
 * in leaks/:
 *
 *     clock.c        cuts the run into steps of equal work
 *     collections.c  finds a trace's major collections (cycles.c, for a recording)
 *     history.c      gathers what each stack held
 *     survivors.c    does that for a trace, in memory that does not grow with its length
 *     curve.c        adds up any set of stacks, without its garbage
 *     shape.c        says whether such a curve keeps growing (steady.c, batches.c, troughs.c)
 *     finding.c      weighs that against the collections and the phases (mortality.c, doubling.c)
 *     blame.c        chooses the sets and their lines (callers.c, meeting.c)
 *     keepers.c      asks the heap snapshots what holds their blocks, and whether anything does
 *     suspects.c     ranks and describes those that leak
 *     verdict.c      accounts for the growth of one kind of memory
 *     cause.c        accounts for the growth of a recorded process's size
 */
#include "analysis/leaks.h"

#include "analysis/leaks/cause.h"
#include "analysis/leaks/clock.h"
#include "model/instants.h"

struct trial {
    struct plan plan; /* for the main metric, by line and under --user-code */
    struct profile *profile;
    int64_t first; /* the stretch is after this tick, up to the plan's */
    struct hearing hearings[REALM_COUNT];
};

/* ---- One verdict from several ---- */

static int worst_first(const void *left, const void *right)
{
    const struct suspect *a = left;
    const struct suspect *b = right;
    if (a->growth_bytes != b->growth_bytes)
        return a->growth_bytes < b->growth_bytes ? 1 : -1;
    return strcmp(a->group->key, b->group->key);
}

static void free_suspect(struct suspect *suspect)
{
    free(suspect->spark);
    free(suspect->stack);
    free(suspect->keepers);
}

/* Moves the part's suspects over. False when memory runs out. */
static bool merge_suspects(struct leaks *leaks, struct leaks *part, const struct query *query)
{
    if (part->count == 0)
        return true;
    size_t count = leaks->count + part->count;
    struct suspect *suspects = realloc(leaks->suspects, count * sizeof *suspects);
    if (!suspects)
        return false;
    memcpy(suspects + leaks->count, part->suspects, part->count * sizeof *suspects);
    part->count = 0;
    qsort(suspects, count, sizeof *suspects, worst_first);
    leaks->suspects = suspects;
    leaks->count = query_limited(query, count);
    for (size_t i = leaks->count; i < count; i++)
        free_suspect(&suspects[i]);
    return true;
}

static void merge_accounts(struct leaks *leaks, const struct leaks *part)
{
    leaks->available += part->available;
    leaks->settled_bytes += part->settled_bytes;
    leaks->growth_bytes += part->growth_bytes;
    leaks->explained_bytes += part->explained_bytes;
    leaks->unexplained_bytes += part->unexplained_bytes;
    if (part->doubted && part->doubted_bytes > leaks->doubted_bytes) {
        leaks->doubted = part->doubted;
        leaks->doubted_bytes = part->doubted_bytes;
        leaks->doubt = part->doubt;
    }
    if (part->is_partly_inferred && part->explained_bytes > leaks->explained_bytes / 2) {
        leaks->is_partly_inferred = true;
        leaks->confirmed_time = part->confirmed_time;
    }
    if (part->garbage_bytes > leaks->garbage_bytes)
        leaks->garbage_line = part->garbage_line;
    leaks->garbage_bytes += part->garbage_bytes;
    if (!leaks->undecided)
        leaks->undecided = part->undecided;
}

static void conclude(struct leaks *leaks)
{
    if (leaks->available > 0) {
        leaks->verdict = VERDICT_LEAK;
        leaks->undecided = DECIDED;
        return;
    }
    leaks->verdict = leaks->undecided ? VERDICT_UNDECIDED : VERDICT_CLEAN;
}

/* ---- Hearings ---- */

static bool find_first_tick(struct trial *trial, struct error *err)
{
    trial->first = trial->plan.sides[SIDE_MAIN].from_tick;
    if (trial->first >= 0)
        return true;

    /* A trace starts from nothing, but before the first snapshot nothing is known. */
    if (!trial->profile->traits.has_blocks)
        trial->first = 0;
    /* A forked child has at time 0 the blocks that it inherited. */
    else if (trial->profile->traits.watches_process)
        return profile_tick_at(trial->profile, 0, &trial->first, err);
    return true;
}

static bool hear(struct trial *trial, const struct plan *plan, enum realm realm,
                 struct leaks *leaks, struct error *err)
{
    struct hearing *hearing = &trial->hearings[realm];
    hearing->realm = realm;
    hearing->is_main = plan == &trial->plan && realm != REALM_FINALISED;
    struct leaks part = {.metric = plan->sides[SIDE_MAIN].metric};
    bool ok = verdict_give(plan, trial->first, hearing, hearing->is_main ? leaks : &part, err);
    if (ok && !merge_suspects(leaks, &part, &plan->query))
        ok = error_memory(err);
    if (ok)
        merge_accounts(leaks, &part);
    leaks_free(&part);
    return ok;
}

static bool hear_native(struct trial *trial, const struct plan *plan, struct leaks *leaks,
                        struct error *err)
{
    if (!hear(trial, plan, REALM_MALLOC, leaks, err))
        return false;
    if (!trial->profile->traits.runs_ocaml)
        return true;
    return hear(trial, plan, REALM_FINALISED, leaks, err);
}

static bool hear_all(struct trial *trial, struct leaks *leaks, struct error *err)
{
    const struct profile *profile = trial->profile;
    if (footprint_live_metric(profile) && !hear(trial, &trial->plan, REALM_HEAP, leaks, err))
        return false;
    if (leaks->metric->role == ROLE_HELD_BYTES &&
        !hear(trial, &trial->plan, REALM_HELD, leaks, err))
        return false;
    const struct metric *native = profile_metric_in_role(profile, ROLE_NATIVE_BYTES);
    if (!native)
        return true;
    if (native == leaks->metric)
        return hear_native(trial, &trial->plan, leaks, err);

    struct query query = trial->plan.query;
    query.metric = native->name;
    query.by = BY_LINE;
    struct plan plan;
    bool ok = plan_open(&plan, trial->plan.engine, &query, PLAN_NO_BASE, err);
    if (ok)
        ok = hear_native(trial, &plan, leaks, err);
    plan_close(&plan);
    return ok;
}

/* ---- A recorded process ---- */

/* No all-clear can be given for memory that nothing has sampled. */
static void weigh_blind_spots(const struct profile *profile, struct leaks *leaks)
{
    bool says_little = !leaks->undecided || leaks->undecided == UNDECIDED_NEARLY_EMPTY ||
                       leaks->undecided == UNDECIDED_FEW_SAMPLES;
    bool knows_heap = footprint_live_metric(profile) || leaks->metric->role == ROLE_HELD_BYTES;
    if (!profile->traits.has_blocks && !knows_heap)
        leaks->undecided = UNDECIDED_ONLY_SIZE;
    else if (says_little && profile->traits.runs_ocaml && !knows_heap)
        leaks->undecided = UNDECIDED_HEAP_NOT_SAMPLED;
    else if (says_little && leaks->process.grows_outside)
        leaks->undecided = UNDECIDED_OUTSIDE;
}

static bool is_unfiltered(const struct query *query)
{
    return query_takes_every_stack(query) && !block_filter_in_use(&query->blocks);
}

static bool judge_process(struct trial *trial, struct leaks *leaks, struct error *err)
{
    const struct profile *profile = trial->profile;
    struct footprint footprint;
    if (!footprint_make(&footprint, profile, err))
        return false;
    int64_t last = trial->plan.sides[SIDE_MAIN].tick;
    struct growth_span span = cause_choose_span(profile, &footprint, trial->first, last);
    for (size_t i = 0; i < REALM_COUNT; i++)
        trial->hearings[i].tick = profile->snapshots.items[span.moment].tick;
    bool ok = hear_all(trial, leaks, err);
    if (ok && is_unfiltered(&trial->plan.query))
        leaks->process = cause_divide_growth(profile, &footprint, span, trial->hearings);
    footprint_free(&footprint);
    return ok;
}

/* ---- The whole ---- */

bool leaks_can_judge(const struct profile *profile)
{
    return profile->traits.watches_process || profile->traits.has_holders ||
           profile_metric_in_role(profile, ROLE_LIVE_BYTES);
}

/* Samples say which lines grow, and so are preferred. Without them, holders stand in for OCaml's
 * heap if there are enough snapshots, or nothing else. */
static const struct metric *choose_metric(const struct profile *profile)
{
    const struct metric *live = footprint_live_metric(profile);
    if (live || !profile->traits.has_holders)
        return live ? live : &profile->metrics[0];
    const struct counter *taken = profile_counter_in_role(profile, COUNTER_HEAP_SNAPSHOTS);
    bool has_enough =
        taken->values.count > 0 && taken->values.items[taken->values.count - 1] >= LEAST_POINTS;
    if (has_enough || !profile->traits.has_blocks)
        return profile_metric_in_role(profile, ROLE_HELD_BYTES);
    return &profile->metrics[0];
}

bool query_leaks(struct engine *engine, const struct query *query, struct leaks *leaks,
                 struct error *err)
{
    struct profile *profile = engine_profile(engine);
    *leaks = (struct leaks){.metric = choose_metric(profile)};
    if (!leaks_can_judge(profile))
        return error_request(err, "leaks are found in live bytes, which a %s profile does not have",
                             profile->format);

    struct query by_own_line = *query;
    by_own_line.metric = leaks->metric->name;
    by_own_line.at = (struct moment){.kind = MOMENT_END};
    by_own_line.by = leaks->metric->role == ROLE_HELD_BYTES ? BY_FUNCTION : BY_LINE;
    by_own_line.user_code = true;
    by_own_line.inverted = false;
    by_own_line.path = (text_list){0};
    struct trial trial = {.profile = profile};
    bool ok = plan_open(&trial.plan, engine, &by_own_line, PLAN_NO_BASE, err);
    if (ok)
        ok = find_first_tick(&trial, err);
    if (ok && footprint_is_known(profile))
        ok = judge_process(&trial, leaks, err);
    else if (ok)
        ok = hear_all(&trial, leaks, err);
    plan_close(&trial.plan);
    if (!ok) {
        leaks_free(leaks);
        return false;
    }
    if (profile->traits.watches_process)
        weigh_blind_spots(profile, leaks);
    conclude(leaks);
    return true;
}

int64_t leaks_rest_bytes(const struct leaks *leaks)
{
    if (leaks->count == leaks->available)
        return 0;
    int64_t rest = leaks->explained_bytes;
    for (size_t i = 0; i < leaks->count; i++)
        rest -= leaks->suspects[i].growth_bytes;
    return rest;
}

void leaks_free(struct leaks *leaks)
{
    for (size_t i = 0; i < leaks->count; i++)
        free_suspect(&leaks->suspects[i]);
    free(leaks->suspects);
    *leaks = (struct leaks){0};
}
