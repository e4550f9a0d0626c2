#include "cli/table.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define GAP 2

void table_column(struct table *table, const char *title, bool right)
{
    if (!array_push(&table->columns, (struct table_column){.title = title, .right = right}))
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
static void print_cells(const struct table *table, const struct buffer *cells)
{
    size_t column = 0, blanks = 0;
    for (size_t at = 0; at < cells->size; at += strlen(cells->data + at) + 1) {
        const char *cell = cells->data + at;
        size_t spare = table->columns.items[column].width - text_width(cell);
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

static void measure_cells(struct table *table, const struct buffer *cells)
{
    for (size_t at = 0, index = 0; at < cells->size; at += strlen(cells->data + at) + 1, index++) {
        struct table_column *column = &table->columns.items[index % table->columns.count];
        size_t width = text_width(cells->data + at);
        if (width > column->width)
            column->width = width;
    }
}

static bool print_heading(struct table *table, struct error *err)
{
    struct table heading = {0};
    bool titled = false;
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *title = table->columns.items[i].title;
        table_cell(&heading, "%s", title ? title : "");
        titled = titled || title;
    }
    bool ok = !heading.cells.failed;
    if (ok && titled) {
        measure_cells(table, &heading.cells);
        print_cells(table, &heading.cells);
    }
    table_free(&heading);
    if (!ok)
        return error_memory(err);
    return true;
}

bool table_flush(struct table *table, struct error *err)
{
    if (table->cells.failed)
        return error_memory(err);
    if (table->columns.count == 0)
        return true;
    measure_cells(table, &table->cells);
    if (!table->started && !print_heading(table, err))
        return false;
    table->started = true;
    print_cells(table, &table->cells);
    buffer_clear(&table->cells);
    return true;
}

void table_free(struct table *table)
{
    buffer_free(&table->cells);
    array_free(&table->columns);
}

bool table_print(struct table *table, struct error *err)
{
    bool ok = table_flush(table, err);
    table_free(table);
    return ok;
}
