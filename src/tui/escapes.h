/* The escape sequences that curses does not know, because the terminal's description lacks them.
 * Under TERM=screen, Shift-Right arrives as the characters ESC [ 1 ; 2 C. Taken one by one, they
 * would be six commands. */
#ifndef TUI_ESCAPES_H
#define TUI_ESCAPES_H

#include <stdbool.h>

/* The next character of a sequence, or -1 if none comes soon. */
typedef int escape_reader(void);

/* Whether a sequence goes on after ESC and this character. */
bool escape_starts_sequence(int character);

/* Reads the rest of the sequence that ESC and `first` have started. Returns the name of its key, or
 * "" if it is none that the viewer uses. */
const char *escape_read(int first, escape_reader *next);

#endif
