/* Pieces of a trace's text. */
#include "config.h"

#include "read/mame/substring.h"

#include "base/ascii.h"

struct substring substring_trim(struct substring piece)
{
    while (piece.size && is_blank(piece.text[0]))
        piece = substring_after(piece, 1);
    while (piece.size && is_blank(piece.text[piece.size - 1]))
        piece.size--;
    return piece;
}

struct substring substring_take_word(struct substring *rest)
{
    size_t start = 0;
    while (start < rest->size && is_blank(rest->text[start]))
        start++;
    size_t end = start;
    while (end < rest->size && !is_blank(rest->text[end]))
        end++;
    struct substring word = {rest->text + start, end - start};
    *rest = substring_after(*rest, end);
    return word;
}

bool substring_take(struct substring *rest, const char *start)
{
    size_t i = 0;
    for (; start[i]; i++)
        if (i == rest->size || ascii_to_lower(rest->text[i]) != start[i])
            return false;
    *rest = substring_after(*rest, i);
    return true;
}

size_t substring_take_number(struct substring *rest, unsigned radix, uint64_t *value)
{
    uint64_t number = 0;
    size_t count = 0;
    for (; count < rest->size && digit_value(rest->text[count]) < radix; count++)
        number = number * radix + digit_value(rest->text[count]);
    *rest = substring_after(*rest, count);
    *value = number;
    return count;
}

bool substring_among(struct substring word, const char *list)
{
    while (*list) {
        size_t same = 0;
        while (same < word.size && list[same] > ' ' &&
               list[same] == ascii_to_lower(word.text[same]))
            same++;
        list += same;
        if (same == word.size && *list <= ' ')
            return true;
        while (*list > ' ')
            list++;
        if (*list)
            list++;
    }
    return false;
}

bool substring_contains(struct substring piece, const char *part)
{
    for (; piece.size; piece = substring_after(piece, 1))
        if (substring_take(&piece, part))
            return true;
    return false;
}
