/* From a path to an image, through whichever reader knows the file. */
#ifndef SYMBOLS_IMAGE_FILE_H
#define SYMBOLS_IMAGE_FILE_H

#include "symbols/image.h"

/* Reads an executable or a symbol list into an empty image. Close it even if this fails. */
bool image_open(struct image *image, const char *path, struct error *err);
void image_close(struct image *image);

#endif
