#include "cli/table.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define GAP 2

void table_column(struct table *table, const char *title, bool right)
{
    if (!array_push(&table->columns, (struct table_column){title, right}))
        table->cells.failed = true;
}

void table_cell(struct table *table, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    text_append_printable(&table->cells, buffer_text(&text));
    buffer_putc(&table->cells, '\0');
    table->cells.failed = table->cells.failed || text.failed;
    buffer_free(&text);
}

/* Prints cells that each end in a NUL. Blanks are held back until text follows them. */
static void print_cells(const struct table *table, const struct buffer *cells, const size_t *widths)
{
    size_t column = 0, blanks = 0;
    for (size_t at = 0; at < cells->size; at += strlen(cells->data + at) + 1) {
        const char *cell = cells->data + at;
        size_t spare = widths[column] - text_width(cell);
        bool right = table->columns.items[column].right;
        blanks += right ? spare : 0;
        if (*cell) {
            printf("%*s%s", (int)blanks, "", cell);
            blanks = 0;
        }
        blanks += (right ? 0 : spare) + GAP;
        if (++column == table->columns.count) {
            putchar('\n');
            column = blanks = 0;
        }
    }
}

static void measure_cells(const struct table *table, const struct buffer *cells, size_t *widths)
{
    for (size_t at = 0, index = 0; at < cells->size; at += strlen(cells->data + at) + 1, index++) {
        size_t width = text_width(cells->data + at),
               *widest = &widths[index % table->columns.count];
        *widest = width > *widest ? width : *widest;
    }
}

bool table_print(struct table *table, struct error *err)
{
    struct table heading = {0};
    bool titled = false;
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *title = table->columns.items[i].title;
        table_cell(&heading, "%s", title ? title : "");
        titled = titled || title;
    }
    size_t *widths = array_new(table->columns.count, sizeof *widths);
    bool ok = widths && !table->cells.failed && !heading.cells.failed;
    if (ok && table->columns.count) {
        measure_cells(table, &heading.cells, widths);
        measure_cells(table, &table->cells, widths);
        if (titled)
            print_cells(table, &heading.cells, widths);
        print_cells(table, &table->cells, widths);
    }
    free(widths);
    buffer_free(&heading.cells);
    buffer_free(&table->cells);
    array_free(&table->columns);
    if (!ok)
        return error_memory(err);
    return true;
}
