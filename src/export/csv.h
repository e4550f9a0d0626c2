/* CSV fields that a spreadsheet takes as text. */
#ifndef EXPORT_CSV_H
#define EXPORT_CSV_H

#include <stdio.h>

/* Writes one field, printable and quoted where it must be. Text that could be read as a formula
 * gets an apostrophe in front. NULL is an empty field. */
void csv_text(FILE *out, const char *text);

#endif
