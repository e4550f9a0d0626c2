/* Draws a scene with cairo. No other file uses that library. */
#include "config.h"

#include "export/picture/render.h"

#ifdef HAVE_CAIRO

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <cairo.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

#define PNG_SCALE 2            /* pixels to a point, for sharp text */
#define PNG_SIDE_LIMIT 32767   /* cairo's */
#define PNG_PIXEL_LIMIT 5e7    /* each takes four bytes */
#define TEXT_LIMIT 400         /* bytes; more than a line of any picture can show */
#define MIDDLE_TO_BASELINE .36 /* of the font's size */
#define ELLIPSIS "\u2026"

static void set_color(cairo_t *cairo, uint32_t color)
{
    cairo_set_source_rgb(cairo, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0,
                         (color & 0xff) / 255.0);
}

static double width_of(cairo_t *cairo, const char *text)
{
    cairo_text_extents_t extents;
    cairo_text_extents(cairo, text, &extents);
    return extents.x_advance;
}

/* Copies at most `size` bytes, in whole characters, and moves `text` past them. Unicode's
 * noncharacters become question marks, since cairo refuses the whole picture for one. */
static char *copy_characters(char *copy, const char **text, size_t size)
{
    while (**text) {
        uint32_t code;
        size_t length = text_decode(*text, &code);
        if (length == 0 || length > size)
            break;
        bool is_character = (code & 0xfffe) != 0xfffe && (code < 0xfdd0 || code > 0xfdef);
        copy = is_character ? stpncpy(copy, *text, length) : stpcpy(copy, "?");
        *text += length;
        size -= length;
    }
    *copy = '\0';
    return copy;
}

/* Copies at most `size` bytes, and an ellipsis in place of the others. */
static void shorten(char *copy, const char *text, size_t size, bool keeps_end)
{
    size_t whole = strlen(text);
    size_t end_size = keeps_end && whole > size ? size / 2 : 0;
    const char *end = text + whole - end_size;
    copy = copy_characters(copy, &text, size - end_size);
    if (!*text)
        return;
    copy = stpcpy(copy, ELLIPSIS);
    while ((*end & 0xC0) == 0x80)
        end++;
    copy_characters(copy, &end, end_size);
}

/* The most of the text that fits, by bisection. */
static void fit_text(cairo_t *cairo, char *copy, const char *text, const struct text_style *style)
{
    shorten(copy, text, TEXT_LIMIT, style->keeps_end);
    if (style->room == 0 || width_of(cairo, copy) <= style->room)
        return;
    size_t fits = 0, too_long = strnlen(text, TEXT_LIMIT);
    while (too_long - fits > 1) {
        size_t size = (fits + too_long) / 2;
        shorten(copy, text, size, style->keeps_end);
        if (width_of(cairo, copy) <= style->room)
            fits = size;
        else
            too_long = size;
    }
    shorten(copy, text, fits, style->keeps_end);
}

static void draw_halo(cairo_t *cairo, struct point at, const char *text)
{
    cairo_save(cairo);
    set_color(cairo, 0xffffff);
    cairo_set_dash(cairo, NULL, 0, 0);
    cairo_set_line_width(cairo, 3);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_new_path(cairo);
    cairo_move_to(cairo, at.x, at.y);
    cairo_text_path(cairo, text);
    cairo_stroke(cairo);
    cairo_restore(cairo);
}

static void draw_text(cairo_t *cairo, struct point at, const struct text_style *style,
                      const char *text)
{
    cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           style->bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, style->size);
    char fitted[TEXT_LIMIT + sizeof ELLIPSIS];
    fit_text(cairo, fitted, text, style);
    if (style->alignment != ALIGN_LEFT)
        at.x -= width_of(cairo, fitted) / (style->alignment == ALIGN_CENTRE ? 2 : 1);
    at.y += style->size * MIDDLE_TO_BASELINE;
    if (style->has_halo)
        draw_halo(cairo, at, fitted);
    cairo_move_to(cairo, at.x, at.y);
    cairo_show_text(cairo, fitted);
}

static void draw_path(cairo_t *cairo, const struct shape *shape, const struct point *points)
{
    const double dashes[] = {3 + shape->thickness, 2.5 + shape->thickness / 2};
    cairo_set_line_width(cairo, shape->thickness);
    cairo_new_path(cairo);
    for (size_t i = 0; i < shape->point_count; i++)
        cairo_line_to(cairo, points[i].x, points[i].y);
    cairo_set_dash(cairo, dashes, shape->kind == SHAPE_DASHES ? COUNT_OF(dashes) : 0, 0);
    if (shape->kind == SHAPE_AREA)
        cairo_fill(cairo);
    else
        cairo_stroke(cairo);
}

/* Unhinted and grey, so that text takes the same room in every format. */
static void set_font_options(cairo_t *cairo)
{
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);
}

static cairo_status_t draw_scene(cairo_surface_t *surface, const struct scene *scene)
{
    cairo_t *cairo = cairo_create(surface);
    set_font_options(cairo);
    set_color(cairo, 0xffffff);
    cairo_paint(cairo);
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const struct shape *shape = &scene->shapes.items[i];
        const struct point *points = &scene->points.items[shape->first_point];
        set_color(cairo, shape->color);
        if (shape->kind == SHAPE_TEXT)
            draw_text(cairo, *points, &shape->style, scene->texts.data + shape->text);
        else
            draw_path(cairo, shape, points);
    }
    cairo_status_t status = cairo_status(cairo);
    cairo_destroy(cairo);
    return status;
}

/* Always succeeds: the stream remembers an error, and its owner reports it by name. */
static cairo_status_t write_bytes(void *out, const unsigned char *data, unsigned size)
{
    fwrite(data, 1, size, out);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *create_surface(const struct scene *scene, enum picture_format format,
                                       FILE *out)
{
    if (format == PICTURE_SVG)
        return cairo_svg_surface_create_for_stream(write_bytes, out, scene->width, scene->height);
    if (format == PICTURE_PDF)
        return cairo_pdf_surface_create_for_stream(write_bytes, out, scene->width, scene->height);
    double scale = fmin(PNG_SCALE, PNG_SIDE_LIMIT / fmax(scene->width, scene->height));
    scale = fmin(scale, sqrt(PNG_PIXEL_LIMIT / (scene->width * scene->height)));
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, (int)(scene->width * scale), (int)(scene->height * scale));
    cairo_surface_set_device_scale(surface, scale, scale);
    return surface;
}

bool render_is_available(void)
{
    return true;
}

bool render_scene(const struct scene *scene, enum picture_format format, FILE *out,
                  struct error *err)
{
    cairo_surface_t *surface = create_surface(scene, format, out);
    cairo_status_t status = draw_scene(surface, scene);
    if (!status && format == PICTURE_PNG)
        status = cairo_surface_write_to_png_stream(surface, write_bytes, out);
    cairo_surface_finish(surface);
    if (!status)
        status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (status)
        return error_set(err, "cannot draw the picture: %s", cairo_status_to_string(status));
    return true;
}

#else

bool render_is_available(void)
{
    return false;
}

bool render_scene(const struct scene *scene, enum picture_format format, FILE *out,
                  struct error *err)
{
    (void)scene, (void)format, (void)out;
    return error_set(err, "this profview was built without cairo, which pictures need: install "
                          "libcairo2-dev and build it again, or use --format html");
}

#endif
