/* The parts that the plots share. */
#include "export/picture/plot.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "export/filters.h"
#include "present/empty_words.h"
#include "present/font.h"
#include "present/notes.h"

#define TITLE_SIZE 17
#define MARKS_ACROSS 9 /* the most steps on an axis */
#define MARKS_UP 7
#define SWATCH 12
#define AMOUNT_ROOM 96
#define SHARE_ROOM 56
#define COLUMN_GAP 36
#define LEAST_OF_FUNCTION 14 /* characters; with room for fewer, it is not named */
#define NOTE_LIMIT 390       /* bytes; the renderer would cut a longer text */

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
    /* Each further round is lighter or darker than those before: by 1/2, 1/4, 3/4, 1/8 ... */
    size_t round = index / PLOT_COLOR_COUNT;
    uint32_t color = colors[index % PLOT_COLOR_COUNT];
    double share = 0;
    double step = .5;
    for (size_t bits = (round + 1) / 2; bits > 0; bits /= 2) {
        share += step * (double)(bits % 2);
        step /= 2;
    }
    return round % 2 ? plot_blend(color, 0xffffff, share) : plot_blend(color, 0, .7 * share);
}

static uint32_t heat_hue(double heat)
{
    return heat < 0 ? 0x2b83cc : 0xdd5f0b;
}

uint32_t plot_heat_line(double heat)
{
    return plot_blend(0xa8b1bd, heat_hue(heat), fabs(heat));
}

uint32_t plot_heat_fill(double heat)
{
    return plot_blend(0xf5f7fa, heat_hue(heat), .32 * fabs(heat));
}

struct text_style plot_style(uint32_t color, enum alignment alignment, double room)
{
    return (struct text_style){
        .size = PLOT_FONT_SIZE, .color = color, .alignment = alignment, .room = room};
}

const char *plot_function_beside(const struct group *group)
{
    if (!group || !group->function || strstr(group->name, group->function))
        return NULL;
    return group->file && group->line > 0 && strchr(group->name, ':') ? group->function : NULL;
}

void plot_name(struct scene *scene, double x, double y, struct text_style style, const char *name,
               const char *function)
{
    size_t least = function ? strlen(name) + 2 + strnlen(function, LEAST_OF_FUNCTION) : 0;
    if (!function || (double)least * PLOT_CHARACTER_WIDTH > style.room) {
        scene_text(scene, x, y, style, name);
        return;
    }
    struct buffer text = {0};
    buffer_printf(&text, "%s  %s", name, function);
    style.keeps_end = false;
    scene_text(scene, x, y, style, buffer_text(&text));
    scene->failed |= text.failed;
    buffer_free(&text);
}

/* ---- Heading and notes ---- */

/* How many bytes of printable text go on a line. It ends at a space, unless it has none. */
static size_t line_size(const char *text, double room)
{
    size_t size = 0;
    size_t at_space = 0;
    while (text[size]) {
        uint32_t code;
        size_t length = text_decode(text + size, &code);
        /* A number stays with its unit. */
        if (code == ' ' && size > 0 && !isdigit((unsigned char)text[size - 1]))
            at_space = size;
        room -= font_width(text + size, length, PLOT_FONT_SIZE);
        if (size > 0 && (room < 0 || size >= NOTE_LIMIT))
            return at_space > 0 ? at_space : size;
        size += length;
    }
    return size;
}

void plot_note(struct scene *scene, const char *text)
{
    struct buffer printable = {0};
    text_append_printable(&printable, text);
    const char *rest = printable.failed ? "" : buffer_text(&printable);
    while (*rest) {
        char line[NOTE_LIMIT + 8];
        size_t size = line_size(rest, scene->width - 2 * PLOT_MARGIN);
        snprintf(line, sizeof line, "%.*s", (int)size, rest);
        scene_text(scene, PLOT_MARGIN, scene->height + PLOT_LINE_HEIGHT / 2.0,
                   plot_style(COLOR_FAINT_INK, ALIGN_LEFT, 0), line);
        scene->height += PLOT_LINE_HEIGHT;
        rest += size;
        rest += strspn(rest, " ");
    }
    scene->failed |= printable.failed;
    buffer_free(&printable);
}

bool plot_why_empty(struct scene *scene, const struct export_request *request,
                    const struct query *query, struct error *err)
{
    struct query unsearched = *query;
    unsearched.search = NULL;
    struct sentence reason;
    if (!describe_why_empty(request->session->engine, &unsearched, &reason, err))
        return false;
    plot_note(scene, *reason.text ? reason.text : "The selection has nothing to draw.");
    return true;
}

void plot_callers_warning(struct scene *scene, const struct export_request *request)
{
    const char *warning = note_on_callers(request->session->profile);
    if (!warning)
        return;
    plot_note(scene, warning);
    scene->height += 10;
}

static void draw_heading(struct scene *scene, const struct export_request *request, bool with_base,
                         const struct buffer *subject, const struct buffer *finding)
{
    const struct session *session = request->session;
    struct text_style style = plot_style(COLOR_INK, ALIGN_LEFT, scene->width - 2 * PLOT_MARGIN);
    style.size = TITLE_SIZE;
    style.bold = true;
    style.keeps_end = true;

    struct buffer text = {0};
    if (with_base)
        filters_describe_source(session, &text);
    else
        buffer_puts(&text, session->name);
    buffer_printf(&text, ": %s", buffer_text(subject));
    scene_text(scene, PLOT_MARGIN, PLOT_MARGIN + 4, style, buffer_text(&text));
    scene->height = PLOT_MARGIN + 18;

    buffer_clear(&text);
    buffer_printf(&text, "%s.", buffer_text(finding));
    if (!session->profile->complete)
        buffer_puts(&text, " The profile is incomplete.");
    if (session->base && !with_base)
        buffer_puts(&text, " This is one run, without the base.");
    else if (session->base && !session->base->complete)
        buffer_puts(&text, " The base is incomplete.");
    filters_describe(request->query, "   --", "", &text);
    plot_note(scene, buffer_text(&text));

    scene->height += 10;
    scene->failed |= text.failed || subject->failed || finding->failed;
    buffer_free(&text);
}

void plot_heading(struct scene *scene, const struct export_request *request,
                  const struct buffer *subject, const struct buffer *finding)
{
    draw_heading(scene, request, true, subject, finding);
}

void plot_heading_without_base(struct scene *scene, const struct export_request *request,
                               const struct buffer *subject, const struct buffer *finding)
{
    draw_heading(scene, request, false, subject, finding);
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
    struct text_style style = plot_style(COLOR_INK, ALIGN_LEFT, right - left);
    style.keeps_end = true;
    plot_name(scene, left, y, style, entry->name, entry->function);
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
