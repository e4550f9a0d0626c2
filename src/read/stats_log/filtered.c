/* Finds the records in what profiler-filter writes: an object on each line, an array of objects, or
 * that array under the key "instances". All three are read as a run of objects, one at a time, so
 * a file that is large, cut, or was appended to needs nothing more. */
#include <string.h>

#include "base/buffer.h"
#include "read/stats_log/records.h"

struct splitter {
    struct records *records;
    name_id label;
    struct buffer object; /* so far */
    size_t depth;         /* of braces; 0 between objects */
    bool in_string;
    char previous; /* the byte before, or 0 if that was escaped */
    uint64_t line, object_line;
};

static void drop_object(struct splitter *splitter)
{
    splitter->depth = 0;
    splitter->in_string = false;
    buffer_clear(&splitter->object);
}

static void abandon_object(struct splitter *splitter)
{
    stats_log_note_damage(splitter->records, splitter->object_line, "is cut short");
    drop_object(splitter);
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

static bool finish_object(struct splitter *splitter, struct error *err)
{
    const struct buffer *object = &splitter->object;
    bool ok = object->failed ? error_memory(err)
                             : stats_log_add(splitter->records, object->data, object->size,
                                             splitter->label, splitter->object_line, err);
    drop_object(splitter);
    return ok;
}

/* A line that ends in a string, or is followed by one that starts with a brace, was cut. */
static bool breaks_object(const struct splitter *splitter, char c)
{
    if (splitter->object.size > LINE_LIMIT)
        return true;
    return splitter->in_string ? c == '\n' : c == '{' && splitter->previous == '\n';
}

static bool take_byte(struct splitter *splitter, char c, struct error *err)
{
    if (splitter->depth && breaks_object(splitter, c))
        abandon_object(splitter);
    bool escaped = splitter->in_string && splitter->previous == '\\';
    splitter->previous = escaped ? '\0' : c;
    splitter->line += c == '\n';
    if (!splitter->depth && c != '{')
        return true;
    if (!splitter->depth)
        splitter->object_line = splitter->line;
    if (c == '[' && !splitter->in_string && is_at_instances(&splitter->object)) {
        splitter->records->is_document = true;
        drop_object(splitter);
        return true;
    }
    buffer_putc(&splitter->object, c);
    if (c == '"' && !escaped)
        splitter->in_string = !splitter->in_string;
    else if (c == '{' && !splitter->in_string)
        splitter->depth++;
    else if (c == '}' && !splitter->in_string && --splitter->depth == 0)
        return finish_object(splitter, err);
    return true;
}

bool stats_log_read_filtered(struct records *records, struct input *input, struct error *err)
{
    struct splitter splitter = {.records = records, .line = 1};
    bool ok = (splitter.label = names_add_text(&records->labels, "", err)) != 0;
    for (size_t size = 1; ok && size; input_skip(input, size)) {
        const uint8_t *bytes = input_peek(input, 1, &size);
        for (size_t i = 0; ok && i < size; i++)
            ok = take_byte(&splitter, (char)bytes[i], err);
    }
    if (splitter.depth)
        abandon_object(&splitter);
    buffer_free(&splitter.object);
    return ok;
}
