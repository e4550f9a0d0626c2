/* The parts that the plots share. */
#include "export/picture/plot.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

#define TITLE_SIZE 17
#define MARKS_ACROSS 9 /* the most steps on an axis */
#define MARKS_UP 7
#define SWATCH 12
#define AMOUNT_ROOM 96
#define SHARE_ROOM 56
#define COLUMN_GAP 36

size_t plot_limit(const struct export_request *request, size_t usual, size_t most)
{
    size_t limit = request->limit_given ? request->query->limit : usual;
    return limit && limit < most ? limit : most;
}

/* ---- Colours and text ---- */

uint32_t plot_blend(uint32_t from, uint32_t to, double share)
{
    uint32_t color = 0;
    for (int shift = 0; shift < 24; shift += 8)
        color |=
            (uint32_t)lround((from >> shift & 0xff) * (1 - share) + (to >> shift & 0xff) * share)
            << shift;
    return color;
}

uint32_t plot_color(size_t index)
{
    static const uint32_t colors[PLOT_COLOR_COUNT] = {
        0x4477c4, 0xf0923b, 0x3fa68a, 0xdb5a5a, 0x9470c9, 0xe6c544,
        0x5bbde0, 0xa5704c, 0xea8fbf, 0x86b94a, 0x2f5d73, 0xa83b78,
    };
    return plot_blend(colors[index % PLOT_COLOR_COUNT], 0xffffff,
                      index / PLOT_COLOR_COUNT % 2 ? .5 : 0);
}

struct text_style plot_style(uint32_t color, enum alignment alignment, double room)
{
    return (struct text_style){
        .size = PLOT_FONT_SIZE, .color = color, .alignment = alignment, .room = room};
}

/* ---- Heading ---- */

static void append_list(struct buffer *out, const char *option, const text_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        buffer_printf(out, "   --%s %s", option, list->items[i]);
}

static void append_filters(struct buffer *out, const struct query *query)
{
    if (query->user_code)
        buffer_puts(out, "   --user-code");
    append_list(out, "library", &query->library);
    append_list(out, "mine", &query->mine);
    append_list(out, "focus", &query->focus);
    append_list(out, "ignore", &query->ignore);
    append_list(out, "hide", &query->hide);
    append_list(out, "path", &query->path);
    const char *block_filter = block_filter_in_use(&query->blocks);
    if (block_filter)
        buffer_printf(out, "   (blocks filtered by --%s)", block_filter);
}

void plot_heading(struct scene *scene, const struct export_request *request,
                  const struct buffer *subject, const struct buffer *finding)
{
    const struct session *session = request->session;
    struct text_style style = plot_style(COLOR_INK, ALIGN_LEFT, scene->width - 2 * PLOT_MARGIN);
    struct text_style title_style = style;
    title_style.size = TITLE_SIZE;
    title_style.bold = true;

    struct buffer text = {0};
    buffer_puts(&text, session->name);
    if (session->base)
        buffer_printf(&text, " less %s", session->base_name);
    buffer_printf(&text, ": %s", buffer_text(subject));
    scene_text(scene, PLOT_MARGIN, PLOT_MARGIN + 4, title_style, buffer_text(&text));

    buffer_clear(&text);
    buffer_printf(&text, "%s.", buffer_text(finding));
    if (!session->profile->complete)
        buffer_puts(&text, " The profile is incomplete.");
    append_filters(&text, request->query);
    style.color = COLOR_FAINT_INK;
    scene_text(scene, PLOT_MARGIN, PLOT_MARGIN + 28, style, buffer_text(&text));

    scene->height = PLOT_MARGIN + 48;
    scene->failed |= text.failed || subject->failed || finding->failed;
    buffer_free(&text);
}

/* ---- Axes ---- */

double axis_place(const struct axis *axis, double value)
{
    double share = axis->high > axis->low ? (value - axis->low) / (axis->high - axis->low) : 0;
    return axis->start + fmin(fmax(share, 0), 1) * (axis->end - axis->start);
}

double axis_round_up(double high)
{
    double step = fmax(units_round_step(fmax(high, 1) / MARKS_UP), 1);
    return fmax(ceil(high / step), 1) * step;
}

/* All marks of an axis have one prefix, and as many digits as it takes to tell them apart. */
static struct label mark_label(const struct axis *axis, double value)
{
    static const char *const sizes[] = {"B", "kB", "MB", "GB", "TB", NULL};
    static const char *const durations[] = {"us", "ms", "s", NULL};
    double factor = units_are_seconds(axis->unit) ? 1e6 : 1;
    const char *const *symbol = NULL;
    if (units_quantity(axis->unit) == QUANTITY_BYTES)
        symbol = sizes;
    else if (units_are_seconds(axis->unit) || units_quantity(axis->unit) == QUANTITY_MICROSECONDS)
        symbol = durations;
    else
        return units_amount(llround(fmin(value, 9e18)), axis->unit);

    for (; symbol[1] && axis->high * factor >= 1000; symbol++)
        factor /= 1000;
    struct label label;
    snprintf(label.text, sizeof label.text, "%.12g %s", value * factor, *symbol);
    return label;
}

/* Stores the round values on the axis, at most `steps` + 1, and returns their number. */
static size_t find_marks(const struct axis *axis, size_t steps, double *marks)
{
    double least = units_are_seconds(axis->unit) ? 1e-9 : 1;
    double step = units_round_step(fmax((axis->high - axis->low) / (double)steps, least));
    double first = ceil(axis->low / step - 1e-9);
    size_t count = 0;
    for (; count <= steps && (first + (double)count) * step <= axis->high + step * 1e-9; count++)
        marks[count] = (first + (double)count) * step;
    return count;
}

void plot_x_axis(struct scene *scene, const struct axis *axis, struct rectangle area,
                 const char *title)
{
    double marks[MARKS_ACROSS + 1];
    size_t count = find_marks(axis, MARKS_ACROSS, marks);
    struct text_style style = plot_style(COLOR_FAINT_INK, ALIGN_CENTRE, 0);
    for (size_t i = 0; i < count; i++) {
        double x = axis_place(axis, marks[i]);
        scene_line(scene, SHAPE_LINE, (struct point){x, area.top}, (struct point){x, area.bottom},
                   COLOR_GRID);
        scene_line(scene, SHAPE_LINE, (struct point){x, area.bottom},
                   (struct point){x, area.bottom + 4}, COLOR_FAINT_INK);
        style.alignment = x > scene->width - 2 * PLOT_MARGIN ? ALIGN_RIGHT : ALIGN_CENTRE;
        scene_text(scene, x, area.bottom + 15, style, mark_label(axis, marks[i]).text);
    }
    scene_line(scene, SHAPE_LINE, (struct point){area.left, area.bottom},
               (struct point){area.right, area.bottom}, COLOR_FAINT_INK);
    style.alignment = ALIGN_CENTRE;
    scene_text(scene, (area.left + area.right) / 2, area.bottom + 34, style, title);
    scene->height = area.bottom + 48;
}

void plot_y_axis(struct scene *scene, const struct axis *axis, struct rectangle area)
{
    double marks[MARKS_UP + 1];
    size_t count = find_marks(axis, MARKS_UP, marks);
    for (size_t i = 0; i < count; i++) {
        double y = axis_place(axis, marks[i]);
        scene_line(scene, SHAPE_LINE, (struct point){area.left, y}, (struct point){area.right, y},
                   COLOR_GRID);
        scene_text(scene, area.left - 8, y, plot_style(COLOR_FAINT_INK, ALIGN_RIGHT, 0),
                   mark_label(axis, marks[i]).text);
    }
}

const char *plot_time_title(const struct profile *profile)
{
    switch (units_quantity(profile->time_unit)) {
    case QUANTITY_SECONDS:
        return "time";
    case QUANTITY_CPU_SECONDS:
        return "CPU time";
    default:
        return profile->time_unit;
    }
}

/* ---- Legend ---- */

static void draw_entry(struct scene *scene, const struct legend_entry *entry, double left,
                       double right, double y)
{
    if (entry->kind == SHAPE_AREA)
        scene_rectangle(scene,
                        (struct rectangle){left, y - SWATCH / 2.0, left + SWATCH, y + SWATCH / 2.0},
                        entry->color);
    else
        scene_line(scene, entry->kind, (struct point){left, y}, (struct point){left + SWATCH, y},
                   entry->color);
    left += SWATCH + 8;
    if (*entry->amount.text) {
        scene_text(scene, right, y, plot_style(COLOR_FAINT_INK, ALIGN_RIGHT, 0), entry->share.text);
        scene_text(scene, right - SHARE_ROOM, y, plot_style(COLOR_INK, ALIGN_RIGHT, 0),
                   entry->amount.text);
        right -= SHARE_ROOM + AMOUNT_ROOM;
    }
    scene_text(scene, left, y, plot_style(COLOR_INK, ALIGN_LEFT, right - left), entry->name);
}

void plot_legend(struct scene *scene, const struct legend_entry *entries, size_t count,
                 size_t columns)
{
    size_t rows = (count + columns - 1) / columns;
    double pitch = (scene->width - 2.0 * PLOT_MARGIN + COLUMN_GAP) / (double)columns;
    for (size_t i = 0; i < count; i++) {
        size_t column = i / rows, row = i % rows;
        double left = PLOT_MARGIN + (double)column * pitch;
        draw_entry(scene, &entries[i], left, left + pitch - COLUMN_GAP,
                   scene->height + ((double)row + .5) * PLOT_LINE_HEIGHT);
    }
    scene->height += (double)rows * PLOT_LINE_HEIGHT;
}

void plot_note(struct scene *scene, const char *text)
{
    scene_text(scene, PLOT_MARGIN, scene->height + PLOT_LINE_HEIGHT / 2.0,
               plot_style(COLOR_FAINT_INK, ALIGN_LEFT, 0), text);
    scene->height += PLOT_LINE_HEIGHT;
}
