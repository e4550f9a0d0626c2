#include "analysis/evidence.h"

#include <math.h>

#include "model/log/scan.h"

static bool selects_block(const struct side *side, const struct block *block)
{
    return selection_keeps(&side->selection, block->node) &&
           block_passes(block, &side->selection.query->blocks, side->profile->word_bytes);
}

/* ---- What is lacking ---- */

struct block_search {
    const struct side *side;
    bool is_found;
};

static bool look_for_selected(void *context, const struct block *block)
{
    struct block_search *search = context;
    search->is_found = selects_block(search->side, block);
    return !search->is_found;
}

static bool selects_anything(const struct side *side, bool *selects, struct error *err)
{
    if (side->profile->traits.has_blocks && side->metric->tree == MAIN_TREE) {
        struct block_search search = {side, false};
        bool ok = scan_blocks(side->profile, EVERY_BLOCK, look_for_selected, &search, err);
        *selects = search.is_found;
        return ok;
    }
    *selects = !side->selection.kept;
    for (uint32_t node = ROOT_NODE + 1; !*selects && node < side->selection.node_count; node++)
        *selects = selection_keeps(&side->selection, node);
    return true;
}

static bool count_down_samples(void *context, const struct block *block)
{
    int64_t *missing = context;
    *missing -= block->samples;
    return *missing > 0;
}

bool evidence_has_samples(struct profile *profile, int64_t after, int64_t last, int64_t least,
                          bool *has_them, struct error *err)
{
    int64_t missing = least;
    struct block_range range = {after, last, -1};
    if (!scan_blocks(profile, range, count_down_samples, &missing, err))
        return false;
    *has_them = missing <= 0;
    return true;
}

bool evidence_find_lack(const struct side *side, enum undecided *lack, struct error *err)
{
    struct profile *profile = side->profile;
    bool has_samples = true;
    if (profile->traits.has_blocks && side->metric->tree == MAIN_TREE &&
        !evidence_has_samples(profile, -1, INT64_MAX, FEW_SAMPLES, &has_samples, err))
        return false;
    bool selects;
    if (!selects_anything(side, &selects, err))
        return false;

    if (!has_samples)
        *lack = UNDECIDED_NEARLY_EMPTY;
    else if (profile_tick_count(profile) == 0 && side->metric->kind != METRIC_WHOLE_RUN)
        *lack = UNDECIDED_NO_SNAPSHOTS;
    else if (side->selection.kept && side->selection.node_count == 1)
        *lack = UNDECIDED_NO_STACKS;
    else if (!selects)
        *lack = UNDECIDED_NOTHING_SELECTED;
    else if (!profile->complete)
        *lack = UNDECIDED_CUT_SHORT;
    else
        *lack = DECIDED;
    return true;
}

/* ---- The error of sampling ---- */

struct variance {
    const struct side *side;
    double sum;
};

static bool add_variance(void *context, const struct block *block)
{
    struct variance *variance = context;
    const struct side *side = variance->side;
    enum metric_source source = side->metric->source;
    if (block->samples == 0 || !block_counts_at(block, source, side->tick))
        return true;
    if (!selects_block(side, block))
        return true;
    double weight = (double)window_weight(&side->window, block, source);
    variance->sum += weight * weight / (double)block->samples;
    return true;
}

/* Each word is sampled by itself, with the chance `rate`. So the samples are independent, and the
 * variance is the sum of the squares of what each adds, times the chance of missing a word. */
bool evidence_find_error(const struct side *side, double *error, struct error *err)
{
    *error = 0;
    if (side->metric->source == SOURCE_SERIES)
        return true;
    struct block_range range = {-1, side->tick, -1};
    if (side->metric->kind == METRIC_LEVEL)
        range.outliving = side->tick;
    struct variance variance = {side, 0};
    if (!scan_blocks(side->profile, range, add_variance, &variance, err))
        return false;
    *error = side->metric->scale * sqrt(variance.sum * (1 - side->profile->sample_rate));
    return true;
}

/* ---- The swing ---- */

/* The largest fall within a run of the changes. */
struct fall {
    size_t first, end;
    int64_t level, peak, largest;
};

struct swing_search {
    const struct selection *selection;
    size_t seen; /* changes */
    struct fall earlier, later;
};

static bool count_changes(void *context, const struct change *changes, size_t count,
                          struct error *err)
{
    (void)changes, (void)err;
    *(size_t *)context += count;
    return true;
}

static bool follow_falls(void *context, const struct change *changes, size_t count,
                         struct error *err)
{
    (void)err;
    struct swing_search *search = context;
    for (size_t i = 0; i < count; i++) {
        size_t index = search->seen++;
        struct fall *fall = index < search->earlier.end ? &search->earlier : &search->later;
        if (index < fall->first || !selection_keeps(search->selection, changes[i].node))
            continue;
        fall->level += changes[i].delta;
        if (fall->level > fall->peak)
            fall->peak = fall->level;
        if (fall->peak - fall->level > fall->largest)
            fall->largest = fall->peak - fall->level;
    }
    return true;
}

/* A fall must come in both halves of the run after its start-up. One that comes once is a release.
 */
bool evidence_find_swing(const struct side *side, double *swing, struct error *err)
{
    *swing = 0;
    if (side->metric->source == SOURCE_SERIES || side->metric->kind != METRIC_LEVEL)
        return true;
    struct pass pass = plan_side_pass(side);
    pass.last = (int64_t)profile_tick_count(side->profile) - 1;
    pass.wants_every_change = true;
    size_t count = 0;
    if (!pass_run(&pass, count_changes, &count, err))
        return false;

    size_t eighth = count / 8;
    struct swing_search search = {
        .selection = &side->selection,
        .earlier = {.first = 2 * eighth, .end = 5 * eighth},
        .later = {.first = 5 * eighth, .end = count},
    };
    if (!pass_run(&pass, follow_falls, &search, err))
        return false;
    *swing =
        side->metric->scale * fmin((double)search.earlier.largest, (double)search.later.largest);
    return true;
}
