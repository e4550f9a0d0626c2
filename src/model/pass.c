/* A pass is cut into pieces, each of which gives one batch: a slice of a series, or in a trace a
 * chunk or a whole stretch. For ticks 9 to 70 of a log with these stretches, and no borders:
 *
 *     stretches   0 to 23         24 to 47   48 to 71
 *     pieces      chunks 1, 2     stretch 1  chunks 6, 7, 8        (a chunk has 8 ticks here)
 */
#include "model/pass.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/in_order.h"
#include "model/log/derive.h"
#include "model/log/scan.h"
#include "model/log/stretches.h"

#define SLICE_SIZE ((size_t)16384) /* changes */

struct piece {
    bool is_stretch;
    uint32_t index; /* of the chunk or the stretch */
};

struct batch {
    struct series series;
    double magnitude;
    struct chunk chunk;
};

struct run {
    const struct pass *pass;
    change_visitor *visit;
    void *context;
    struct batch batches[IN_ORDER_SLOTS];

    const struct change *changes; /* of a series */
    size_t change_count;

    struct derivation derivation; /* of a trace */
    ARRAY(struct piece) pieces;
    double magnitude;
};

static void sift_batch(const struct pass *pass, struct series *batch)
{
    if (pass->sift)
        batch->changes.count =
            pass->sift(pass->sift_context, batch->changes.items, batch->changes.count);
}

static bool take_batch(void *context, size_t piece, size_t slot, bool *done, struct error *err)
{
    (void)piece, (void)done;
    struct run *run = context;
    const struct batch *batch = &run->batches[slot];
    run->magnitude += batch->magnitude;
    if (!metric_check_magnitude(run->pass->metric, run->magnitude, err))
        return error_prefix(err, "%s", run->derivation.log->store->name);
    return run->visit(run->context, batch->series.changes.items, batch->series.changes.count, err);
}

/* ---- A series in memory ---- */

static size_t find_slice(const struct pass *pass, size_t *first)
{
    const struct series *series = &pass->metric->series;
    *first = 0;
    if (pass->metric->kind == METRIC_WHOLE_RUN)
        return series->changes.count;
    *first = series_count_before(series, pass->after + 1);
    return series_count_before(series, pass->last + 1) - *first;
}

static bool copy_slice(void *context, size_t piece, size_t slot, struct error *err)
{
    struct run *run = context;
    struct series *batch = &run->batches[slot].series;
    size_t left = run->change_count - piece * SLICE_SIZE;
    size_t count = left < SLICE_SIZE ? left : SLICE_SIZE;
    batch->changes.count = 0;
    if (!array_append(&batch->changes, run->changes + piece * SLICE_SIZE, count))
        return error_memory(err);
    sift_batch(run->pass, batch);
    return true;
}

static bool run_on_series(struct run *run, struct error *err)
{
    size_t first;
    run->change_count = find_slice(run->pass, &first);
    if (run->change_count == 0)
        return true;
    run->changes = run->pass->metric->series.changes.items + first;
    if (!run->pass->sift)
        return run->visit(run->context, run->changes, run->change_count, err);
    size_t slices = (run->change_count + SLICE_SIZE - 1) / SLICE_SIZE;
    return in_order_run(&(struct in_order){slices, copy_slice, take_batch, run}, err);
}

/* ---- A trace ---- */

/* Whether a border lies at the first of two ticks or between them. */
static bool has_border_within(const instant_list *borders, int64_t first, int64_t last)
{
    if (!borders)
        return false;
    size_t low = 0;
    size_t high = borders->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (borders->items[middle].tick < first)
            low = middle + 1;
        else
            high = middle;
    }
    return low < borders->count && borders->items[low].tick < last;
}

static bool can_use_stretch(const struct run *run, const struct stretch_entry *stretch)
{
    const struct derivation *derivation = &run->derivation;
    if (run->pass->wants_every_change || derivation->filter)
        return false;
    if (derivation->source == SOURCE_SAMPLE_LIFETIMES)
        return false;
    if (derivation->log->has_stale_block_sums && source_counts_blocks(derivation->source))
        return false;
    int64_t first = log_first_tick(derivation->log, stretch->first_chunk);
    int64_t last = (int64_t)log_first_tick(derivation->log, stretch->end_chunk) - 1;
    if (first <= derivation->after || last > derivation->last)
        return false;
    return !has_border_within(run->pass->borders, first, last);
}

/* False when memory runs out. */
static bool list_pieces(struct run *run)
{
    struct derivation *derivation = &run->derivation;
    const struct block_log *log = derivation->log;
    size_t chunk = log_chunk_of(log, derivation->after + 1);
    size_t end = log_chunk_of(log, derivation->last) + 1;

    bool has_stretches = false;
    size_t next = 0; /* the first stretch that starts at the chunk or later */
    const struct stretch_entry *stretches = log->stretches.items;
    while (chunk < end) {
        while (next < log->stretches.count && stretches[next].first_chunk < chunk)
            next++;
        bool starts_stretch = next < log->stretches.count && stretches[next].first_chunk == chunk;
        if (starts_stretch && can_use_stretch(run, &stretches[next])) {
            if (!array_push(&run->pieces, (struct piece){true, next}))
                return false;
            chunk = stretches[next].end_chunk;
            has_stretches = true;
        } else {
            if (!array_push(&run->pieces, (struct piece){false, chunk}))
                return false;
            chunk++;
        }
    }

    bool is_level = block_event_sign(BLOCK_COLLECTED, derivation->source) < 0;
    bool wants_one_sum = !run->pass->wants_every_change && !run->pass->borders;
    derivation->only_survivors =
        is_level && wants_one_sum && derivation->after < 0 && !has_stretches;
    return true;
}

static bool derive_piece(void *context, size_t index, size_t slot, struct error *err)
{
    struct run *run = context;
    const struct derivation *derivation = &run->derivation;
    struct piece piece = run->pieces.items[index];
    struct batch *batch = &run->batches[slot];
    struct series *series = &batch->series;
    series->changes.count = 0;
    if (piece.is_stretch) {
        if (!stretch_read(derivation->log, piece.index, derivation->source, &batch->chunk.coder,
                          series, err))
            return false;
    } else if (!derivation_skips(derivation, piece.index)) {
        if (!derive_changes(derivation, piece.index, &batch->chunk, series, err))
            return false;
    }
    batch->magnitude = series_magnitude(series);
    sift_batch(run->pass, series);
    return true;
}

static bool run_on_log(struct run *run, struct error *err)
{
    const struct pass *pass = run->pass;
    const struct block_log *log = pass->profile->log;
    run->derivation = (struct derivation){
        .log = log,
        .source = pass->metric->source,
        .word_bytes = pass->profile->word_bytes,
        .after = pass->after,
        .last = pass->last,
    };
    if (pass->filter && block_filter_in_use(pass->filter))
        run->derivation.filter = pass->filter;
    if (pass->metric->kind == METRIC_WHOLE_RUN) {
        run->derivation.after = -1;
        run->derivation.last = (int64_t)log_tick_count(log) - 1;
    }
    assert(run->derivation.last < (int64_t)log_tick_count(log));
    if (run->derivation.after >= run->derivation.last)
        return true;
    if (!list_pieces(run))
        return error_memory(err);
    return in_order_run(&(struct in_order){run->pieces.count, derive_piece, take_batch, run}, err);
}

/* ---- A window of a trace ---- */

struct window_run {
    struct run *run;
    struct error *err;
    bool has_failed;
};

static bool hand_over_batch(struct run *run, struct error *err)
{
    struct batch *batch = &run->batches[0];
    batch->magnitude = series_magnitude(&batch->series);
    sift_batch(run->pass, &batch->series);
    bool ok = take_batch(run, 0, 0, NULL, err);
    batch->series.changes.count = 0;
    return ok;
}

static bool take_block(void *context, const struct block *block)
{
    struct window_run *scan = context;
    const struct pass *pass = scan->run->pass;
    if (pass->filter && !block_passes(block, pass->filter, pass->profile->word_bytes))
        return true;
    int64_t weight = window_weight(&pass->window, block, pass->metric->source);
    if (weight == 0)
        return true;
    struct series *series = &scan->run->batches[0].series;
    series->changes.items[series->changes.count++] =
        (struct change){block->allocated, block->node, weight};
    if (series->changes.count == SLICE_SIZE)
        scan->has_failed = !hand_over_batch(scan->run, scan->err);
    return !scan->has_failed;
}

static bool run_on_window(struct run *run, struct error *err)
{
    const struct pass *pass = run->pass;
    run->derivation.log = pass->profile->log;
    if (!array_reserve(&run->batches[0].series.changes, SLICE_SIZE))
        return error_memory(err);
    struct window_run scan = {run, err, false};
    struct block_range range = {-1, pass->last, pass->after};
    if (!scan_blocks(pass->profile, range, take_block, &scan, err) || scan.has_failed)
        return false;
    return hand_over_batch(run, err);
}

/* ---- Any of them ---- */

bool pass_run(const struct pass *pass, change_visitor *visit, void *context, struct error *err)
{
    assert(-1 <= pass->after && pass->after <= pass->last);
    if (!profile_need(pass->profile, PART_SERIES, pass->metric - pass->profile->metrics, err))
        return false;
    struct run run = {.pass = pass, .visit = visit, .context = context};
    bool ok;
    if (pass->metric->source == SOURCE_SERIES)
        ok = run_on_series(&run, err);
    else if (pass->window.given)
        ok = run_on_window(&run, err);
    else
        ok = run_on_log(&run, err);
    for (size_t i = 0; i < IN_ORDER_SLOTS; i++) {
        array_free(&run.batches[i].series.changes);
        chunk_free(&run.batches[i].chunk);
    }
    array_free(&run.pieces);
    return ok;
}

size_t pass_size(const struct pass *pass)
{
    size_t first;
    if (pass->metric->source == SOURCE_SERIES)
        return find_slice(pass, &first);
    if (pass->metric->kind == METRIC_WHOLE_RUN)
        return profile_tick_count(pass->profile);
    return pass->last - pass->after;
}

static bool add_to_sum(void *context, const struct change *changes, size_t count, struct error *err)
{
    (void)err;
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += changes[i].delta;
    *(int64_t *)context += sum;
    return true;
}

bool pass_add_up(const struct pass *pass, int64_t *sum, struct error *err)
{
    *sum = 0;
    return pass_run(pass, add_to_sum, sum, err);
}

static bool search_batch(void *context, const struct change *changes, size_t count,
                         struct error *err)
{
    (void)err;
    peak_search_add(context, changes, count);
    return true;
}

bool pass_find_peak(const struct pass *pass, int64_t first, int64_t *peak, struct error *err)
{
    assert(0 <= first && first <= pass->last);
    struct pass before = *pass;
    before.after = -1;
    before.last = first;
    before.borders = NULL;
    before.wants_every_change = false;
    int64_t sum;
    if (!pass_add_up(&before, &sum, err))
        return false;

    struct pass rest = *pass;
    rest.after = first;
    rest.wants_every_change = true;
    struct peak_search search = peak_search_start(sum, first);
    if (!pass_run(&rest, search_batch, &search, err))
        return false;
    *peak = peak_search_result(&search);
    return true;
}
