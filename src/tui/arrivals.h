/* Which bytes came from the keyboard together. A terminal sends Alt-C as ESC and C at once, and the
 * two keys Esc and C as the same bytes apart. Once they have queued up behind a slow query, only
 * the way in which they arrived tells the two from each other. */
#ifndef TUI_ARRIVALS_H
#define TUI_ARRIVALS_H

#include <stdbool.h>
#include <stddef.h>

/* Starts to take note, by SIGIO. If that fails, whatever is waiting counts as one arrival. */
void arrivals_start(int keyboard);
void arrivals_stop(void);

/* To be called on either side of each read of the keyboard. */
void arrivals_before_read(void);
void arrivals_after_read(void);

/* To be called when all that has arrived has been read. */
void arrivals_forget(void);

/* Whether the last `size` bytes that were read came later than the byte before them. */
bool arrivals_came_apart(size_t size);

#endif
