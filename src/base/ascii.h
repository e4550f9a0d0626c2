/* Classes of characters, for bytes of UTF-8. <ctype.h> follows the locale, and on macOS it takes a
 * byte above 127 for a whole character: tolower() would then break a name such as "Été". */
#ifndef BASE_ASCII_H
#define BASE_ASCII_H

#include <stdbool.h>

static inline bool ascii_is_upper(int c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool ascii_is_lower(int c)
{
    return c >= 'a' && c <= 'z';
}

static inline bool ascii_is_letter(int c)
{
    return ascii_is_upper(c) || ascii_is_lower(c);
}

static inline bool ascii_is_letter_or_digit(int c)
{
    return ascii_is_letter(c) || (c >= '0' && c <= '9');
}

static inline bool ascii_is_space(int c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char ascii_to_upper(char c)
{
    return (char)(ascii_is_lower(c) ? c - 'a' + 'A' : c);
}

static inline char ascii_to_lower(char c)
{
    return (char)(ascii_is_upper(c) ? c - 'A' + 'a' : c);
}

#endif
