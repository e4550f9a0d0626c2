/* Filters for gzip and zstd. */
#ifndef READ_DECOMPRESS_H
#define READ_DECOMPRESS_H

#include "read/filter.h"

/* If these first bytes are of its kind, each sets `*filter`; otherwise it leaves that alone. */
bool gzip_filter_open(const uint8_t *head, size_t size, struct filter **filter, struct error *err);
bool zstd_filter_open(const uint8_t *head, size_t size, struct filter **filter, struct error *err);

#endif
