/* The flame graph, hanging from its root. Boxes are coloured by source file, or in a difference by
 * how much they grew or shrank. */
#include <math.h>
#include <string.h>

#include "answer/flame.h"
#include "answer/search.h"
#include "export/picture/plot.h"

#define BOX_LIMIT 100000
#define USUAL_ROWS 80
#define ROW_LIMIT 400 /* for a flame graph that is asked for as it is on the screen */
#define ROW_HEIGHT 19
#define NARROWEST_BOX .5
#define NARROWEST_LABEL 26
#define COLOR_GREW 0xf07c6c
#define COLOR_SHRANK 0x6ea6e8
#define COLOR_SAME 0xe8e8e8

/* The boxes that share a colour. */
struct family {
    const char *name;
    double area;
};

struct drawing {
    struct scene *scene;
    struct flame flame;
    struct summary searched; /* what a search covers: the selection, whatever the zoom */
    int64_t matched;
    struct axis axis;
    const struct group *root; /* the last of the path, if there is one */
    size_t rows, row_limit;
    uint32_t deepest;  /* of the boxes that are wide enough to be drawn */
    bool omits_narrow; /* some box is not */
    struct names family_names;
    ARRAY(struct family) families; /* the largest first, once they are ranked */
};

/* In a difference: old plus new, so that what has gone shows too. */
static double weight(const struct box *box)
{
    return fabs((double)box->old) + fabs((double)box->old + (double)box->value);
}

static bool is_wide(const struct drawing *drawing, const struct box *box)
{
    return axis_place(&drawing->axis, weight(box)) - drawing->axis.start >= NARROWEST_BOX;
}

static const char *family_name(const struct box *box)
{
    return box->group->file ? box->group->file : box->group->name;
}

static int compare_families(const void *left, const void *right)
{
    const struct family *a = left, *b = right;
    return a->area != b->area ? (a->area < b->area ? 1 : -1) : strcmp(a->name, b->name);
}

static bool add_to_family(struct drawing *drawing, const struct box *box, struct error *err)
{
    const char *name = family_name(box);
    name_id id = names_add(&drawing->family_names, name, strnlen(name, NAME_LIMIT), err);
    if (!id)
        return false;
    if (id > drawing->families.count && !array_push(&drawing->families, (struct family){name, 0}))
        return error_memory(err);
    drawing->families.items[id - 1].area += weight(box);
    return true;
}

/* Counts the rows, and ranks the families. */
static bool survey(struct drawing *drawing, struct error *err)
{
    drawing->rows = 1;
    for (size_t i = 1; i < drawing->flame.count; i++) {
        const struct box *box = &drawing->flame.boxes[i];
        drawing->omits_narrow |= box->pruned || !is_wide(drawing, box);
        if (!is_wide(drawing, box))
            continue;
        if (box->depth > drawing->deepest)
            drawing->deepest = box->depth;
        if (box->depth >= drawing->row_limit)
            continue;
        if (box->depth >= drawing->rows)
            drawing->rows = box->depth + 1;
        if (!add_to_family(drawing, box, err))
            return false;
    }
    if (drawing->families.count)
        qsort(drawing->families.items, drawing->families.count, sizeof(struct family),
              compare_families);
    return true;
}

/* Light, since labels go on top. */
static uint32_t family_color(size_t rank)
{
    return plot_blend(rank < PLOT_COLOR_COUNT ? plot_color(rank) : COLOR_OTHER, 0xffffff, .42);
}

static uint32_t box_color(const struct drawing *drawing, const struct box *box)
{
    if (box->matches)
        return COLOR_MATCH;
    if (drawing->flame.has_search && !drawing->flame.summary.is_difference)
        return COLOR_SAME;
    if (drawing->flame.summary.is_difference) {
        double change = weight(box) > 0 ? (double)box->value / weight(box) : 0;
        return plot_blend(COLOR_SAME, change > 0 ? COLOR_GREW : COLOR_SHRANK,
                          sqrt(fmin(fabs(change), 1)));
    }
    for (size_t rank = 0; box->group && rank < drawing->families.count && rank < PLOT_COLOR_COUNT;
         rank++)
        if (strcmp(drawing->families.items[rank].name, family_name(box)) == 0)
            return family_color(rank);
    return family_color(PLOT_COLOR_COUNT);
}

/* The name, and the amount if there is room for all of both: half a number would mislead. */
static void draw_label(struct drawing *drawing, const struct box *box, double left, double right,
                       double y)
{
    const struct summary *summary = &drawing->flame.summary;
    const struct group *group = box->group ? box->group : drawing->root;
    const char *name = group ? group->name : "all";
    struct label amount =
        (summary->is_difference ? units_change : units_amount)(box->value, summary->metric->unit);
    double amount_room = (double)(strlen(amount.text) + 2) * PLOT_CHARACTER_WIDTH;
    bool both = (double)strlen(name) * PLOT_CHARACTER_WIDTH + amount_room <= right - left;

    struct text_style style =
        plot_style(COLOR_INK, ALIGN_LEFT, right - left - (both ? amount_room : 0));
    style.size--;
    style.keeps_end = group && group->line > 0 && strchr(name, ':');
    plot_name(drawing->scene, left, y, style, name, plot_function_beside(group));
    style.alignment = ALIGN_RIGHT;
    style.room = 0;
    if (both)
        scene_text(drawing->scene, right, y, style, amount.text);
}

static void draw_box(struct drawing *drawing, const struct box *box, double offset, double top)
{
    double left = axis_place(&drawing->axis, offset);
    double right = axis_place(&drawing->axis, offset + weight(box));
    double gap = right - left > 3 ? .75 : 0;
    scene_rectangle(drawing->scene,
                    (struct rectangle){left, top, right - gap, top + ROW_HEIGHT - 1},
                    box_color(drawing, box));
    if (!box->matches && (box->matched != 0 || box->old_matched != 0))
        scene_rectangle(
            drawing->scene,
            (struct rectangle){left, top + ROW_HEIGHT - 3.5, right - gap, top + ROW_HEIGHT - 1},
            plot_blend(COLOR_MATCH, 0, .15));
    if (right - left >= NARROWEST_LABEL)
        draw_label(drawing, box, left + 4, right - 4, top + (ROW_HEIGHT - 1) / 2.0);
}

static void draw_boxes(struct drawing *drawing, double top)
{
    /* In each row, where the next child of the box above starts. */
    double next[ROW_LIMIT + 1] = {0};
    for (size_t i = 0; i < drawing->flame.count; i++) {
        const struct box *box = &drawing->flame.boxes[i];
        if (box->depth >= drawing->row_limit)
            continue;
        if (is_wide(drawing, box))
            draw_box(drawing, box, next[box->depth], top + box->depth * ROW_HEIGHT);
        next[box->depth + 1] = next[box->depth];
        next[box->depth] += weight(box);
    }
}

static void draw_legend(struct drawing *drawing)
{
    static const struct legend_entry changes[] = {
        {.color = COLOR_GREW, .name = "grew"},
        {.color = COLOR_SAME, .name = "stayed the same"},
        {.color = COLOR_SHRANK, .name = "shrank"},
    };
    if (drawing->flame.summary.is_difference) {
        plot_legend(drawing->scene, changes, COUNT_OF(changes), 4);
        return;
    }
    if (drawing->flame.has_search)
        return;
    struct legend_entry entries[PLOT_COLOR_COUNT + 1];
    size_t count = 0;
    for (; count < drawing->families.count && count < COUNT_OF(entries); count++)
        entries[count] = (struct legend_entry){
            .color = family_color(count),
            .name = count < PLOT_COLOR_COUNT ? drawing->families.items[count].name : "other"};
    plot_legend(drawing->scene, entries, count, 4);
}

static bool is_cut(const struct drawing *drawing)
{
    return drawing->deepest >= drawing->row_limit;
}

static void note_omissions(struct drawing *drawing)
{
    struct sentence note = {""};
    if (is_cut(drawing))
        sentence_append(&note,
                        "The stacks go deeper than is shown: these are %zu of at least %zu rows. ",
                        drawing->rows, (size_t)drawing->deepest + 1);
    if (drawing->omits_narrow)
        sentence_append(&note, "Boxes of less than %.2f%% are too narrow to be drawn.",
                        100 * NARROWEST_BOX / (drawing->axis.end - drawing->axis.start));
    plot_note(drawing->scene, note.text);
}

static void describe_matches(const struct drawing *drawing, const char *search, struct buffer *text)
{
    const struct summary *summary = &drawing->searched;
    int64_t matched = drawing->matched;
    buffer_printf(
        text,
        ". Boxes that match \"%s\" are yellow, and other boxes with stacks of theirs underlined: ",
        search);
    if (summary->is_difference)
        buffer_puts(text, units_change(matched, summary->metric->unit).text);
    else
        buffer_puts(text, units_amount(matched, summary->metric->unit).text);
    if (!summary->is_difference && summary->total != 0)
        buffer_printf(text, " (%s)", units_share(matched, summary->total).text);
}

static void draw_heading(struct drawing *drawing, const struct export_request *request,
                         const struct query *query)
{
    struct buffer subject = {0}, finding = {0};
    buffer_printf(&subject, "flame graph by %s", grouping_names[query->by]);
    buffer_puts(&finding,
                describe_summary(request->session->profile, &drawing->flame.summary).text);
    buffer_printf(&finding, ". %s are below", query->inverted ? "Callees" : "Callers");
    if (query->fold)
        buffer_puts(&finding, ", with recursion folded");
    size_t steps = request->box.count;
    if (steps > 0)
        buffer_printf(&finding, ". Zoomed to %s, %zu row%s down", drawing->root->name, steps,
                      steps == 1 ? "" : "s");
    if (query->search && !drawing->flame.summary.is_unknown) {
        describe_matches(drawing, query->search, &finding);
        if (steps > 0)
            buffer_puts(&finding, " in the whole selection, without the zoom");
    }
    plot_heading(drawing->scene, request, &subject, &finding);
    plot_callers_warning(drawing->scene, request);
    buffer_free(&subject);
    buffer_free(&finding);
}

static void draw(struct drawing *drawing)
{
    const struct summary *summary = &drawing->flame.summary;
    double top = drawing->scene->height;
    struct rectangle area = {drawing->axis.start, top, drawing->axis.end,
                             top + (double)drawing->rows * ROW_HEIGHT + 6};
    const char *widths = summary->is_difference ? ", old plus new" : "";
    if (compares_changes(summary))
        widths = ", the base's change plus the new run's";
    char title[128];
    snprintf(title, sizeof title, "%s%s", summary->metric->name, widths);
    plot_x_axis(drawing->scene, &drawing->axis, area, title);
    draw_boxes(drawing, top);
    note_omissions(drawing);
    draw_legend(drawing);
}

static void drawing_free(struct drawing *drawing)
{
    flame_free(&drawing->flame);
    names_free(&drawing->family_names);
    array_free(&drawing->families);
}

static bool prepare(struct drawing *drawing, struct engine *engine, const struct query *query,
                    struct error *err)
{
    *drawing = (struct drawing){
        .scene = drawing->scene, .root = drawing->root, .row_limit = drawing->row_limit};
    if (!query_flame(engine, query, &drawing->flame, err))
        return false;
    drawing->axis =
        (struct axis){0, weight(&drawing->flame.boxes[0]), drawing->flame.summary.metric->unit,
                      PLOT_MARGIN, PLOT_WIDTH - PLOT_MARGIN};
    if (survey(drawing, err))
        return true;
    drawing_free(drawing);
    return false;
}

/* The zoomed graph knows only of the matches below its first box. */
static bool measure_matches(struct drawing *drawing, const struct export_request *request,
                            struct query query, struct error *err)
{
    struct box *first = &drawing->flame.boxes[0];
    drawing->searched = drawing->flame.summary;
    drawing->matched = first->matched;
    if (!query.search || request->box.count == 0)
        return true;

    first->matches = group_matches(drawing->root, query.search);
    query.path.count -= request->box.count;
    query.limit = 1;
    struct search_result found;
    if (!query_search(request->session->engine, &query, &found, err))
        return false;
    drawing->searched = found.summary;
    drawing->matched = found.matched;
    search_result_free(&found);
    return true;
}

static bool plot_query(const struct export_request *request, struct query query,
                       struct scene *scene, struct error *err)
{
    struct engine *engine = request->session->engine;
    bool is_as_on_screen = request->given & SCREEN_FLAME;
    struct drawing drawing = {.scene = scene,
                              .row_limit = is_as_on_screen ? ROW_LIMIT : USUAL_ROWS};
    if (query.path.count > 0) {
        const char *key = query.path.items[query.path.count - 1];
        drawing.root = engine_group(engine, &query, key, err);
        if (!drawing.root)
            return false;
    }
    if (!prepare(&drawing, engine, &query, err))
        return false;
    /* A path means something only folded or not as it was made. */
    if (is_cut(&drawing) && !is_as_on_screen && query.path.count == 0 && !query.fold) {
        drawing_free(&drawing);
        query.fold = true;
        if (!prepare(&drawing, engine, &query, err))
            return false;
    }

    if (!measure_matches(&drawing, request, query, err)) {
        drawing_free(&drawing);
        return false;
    }

    draw_heading(&drawing, request, &query);
    bool ok = true;
    if (weight(&drawing.flame.boxes[0]) == 0 || drawing.flame.summary.is_unknown)
        ok = plot_why_empty(scene, request, &query, err);
    else
        draw(&drawing);
    drawing_free(&drawing);
    return ok;
}

bool plot_flame(const struct export_request *request, struct scene *scene, struct error *err)
{
    if (!export_check_direction(request, err))
        return false;
    struct query whole = export_query_by_function(request);
    whole.limit = BOX_LIMIT;
    whole.inverted = export_flame_is_top_down(request);
    struct query query;
    if (!export_query_of_box(request, &whole, &query, err))
        return false;
    bool ok = plot_query(request, query, scene, err);
    array_free(&query.path);
    return ok;
}
