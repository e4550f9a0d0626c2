/* From a scene to a file. */
#ifndef EXPORT_PICTURE_RENDER_H
#define EXPORT_PICTURE_RENDER_H

#include <stdio.h>

#include "export/picture/scene.h"

enum picture_format {
    PICTURE_SVG,
    PICTURE_PNG,
    PICTURE_PDF,
};

/* False in a build without cairo, where render_scene() only says so. */
bool render_is_available(void);

/* The caller checks the stream for write errors. */
bool render_scene(const struct scene *scene, enum picture_format format, FILE *out,
                  struct error *err);

#endif
