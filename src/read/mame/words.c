/* Pieces of a trace's text. */
#include "config.h"

#include "read/mame/words.h"

struct slice slice_trim(struct slice slice)
{
    while (slice.size && is_blank(slice.text[0]))
        slice = slice_after(slice, 1);
    while (slice.size && is_blank(slice.text[slice.size - 1]))
        slice.size--;
    return slice;
}

struct slice slice_take_word(struct slice *rest)
{
    size_t start = 0;
    while (start < rest->size && is_blank(rest->text[start]))
        start++;
    size_t end = start;
    while (end < rest->size && !is_blank(rest->text[end]))
        end++;
    struct slice word = {rest->text + start, end - start};
    *rest = slice_after(*rest, end);
    return word;
}

bool slice_take(struct slice *rest, const char *start)
{
    size_t i = 0;
    for (; start[i]; i++)
        if (i == rest->size || lower_case(rest->text[i]) != start[i])
            return false;
    *rest = slice_after(*rest, i);
    return true;
}

size_t slice_take_number(struct slice *rest, unsigned radix, uint64_t *value)
{
    uint64_t number = 0;
    size_t count = 0;
    for (; count < rest->size && digit_value(rest->text[count]) < radix; count++)
        number = number * radix + digit_value(rest->text[count]);
    *rest = slice_after(*rest, count);
    *value = number;
    return count;
}

bool slice_among(struct slice word, const char *list)
{
    for (;; list++) {
        size_t i = 0;
        while (i<word.size && * list> ' ' && *list == lower_case(word.text[i]))
            i++, list++;
        if (i == word.size && *list <= ' ')
            return true;
        while (*list > ' ')
            list++;
        if (!*list)
            return false;
    }
}

bool slice_contains(struct slice slice, const char *part)
{
    for (; slice.size; slice = slice_after(slice, 1))
        if (slice_take(&slice, part))
            return true;
    return false;
}
