/* A gzip stream onto an open file, whose owner checks it for write errors. */
#ifndef EXPORT_GZIP_H
#define EXPORT_GZIP_H

#include <stdio.h>

#include "base/error.h"

struct gzip;

struct gzip *gzip_open(FILE *out, struct error *err);
void gzip_write(struct gzip *gzip, const void *data, size_t size);

/* Ends the stream. Without it, what was written is not valid. */
void gzip_finish(struct gzip *gzip);
void gzip_free(struct gzip *gzip);

#endif
