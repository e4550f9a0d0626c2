/* A filter from UTF-16 to UTF-8, for logs that PowerShell or Notepad saved. */
#ifndef READ_UTF16_H
#define READ_UTF16_H

#include "read/filter.h"

/* If these first bytes are of its kind, it sets `*filter`; otherwise it leaves that alone. */
bool utf16_filter_open(const uint8_t *head, size_t size, struct filter **filter, struct error *err);

#endif
