#include "present/group_pattern.h"

#include <string.h>

#include "base/text.h"

static void append_literal(struct buffer *out, const char *text)
{
    while (*text) {
        uint32_t code;
        size_t size = text_decode(text, &code);
        if (size == 0) {
            /* Patterns match bytes, but one that is not UTF-8 could not be shown or edited. */
            buffer_putc(out, '.');
            text++;
            continue;
        }
        if (strchr("\\^$.[|()*+?{", *text))
            buffer_putc(out, '\\');
        buffer_append(out, text, size);
        text += size;
    }
}

bool group_pattern(const struct group *group, struct buffer *out)
{
    const char *text = group->function ? group->function : group->file;
    if (!text && text_starts_with(group->name, "0x"))
        text = group->name;
    if (!text)
        return false;
    buffer_putc(out, '^');
    append_literal(out, text);
    buffer_putc(out, '$');
    return true;
}

bool group_line_pattern(const struct group *group, struct buffer *out)
{
    if (!group->file || group->line <= 0)
        return group_pattern(group, out);
    buffer_putc(out, '^');
    append_literal(out, group->file);
    buffer_printf(out, ":%d$", (int)group->line);
    return true;
}
