/* The ranked table as CSV, with its open rows and the deeper matches of a search. */
#ifndef EXPORT_CSV_TABLE_H
#define EXPORT_CSV_TABLE_H

#include <stdio.h>

#include "export/request.h"

bool csv_write_table(const struct export_request *request, FILE *out, struct error *err);

#endif
