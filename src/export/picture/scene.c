/* Gathers the shapes of a picture. */
#include "export/picture/scene.h"

#include "base/text.h"

void scene_shape(struct scene *scene, enum shape_kind kind, uint32_t color)
{
    struct shape shape = {
        .kind = kind, .color = color, .thickness = 1, .first_point = scene->points.count};
    scene->failed |= !array_push(&scene->shapes, shape);
}

void scene_point(struct scene *scene, double x, double y)
{
    scene->failed |= !array_push(&scene->points, (struct point){x, y});
    if (!scene->failed)
        scene->shapes.items[scene->shapes.count - 1].point_count++;
}

void scene_thicken(struct scene *scene, double thickness)
{
    if (!scene->failed)
        scene->shapes.items[scene->shapes.count - 1].thickness = thickness;
}

void scene_rectangle(struct scene *scene, struct rectangle rectangle, uint32_t color)
{
    scene_shape(scene, SHAPE_AREA, color);
    scene_point(scene, rectangle.left, rectangle.top);
    scene_point(scene, rectangle.right, rectangle.top);
    scene_point(scene, rectangle.right, rectangle.bottom);
    scene_point(scene, rectangle.left, rectangle.bottom);
}

void scene_line(struct scene *scene, enum shape_kind kind, struct point from, struct point to,
                uint32_t color)
{
    scene_shape(scene, kind, color);
    scene_point(scene, from.x, from.y);
    scene_point(scene, to.x, to.y);
}

void scene_text(struct scene *scene, double x, double y, struct text_style style, const char *text)
{
    size_t offset = scene->texts.size;
    text_append_printable(&scene->texts, text);
    buffer_append(&scene->texts, "", 1);
    scene->failed |= scene->texts.failed;
    scene_shape(scene, SHAPE_TEXT, style.color);
    scene_point(scene, x, y);
    if (scene->failed)
        return;
    struct shape *shape = &scene->shapes.items[scene->shapes.count - 1];
    shape->text = offset;
    shape->style = style;
}

void scene_free(struct scene *scene)
{
    array_free(&scene->shapes);
    array_free(&scene->points);
    buffer_free(&scene->texts);
}
