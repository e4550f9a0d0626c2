#include "tui/escapes.h"

#include <assert.h>
#include <string.h>

#include "base/array.h"

#define ESCAPE 0x1b
#define BELL 0x07
#define MOUSE_REPORT_SIZE 3

/* As xterm, the Linux console and rxvt send them, without the ESC. */
static const struct {
    const char *sequence, *name;
} keys[] = {
    {"[A", "Up"},         {"OA", "Up"},          {"[B", "Down"},          {"OB", "Down"},
    {"[C", "Right"},      {"OC", "Right"},       {"[D", "Left"},          {"OD", "Left"},
    {"[d", "Shift-Left"}, {"[c", "Shift-Right"}, {"[1;2D", "Shift-Left"}, {"[1;2C", "Shift-Right"},
    {"[H", "Home"},       {"OH", "Home"},        {"[1~", "Home"},         {"[7~", "Home"},
    {"[F", "End"},        {"OF", "End"},         {"[4~", "End"},          {"[8~", "End"},
    {"[5~", "PgUp"},      {"[6~", "PgDn"},       {"[3~", "Delete"},       {"[Z", "Shift-Tab"},
    {"OP", "F1"},         {"[11~", "F1"},        {"[[A", "F1"},           {"OM", "Enter"},
};

static bool starts_string(int character)
{
    return character == ']' || character == 'P' || character == '_' || character == '^' ||
           character == 'X';
}

bool escape_starts_sequence(int character)
{
    return character == '[' || character == 'O' || starts_string(character);
}

/* A terminal's reply, such as its title, ends with a bell, or with ESC and a backslash. */
static void skip_string(escape_reader *next)
{
    int character = next();
    while (character >= 0 && character != BELL && character != ESCAPE)
        character = next();
    if (character == ESCAPE)
        next();
}

/* Parameters are digits and punctuation, and anything else ends them. rxvt also ends some keys with
 * "$", as in "[3$", which in a reply such as "[?1;2$y" is not yet the end. */
static bool is_last(const char *before, int character)
{
    if (character == '[')
        return strcmp(before, "[") != 0;
    if (character == '$')
        return strpbrk(before, "?;") == NULL;
    return character < ' ' || character > '?';
}

const char *escape_read(int first, escape_reader *next)
{
    assert(escape_starts_sequence(first));
    if (starts_string(first)) {
        skip_string(next);
        return "";
    }

    char sequence[16] = {(char)first}; /* of a longer one, the start is enough to match no key */
    size_t length = 1;
    for (bool is_done = false; !is_done;) {
        int character = next();
        if (character < 0)
            return "";
        is_done = is_last(sequence, character);
        if (length + 1 < sizeof sequence)
            sequence[length++] = (char)character;
    }
    if (strcmp(sequence, "[M") == 0)
        for (int i = 0; i < MOUSE_REPORT_SIZE; i++)
            next();

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(keys[i].sequence, sequence) == 0)
            return keys[i].name;
    return "";
}
