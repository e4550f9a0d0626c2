/* Finds the records in a raw serial log. Genode cuts a long message into several lines, each with
 * the component's label, and other components' lines can come between them. */
#include <string.h>

#include "base/buffer.h"
#include "read/stats_log/records.h"

#define MARK_SIZE (sizeof RECORD_OPEN - 1) /* of either mark */
#define ESCAPE '\033'

/* The text of a record whose closing mark has not come yet. */
struct unfinished {
    struct buffer text;
    uint64_t line; /* where it began; 0 if there is none */
};

struct scanner {
    struct records *records;
    ARRAY(struct unfinished) unfinished; /* of label i at i - 1 */
    struct buffer clean;                 /* the current line */
};

/* The size of the ANSI escape sequence at `text`, or of as much of it as is there. */
static size_t escape_size(const char *text, size_t size)
{
    if (size < 2 || text[1] != '[')
        return 1;
    size_t i = 2;
    while (i < size && text[i] >= ' ' && text[i] < '@')
        i++;
    return i < size && text[i] >= '@' && text[i] <= '~' ? i + 1 : i;
}

/* Copies a line without its escape sequences, CRs and NULs. */
static void clean_line(struct buffer *out, const struct line *line)
{
    buffer_clear(out);
    for (size_t i = 0; i < line->size;) {
        size_t end = i;
        while (end < line->size && line->text[end] && line->text[end] != '\r' &&
               line->text[end] != ESCAPE)
            end++;
        buffer_append(out, line->text + i, end - i);
        bool escape = end < line->size && line->text[end] == ESCAPE;
        i = end + (escape ? escape_size(line->text + end, line->size - end) : 1);
    }
}

/* Returns what follows a leading "[label] ", and points `label` at its name, which may be empty. A
 * time in brackets, as terminal programs put before each line, is not a label. */
static char *take_label(char *text, const char **label)
{
    *label = "";
    while (text[0] == '[' && !**label) {
        char *end = strchr(text, ']');
        if (!end || (end[1] != ' ' && end[1]))
            break;
        *end = '\0';
        if (text[1 + strspn(text + 1, "0123456789.:-+/ TZ")])
            *label = text + 1;
        text = end + (end[1] ? 2 : 1);
    }
    return text;
}

static void abandon(struct scanner *scanner, struct unfinished *record)
{
    if (record->line)
        stats_log_note_damage(scanner->records, record->line, "is cut short");
    record->line = 0;
    buffer_free(&record->text);
}

/* Gives a label's unfinished record some more text, in which no other record opens. */
static bool extend(struct scanner *scanner, name_id label, const char *text, size_t size,
                   struct error *err)
{
    struct unfinished *record = &scanner->unfinished.items[label - 1];
    if (!record->line || !size)
        return true;
    size_t searched = record->text.size < MARK_SIZE ? 0 : record->text.size - MARK_SIZE;
    buffer_append(&record->text, text, size);
    if (record->text.failed)
        return error_memory(err);
    const char *json = record->text.data, *end = strstr(json + searched, RECORD_CLOSE);
    if (!end) {
        if (record->text.size > LINE_LIMIT)
            abandon(scanner, record);
        return true;
    }
    bool ok = stats_log_add(scanner->records, json, (size_t)(end - json), label, record->line, err);
    record->line = 0;
    buffer_clear(&record->text);
    return ok;
}

static name_id add_label(struct scanner *scanner, const char *name, struct error *err)
{
    name_id label = names_add_text(&scanner->records->labels, name, err);
    while (scanner->unfinished.count < label) {
        if (!array_push(&scanner->unfinished, (struct unfinished){0}))
            return error_memory(err);
    }
    return label;
}

static bool scan_line(struct scanner *scanner, char *line, uint64_t number, struct error *err)
{
    const char *name;
    const char *text = take_label(line, &name);
    const char *open = strstr(text, RECORD_OPEN);
    name_id label =
        open ? add_label(scanner, name, err) : names_find(&scanner->records->labels, name);
    if (!label || label > scanner->unfinished.count)
        return !open;
    for (;;) {
        if (!extend(scanner, label, text, open ? (size_t)(open - text) : strlen(text), err))
            return false;
        if (!open)
            return true;
        struct unfinished *record = &scanner->unfinished.items[label - 1];
        if (record->line)
            abandon(scanner, record);
        record->line = number;
        text = open + MARK_SIZE;
        open = strstr(text, RECORD_OPEN);
    }
}

/* A serial line can put a stray CR into a record. A CR ends a line if a label or a record follows.
 */
static bool holds_several_lines(const struct line *line)
{
    const char *end = line->text + line->size;
    const char *first = memchr(line->text, '\r', line->size);
    if (!first)
        return false;
    if (memmem(first, (size_t)(end - first), RECORD_OPEN, MARK_SIZE))
        return true;
    for (const char *at = first; at; at = memchr(at, '\r', (size_t)(end - at))) {
        at++;
        while (at < end && *at == ESCAPE)
            at += escape_size(at, (size_t)(end - at));
        if (at < end && *at == '[')
            return true;
    }
    return false;
}

bool stats_log_read_serial(struct records *records, struct input *input, struct error *err)
{
    struct scanner scanner = {.records = records};
    struct line line;
    bool ok = true;
    while (ok && input_line(input, &line)) {
        if (holds_several_lines(&line) && input_split_line(input, &line))
            continue;
        clean_line(&scanner.clean, &line);
        if (scanner.clean.failed)
            ok = error_memory(err);
        else if (scanner.clean.size)
            ok = scan_line(&scanner, scanner.clean.data, line.number, err);
    }
    for (size_t i = 0; i < scanner.unfinished.count; i++)
        abandon(&scanner, &scanner.unfinished.items[i]);
    array_free(&scanner.unfinished);
    buffer_free(&scanner.clean);
    return ok;
}
