#include "report/report.h"

#include <string.h>

#include "base/cancel.h"

static const struct {
    const char *name;
    report_builder *build;
} reports[] = {
    {"info", report_info},       {"summary", report_selection},   {"top", report_top},
    {"series", report_series},   {"flame", report_flame},         {"neighbours", report_neighbours},
    {"source", report_source},   {"stack", report_stack},         {"leaks", report_leaks},
    {"compare", report_compare}, {"histogram", report_histogram}, {"timeline", report_timeline},
    {"timings", report_timings}, {"holders", report_holders},     {"pattern", report_pattern},
    {"graph", report_graph},     {"search", report_search},       {"why-empty", report_why_empty},
};

report_builder *report_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        if (strcmp(reports[i].name, name) == 0)
            return reports[i].build;
    return NULL;
}

/* JSON lets DEL and the C1 controls stand, but a terminal would obey them. */
static int append_piece(const char *piece, size_t size, void *context)
{
    struct error called_off;
    if (!cancel_check(&called_off))
        return -1;
    const uint8_t *bytes = (const uint8_t *)piece;
    size_t done = 0;
    for (size_t i = 0; i < size; i++) {
        bool is_c1 = bytes[i] == 0xC2 && i + 1 < size && bytes[i + 1] < 0xA0;
        if (is_c1 || bytes[i] == 0x7F) {
            buffer_append(context, piece + done, i - done);
            i += is_c1;
            buffer_printf(context, "\\u%04X", bytes[i]);
            done = i + 1;
        }
    }
    buffer_append(context, piece + done, size - done);
    return 0;
}

bool report_dump(const json_t *document, bool pretty, struct buffer *out, struct error *err)
{
    size_t flags = JSON_ENCODE_ANY | (pretty ? JSON_INDENT(2) : JSON_COMPACT);
    if (json_dump_callback(document, append_piece, out, flags) == 0 && !out->failed)
        return true;
    if (!cancel_check(err))
        return false;
    return error_memory(err);
}
