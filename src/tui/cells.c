/* Values and names, as every view shows them. */
#include "tui/cells.h"

#include <string.h>

#include "answer/stacks.h"
#include "base/text.h"
#include "lang/cpp.h"
#include "present/describe.h"

#define LEAST_VALUE_WIDTH 9
#define LEAST_DETAIL_WIDTH 12
#define GAP "  " /* before each detail */

struct label cells_label(const struct summary *summary, int64_t value)
{
    if (summary->is_unknown)
        return (struct label){"unknown"};
    return (summary->is_difference ? units_change : units_amount)(value, summary->metric->unit);
}

struct label cells_old_label(const struct summary *summary, int64_t old)
{
    return summary->is_unknown ? (struct label){"unknown"} : describe_side(summary, old);
}

struct label cells_title(const struct summary *summary, const char *title)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "%s%s", title, summary->is_difference ? " +/-" : "");
    return label;
}

/* The whole run's total comes first, so that columns mostly hold still as time moves. */
int cells_value_width(const struct summary *summary)
{
    const int64_t totals[] = {summary->metric->final, summary->total, summary->old_total};
    size_t width = LEAST_VALUE_WIDTH;
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        size_t length = strlen(units_change(totals[i], summary->metric->unit).text);
        width = length > width ? length : width;
    }
    return (int)width;
}

enum ink cells_change_ink(int64_t change)
{
    return change > 0 ? INK_GREW : change < 0 ? INK_SHRANK : INK_DEFAULT;
}

void cells_value(struct pen *pen, int width, const struct summary *summary, int64_t value,
                 bool few_samples)
{
    char text[sizeof(struct label) + 1];
    snprintf(text, sizeof text, "%s%s", few_samples ? "~" : "", cells_label(summary, value).text);
    struct style style = summary->is_difference ? INKED(cells_change_ink(value)) : PLAIN;
    pen_column(pen, width, pen->paper != INK_DEFAULT ? PLAIN : few_samples ? FAINT : style, text);
}

void cells_name(struct pen *pen, struct style style, const char *name)
{
    struct signature parts = cpp_split_signature(name);
    const char *parameters = name + parts.parameters;
    /* A site's name has its place in parentheses, after a space. */
    bool is_signature = *parameters && parts.parameters > parts.name && parameters[-1] != ' ';
    if (!is_signature || !strstr(name, "::") || pen_measure(pen, name) <= pen_room(pen)) {
        pen_name(pen, style, name);
        return;
    }
    struct buffer function = {0};
    buffer_append(&function, name + parts.name, parts.parameters - parts.name);
    pen_tail(pen, style, buffer_text(&function));
    buffer_free(&function);
    if (pen_room(pen))
        pen_text(pen, style, parameters);
}

static void append_detail(struct subject subject, struct buffer *out)
{
    const struct group *group = subject.group;
    if (group->function && subject.by <= BY_LINE && !strstr(group->name, group->function))
        buffer_printf(out, GAP "%s", group->function);
    if (subject.file && !strstr(group->name, text_base_name(subject.file))) {
        buffer_printf(out, GAP "%s", subject.file);
        if (subject.line && subject.by < BY_FILE)
            buffer_printf(out, ":%d", subject.line);
    }
}

void cells_subject(struct pen *pen, struct subject subject)
{
    struct buffer detail = {0};
    append_detail(subject, &detail);
    const char *text = buffer_text(&detail);
    cells_name(pen, PLAIN, subject.group->name);
    if (*text && (pen_room(pen) >= LEAST_DETAIL_WIDTH || pen_room(pen) >= pen_measure(pen, text))) {
        pen_skip(pen, (int)strlen(GAP));
        pen_tail(pen, pen->paper == INK_DEFAULT ? FAINT : PLAIN, text + strlen(GAP));
    }
    buffer_free(&detail);
}

int cells_subject_width(const struct pen *pen, struct subject subject)
{
    struct buffer label = {0};
    cells_describe(subject, &label);
    int width = pen_measure(pen, buffer_text(&label));
    buffer_free(&label);
    return width;
}

void cells_describe(struct subject subject, struct buffer *out)
{
    if (subject.group) {
        buffer_puts(out, subject.group->name);
        append_detail(subject, out);
    }
}

void cells_entry(struct pen *pen, const struct session *session, const struct stack_entry *entry)
{
    struct group group = *entry->group;
    group.function = NULL;
    if (entry->function)
        group.name = entry->function;
    struct subject subject = subject_of_entry(session, entry, BY_LINE);
    subject.group = &group;
    cells_subject(pen, subject);
}
