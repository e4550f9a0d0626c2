/* Finds the records in what profiler-filter writes: an object on each line, an array of objects, or
 * that array under the key "instances". All three are read as a run of objects, one at a time, so
 * a file that is large, cut, or was appended to needs nothing more. */
#include <string.h>

#include "base/buffer.h"
#include "read/stats_log/records.h"

struct object_scanner {
    struct records *records;
    name_id label;
    struct buffer object; /* so far */
    size_t depth;         /* of braces; 0 between objects */
    bool in_string;
    char previous; /* the byte before, or 0 if that was escaped */
    uint64_t line, object_line;
};

static void drop_object(struct object_scanner *scanner)
{
    scanner->depth = 0;
    scanner->in_string = false;
    buffer_clear(&scanner->object);
}

static void abandon_object(struct object_scanner *scanner)
{
    stats_log_note_damage(scanner->records, scanner->object_line, "is cut short");
    drop_object(scanner);
}

/* Whether the object so far ends in the key under which a document has its records. */
static bool is_at_instances(const struct buffer *object)
{
    static const char key[] = "\"instances\"";
    size_t size = object->size, key_size = sizeof key - 1;
    while (size && strchr(" \t\r\n:", object->data[size - 1]))
        size--;
    return size >= key_size && memcmp(object->data + size - key_size, key, key_size) == 0;
}

static bool finish_object(struct object_scanner *scanner, struct error *err)
{
    const struct buffer *object = &scanner->object;
    bool ok = object->failed ? error_memory(err)
                             : stats_log_add(scanner->records, object->data, object->size,
                                             scanner->label, scanner->object_line, err);
    drop_object(scanner);
    return ok;
}

static bool ends_line(char c)
{
    return c == '\n' || c == '\r';
}

/* A line that ends in a string, or is followed by one that starts with a brace, was cut. */
static bool breaks_object(const struct object_scanner *scanner, char c)
{
    if (scanner->object.size > LINE_LIMIT)
        return true;
    return scanner->in_string ? ends_line(c) : c == '{' && ends_line(scanner->previous);
}

static bool take_byte(struct object_scanner *scanner, char c, struct error *err)
{
    if (scanner->depth && breaks_object(scanner, c))
        abandon_object(scanner);
    scanner->line += c == '\r' || (c == '\n' && scanner->previous != '\r');
    bool escaped = scanner->in_string && scanner->previous == '\\';
    scanner->previous = escaped ? '\0' : c;
    if (!scanner->depth && c != '{')
        return true;
    if (!scanner->depth)
        scanner->object_line = scanner->line;
    if (c == '[' && !scanner->in_string && is_at_instances(&scanner->object)) {
        scanner->records->is_document = true;
        drop_object(scanner);
        return true;
    }
    buffer_putc(&scanner->object, c);
    if (c == '"' && !escaped)
        scanner->in_string = !scanner->in_string;
    else if (c == '{' && !scanner->in_string)
        scanner->depth++;
    else if (c == '}' && !scanner->in_string && --scanner->depth == 0)
        return finish_object(scanner, err);
    return true;
}

bool stats_log_read_filtered(struct records *records, struct input *input, struct error *err)
{
    struct object_scanner scanner = {.records = records, .line = 1};
    bool ok = (scanner.label = names_add_text(&records->labels, "", err)) != 0;
    for (size_t size = 1; ok && size; input_skip(input, size)) {
        const uint8_t *bytes = input_peek(input, 1, &size);
        for (size_t i = 0; ok && i < size; i++)
            ok = take_byte(&scanner, (char)bytes[i], err);
    }
    if (scanner.depth)
        abandon_object(&scanner);
    buffer_free(&scanner.object);
    return ok;
}
