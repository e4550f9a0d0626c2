/* What the chart shows, and how its layers look. canvas.c draws it. */
#include "tui/plot.h"

#include <assert.h>
#include <string.h>

#include "tui/app.h"

void plot_reset(struct plot *plot)
{
    chart_free(&plot->chart);
    *plot = (struct plot){0};
}

void palette_free(struct palette *palette)
{
    map_free(&palette->ink_of_key);
}

/* How good a claim a group has to an ink. */
enum claim {
    CLAIM_OWNER,  /* it had the ink last */
    CLAIM_FORMER, /* it had it before another did */
    CLAIM_NONE,
};

static bool has_claim(const struct palette *palette, uint64_t key, uint32_t ink, enum claim claim)
{
    if (claim == CLAIM_NONE)
        return true;
    if (map_get(&palette->ink_of_key, key) != ink)
        return false;
    return claim == CLAIM_FORMER || palette->owners[ink] == key;
}

static void choose_inks(struct plot *plot, struct palette *palette)
{
    const struct chart *chart = &plot->chart;
    assert(chart->layer_count <= COUNT_OF(plot->inks));
    for (size_t i = 0; i < chart->layer_count; i++)
        if (strcmp(chart->layers[i].group->key, KEY_OTHER) == 0)
            plot->inks[i] = INK_OTHER;

    bool is_taken[LAYER_INKS] = {false};
    for (enum claim claim = CLAIM_OWNER; claim <= CLAIM_NONE; claim++) {
        for (size_t i = 0; i < chart->layer_count; i++) {
            const char *text = chart->layers[i].group->key;
            uint64_t key = hash_bytes(text, strlen(text));
            for (uint32_t ink = 0; ink < LAYER_INKS && plot->inks[i] == INK_DEFAULT; ink++) {
                if (is_taken[ink] || !has_claim(palette, key, ink, claim))
                    continue;
                is_taken[ink] = true;
                plot->inks[i] = INK_LAYER + ink;
                palette->owners[ink] = key;
                (void)map_put(&palette->ink_of_key, key, ink); /* or else it is forgotten */
            }
        }
    }
}

const struct group *plot_footprint_group(enum footprint_part part)
{
    static const struct group groups[FOOTPRINT_PARTS];
    return &groups[part];
}

/* False when memory runs out. */
static bool chart_footprint(struct plot *plot, const struct profile *profile,
                            const struct footprint *footprint)
{
    static const struct metric size = {
        .name = "resident size", .unit = "bytes", .kind = METRIC_LEVEL};
    size_t count = footprint->count;
    struct chart *chart = &plot->chart;
    *chart = (struct chart){
        .metric = &size,
        .times = array_new(count, sizeof *chart->times),
        .ticks = array_new(count, sizeof *chart->ticks),
        .totals = array_new(count, sizeof *chart->totals),
        .layers = array_new(FOOTPRINT_PARTS, sizeof *chart->layers),
        .values = array_new(FOOTPRINT_PARTS * count, sizeof *chart->values),
    };
    if (!chart->times || !chart->ticks || !chart->totals || !chart->layers || !chart->values)
        return false;

    chart->count = count;
    for (size_t i = 0; i < count; i++) {
        chart->times[i] = profile->snapshots.items[i].time;
        chart->ticks[i] = profile->snapshots.items[i].tick;
        chart->totals[i] = footprint->points[i].resident;
        /* The last point before the stretch still holds at its start. */
        bool is_higher =
            chart->times[i] <= plot->end && chart->totals[i] >= chart->totals[chart->peak];
        if (chart->times[i] <= plot->start || is_higher)
            chart->peak = i;
    }
    chart->layer_count = FOOTPRINT_PARTS;
    for (enum footprint_part part = 0; part < FOOTPRINT_PARTS; part++) {
        int64_t *values = chart->values + part * count;
        for (size_t i = 0; i < count; i++)
            values[i] = footprint->points[i].parts[part];
        chart->layers[part] = (struct layer){plot_footprint_group(part), values};
        plot->inks[part] = part == FOOTPRINT_OTHER ? INK_OTHER : INK_LAYER + part;
    }
    return true;
}

static void load_footprint(struct app *app)
{
    const struct profile *profile = app->session->profile;
    app->plot.is_plain = false;
    struct footprint footprint;
    struct error err;
    if (!footprint_is_known(profile) ||
        !app_check(app, footprint_make(&footprint, profile, &err), &err))
        return;
    if (!chart_footprint(&app->plot, profile, &footprint))
        app_say_out_of_memory(app);
    footprint_free(&footprint);
}

void plot_refresh(struct app *app)
{
    struct plot *plot = &app->plot;
    const struct state *state = &app->state;
    if (plot->version == state->selection_version)
        return;
    plot_reset(plot);
    plot->version = state->selection_version;
    plot->is_plain = app_view(app) != app_table(app);
    plot->start = state->is_zoomed ? state->zoom_start : chart_axis_start(app->session->profile);
    plot->end = state->is_zoomed ? state->zoom_end : app->session->profile->duration;
    if (app_view(app)->type->flags & VIEW_FOOTPRINT) {
        load_footprint(app);
        return;
    }

    struct query query = view_query(app_view(app));
    state_use_zoom(state, &query);
    query.limit = LAYER_INKS;
    query.both = true;
    struct error err;
    if (!app_check(app, query_chart(app->session->engine, &query, &plot->chart, &err), &err))
        plot->chart = (struct chart){0};
    plot->heap = chart_heap_line(app->session->profile, &query, &plot->chart);
    if (plot->chart.base) {
        plot->base_heap = chart_heap_line(app->session->base, &query, plot->chart.base);
        plot->heap.is_drawn = false; /* the base's total has its place */
    }
    if (plot->heap.counter && app->heap_line != HEAP_LINE_BY_RULE)
        plot->heap.is_drawn = app->heap_line == HEAP_LINE_ON;
    if (!plot->is_plain)
        choose_inks(plot, &app->palette);
}

void plot_switch_heap_line(struct app *app)
{
    if (!(app_view(app)->type->flags & VIEW_TIMED)) {
        app_say(app, "This view has no chart");
        return;
    }
    plot_refresh(app);
    struct heap_line *heap = &app->plot.heap;
    if (!heap->counter) {
        app_say(app, "The size of the heap goes only with all the live bytes of a profile that "
                     "records it");
        return;
    }
    heap->is_drawn = !heap->is_drawn;
    app->heap_line = heap->is_drawn ? HEAP_LINE_ON : HEAP_LINE_OFF;
}

struct overlay plot_overlay(struct app *app, bool is_base)
{
    const struct plot *plot = &app->plot;
    const struct profile *profile = is_base ? app->session->base : app->session->profile;
    const struct counter *heap = is_base ? plot->base_heap.counter : plot->heap.counter;
    if (plot->heap.is_drawn && heap)
        return (struct overlay){"heap size", profile, NULL, heap->values.items, heap->values.count};
    const struct chart *base = plot->chart.base;
    if (base && !is_base)
        return (struct overlay){"base", app->session->base, base->times, base->totals, base->count};
    return (struct overlay){0};
}

static double overlay_time(const struct overlay *overlay, size_t index)
{
    return overlay->times ? overlay->times[index] : overlay->profile->snapshots.items[index].time;
}

int64_t plot_overlay_before(const struct overlay *overlay, double time)
{
    int64_t value = -1;
    for (size_t i = 0; i < overlay->count && overlay_time(overlay, i) < time; i++)
        value = overlay->values[i];
    return value;
}

int64_t plot_overlay_highest(const struct overlay *overlay, double start, double end)
{
    int64_t highest = plot_overlay_before(overlay, start);
    for (size_t i = 0; i < overlay->count && overlay_time(overlay, i) <= end; i++)
        if (overlay_time(overlay, i) >= start && overlay->values[i] > highest)
            highest = overlay->values[i];
    return highest;
}

enum ink plot_layer_ink(const struct plot *plot, int layer)
{
    if (layer == NO_LAYER)
        return INK_DEFAULT;
    if (plot->is_plain)
        return INK_LAYER;
    return layer == MIXED_LAYERS ? INK_OTHER : plot->inks[layer];
}

enum ink plot_ink(const struct plot *plot, const struct group *group)
{
    for (size_t i = 0; i < plot->chart.layer_count; i++)
        if (plot->chart.layers[i].group == group)
            return plot_layer_ink(plot, (int)i);
    return plot->chart.count ? INK_OTHER : INK_LAYER;
}

bool plot_is_solid(const struct screen *screen)
{
    return screen_has_colour(screen) && screen_has_unicode(screen);
}

void plot_draw_fill(struct pen *pen, enum ink ink)
{
    static const uint32_t shades[] = U"░█▒▓╬#=", letters[] = U".#=%+*o";
    const uint32_t *patterns = screen_has_unicode(pen->screen) ? shades : letters;

    pen_character(pen, INKED(ink), plot_is_solid(pen->screen) ? U'█' : patterns[ink - INK_OTHER]);
}

void plot_draw_swatch(const struct plot *plot, struct pen *pen, const struct group *group)
{
    enum ink ink = plot_ink(plot, group);
    struct pen cell = pen_take(pen, 1);
    if (screen_has_few_colours(cell.screen))
        cell.paper = INK_DEFAULT; /* so that a selected row's keeps its ink */
    if (plot_is_solid(cell.screen))
        pen_character(&cell, INKED(ink), U'■');
    else
        plot_draw_fill(&cell, ink);
}
