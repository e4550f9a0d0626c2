/* A picture as a list of shapes, so that the plots know nothing of cairo and can settle their
 * height last. Lengths are in points, from the top left. A zeroed scene is empty. Running out of
 * memory is remembered in `failed`. */
#ifndef EXPORT_PICTURE_SCENE_H
#define EXPORT_PICTURE_SCENE_H

#include <stdint.h>

#include "base/array.h"
#include "base/buffer.h"

struct point {
    double x, y;
};

struct rectangle {
    double left, top, right, bottom;
};

enum shape_kind {
    SHAPE_AREA, /* a filled polygon */
    SHAPE_LINE,
    SHAPE_DASHES,
    SHAPE_TEXT,
};

enum alignment {
    ALIGN_LEFT,
    ALIGN_CENTRE,
    ALIGN_RIGHT,
};

struct text_style {
    double size;
    uint32_t color; /* 0xRRGGBB */
    enum alignment alignment;
    bool bold;
    bool has_halo;  /* a white rim, for text that lines may cross */
    bool keeps_end; /* the ellipsis goes in the middle, since a place ends in its line */
    double room;    /* a wider text is cut short with an ellipsis; 0 for no limit */
};

struct shape {
    enum shape_kind kind;
    uint32_t color;
    double thickness;                /* of a line */
    size_t first_point, point_count; /* a text has one, halfway up its line */
    size_t text;                     /* an offset into the scene's texts */
    struct text_style style;
};

struct scene {
    double width, height;
    ARRAY(struct shape) shapes; /* from back to front */
    ARRAY(struct point) points;
    struct buffer texts; /* printable, each ending in a NUL */
    bool failed;
};

/* Starts an area or a line, and adds a point to it. */
void scene_shape(struct scene *scene, enum shape_kind kind, uint32_t color);
void scene_point(struct scene *scene, double x, double y);

/* Of the line that was started last, which otherwise has 1. */
void scene_thicken(struct scene *scene, double thickness);

void scene_rectangle(struct scene *scene, struct rectangle rectangle, uint32_t color);
void scene_line(struct scene *scene, enum shape_kind kind, struct point from, struct point to,
                uint32_t color);

/* The text may come from a profile. */
void scene_text(struct scene *scene, double x, double y, struct text_style style, const char *text);

void scene_free(struct scene *scene);

#endif
