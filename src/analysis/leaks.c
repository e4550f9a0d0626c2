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
 *     suspects.c     ranks and describes those that leak
 *     verdict.c      accounts for the growth of one kind of memory
 *     cause.c        accounts for the growth of a recorded process's size
 */
#include "analysis/leaks.h"

#include "analysis/leaks/cause.h"
#include "model/instants.h"

struct trial {
    struct engine *engine;
    struct query query;
    struct profile *profile;
    int64_t first, last; /* the stretch is after the one tick, up to the other */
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

static bool open_plan(struct plan *plan, struct trial *trial, const struct metric *metric,
                      struct error *err)
{
    trial->query.metric = metric->name;
    return plan_open(plan, trial->engine, &trial->query, PLAN_NO_BASE, err);
}

static bool find_stretch(struct trial *trial, const struct metric *metric, struct error *err)
{
    struct plan plan;
    bool ok = open_plan(&plan, trial, metric, err);
    trial->first = plan.sides[SIDE_MAIN].from_tick;
    trial->last = plan.sides[SIDE_MAIN].tick;
    plan_close(&plan);
    if (!ok || trial->first >= 0)
        return ok;

    /* A trace starts from nothing, but before the first snapshot nothing is known. */
    if (!trial->profile->traits.has_blocks)
        trial->first = 0;
    /* A forked child has at time 0 the blocks that it inherited. */
    else if (trial->profile->traits.watches_process)
        return profile_tick_at(trial->profile, 0, &trial->first, err);
    return true;
}

static bool hear(struct trial *trial, enum realm realm, const struct metric *metric,
                 struct leaks *leaks, struct error *err)
{
    struct hearing *hearing = &trial->hearings[realm];
    hearing->realm = realm;
    hearing->is_main = metric == leaks->metric && realm != REALM_FINALISED;
    struct leaks part = {.metric = metric};
    struct plan plan;
    bool ok = open_plan(&plan, trial, metric, err);
    if (ok)
        ok = verdict_give(&plan, trial->first, hearing, hearing->is_main ? leaks : &part, err);
    plan_close(&plan);
    if (ok && !merge_suspects(leaks, &part, &trial->query))
        ok = error_memory(err);
    if (ok)
        merge_accounts(leaks, &part);
    leaks_free(&part);
    return ok;
}

static bool hear_all(struct trial *trial, struct leaks *leaks, struct error *err)
{
    const struct profile *profile = trial->profile;
    const struct metric *live = footprint_live_metric(profile);
    const struct metric *native = profile_metric_in_role(profile, ROLE_NATIVE_BYTES);
    if (live && !hear(trial, REALM_HEAP, live, leaks, err))
        return false;
    if (native && !hear(trial, REALM_MALLOC, native, leaks, err))
        return false;
    if (native && profile->traits.runs_ocaml)
        return hear(trial, REALM_FINALISED, native, leaks, err);
    return true;
}

/* ---- A recorded process ---- */

/* No all-clear can be given for memory that nothing has sampled. */
static void weigh_blind_spots(const struct profile *profile, struct leaks *leaks)
{
    bool says_little = !leaks->undecided || leaks->undecided == UNDECIDED_NEARLY_EMPTY ||
                       leaks->undecided == UNDECIDED_FEW_SAMPLES;
    if (!profile->traits.has_blocks)
        leaks->undecided = UNDECIDED_ONLY_SIZE;
    else if (says_little && profile->traits.runs_ocaml && !footprint_live_metric(profile))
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
    struct growth_span span = cause_choose_span(profile, &footprint, trial->first, trial->last);
    for (size_t i = 0; i < REALM_COUNT; i++)
        trial->hearings[i].tick = profile->snapshots.items[span.moment].tick;
    bool ok = hear_all(trial, leaks, err);
    if (ok && is_unfiltered(&trial->query))
        leaks->process = cause_divide_growth(profile, &footprint, span, trial->hearings);
    footprint_free(&footprint);
    return ok;
}

/* ---- The whole ---- */

bool leaks_can_judge(const struct profile *profile)
{
    return profile->traits.watches_process || profile_metric_in_role(profile, ROLE_LIVE_BYTES);
}

bool query_leaks(struct engine *engine, const struct query *query, struct leaks *leaks,
                 struct error *err)
{
    struct profile *profile = engine_profile(engine);
    *leaks = (struct leaks){.metric = footprint_live_metric(profile)};
    if (!leaks_can_judge(profile))
        return error_request(err, "leaks are found in live bytes, which a %s profile does not have",
                             profile->format);
    if (!leaks->metric)
        leaks->metric = &profile->metrics[0];

    struct trial trial = {.engine = engine, .query = *query, .profile = profile};
    trial.query.at = (struct moment){.kind = MOMENT_END};
    trial.query.by = BY_LINE;
    trial.query.user_code = true;
    trial.query.inverted = false;
    trial.query.path = (text_list){0};
    bool ok = find_stretch(&trial, leaks->metric, err);
    if (ok && footprint_is_known(profile))
        ok = judge_process(&trial, leaks, err);
    else if (ok)
        ok = hear_all(&trial, leaks, err);
    if (!ok) {
        leaks_free(leaks);
        return false;
    }
    if (profile->traits.watches_process)
        weigh_blind_spots(profile, leaks);
    conclude(leaks);
    return true;
}

void leaks_free(struct leaks *leaks)
{
    for (size_t i = 0; i < leaks->count; i++)
        free_suspect(&leaks->suspects[i]);
    free(leaks->suspects);
    *leaks = (struct leaks){0};
}
