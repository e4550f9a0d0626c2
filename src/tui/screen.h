/* The terminal: cells to draw on, and keys to read. Only screen.c knows curses. There is one screen
 * at a time, and a signal that ends the program restores the terminal first. */
#ifndef TUI_SCREEN_H
#define TUI_SCREEN_H

#include <stdint.h>

#include "base/error.h"

#define LAYER_INKS 6

enum ink {
    INK_DEFAULT,
    INK_BLACK,
    INK_WHITE,
    INK_FAINT,
    INK_ACCENT,
    INK_WARNING,
    INK_GREW,
    INK_SHRANK,
    INK_BAR,       /* behind the title and the headings */
    INK_SELECTION, /* behind the selected line */
    INK_OTHER,     /* the layers that have no ink of their own */
    INK_LAYER,     /* the first of LAYER_INKS */
    INK_COUNT = INK_LAYER + LAYER_INKS,
};

struct style {
    enum ink ink, paper;
    bool bold, reverse;
};

struct area {
    int x, y, width, height;
};

enum input_kind {
    INPUT_NONE, /* the time ran out */
    INPUT_TEXT, /* a key that types a character */
    INPUT_KEY,  /* any other key */
    INPUT_CLICK,
    INPUT_WHEEL,
    INPUT_RESIZE,
    INPUT_INTERRUPT, /* Ctrl-C */
    INPUT_END,       /* another signal, or the terminal is gone */
};

struct input {
    enum input_kind kind;
    char key[16]; /* the character in UTF-8, or a name: "PgUp", "Ctrl-F" */
    int x, y;     /* of a click */
    int turn;     /* of the wheel: -1 is up, 1 is down */
};

struct screen;

/* Whether there is a terminal to show a screen on. Keys come from /dev/tty if standard input is
 * something else, such as the profile. */
bool screen_is_possible(void);

struct screen *screen_open(struct error *err);

/* Restores the terminal. If a signal asked for the end, it then takes effect. */
void screen_close(struct screen *screen);

bool screen_has_unicode(const struct screen *screen);
bool screen_has_colour(const struct screen *screen);

/* With eight colours, any paper is also a layer's ink. The selected line is then reversed instead,
 * and loses its inks. */
bool screen_has_few_colours(const struct screen *screen);

struct area screen_area(const struct screen *screen);

/* The columns that a character takes: 0 to 2. One that cannot be shown is drawn as "?". */
int screen_character_width(const struct screen *screen, uint32_t code);

/* A frame is screen_erase(), any number of screen_put(), and screen_show(). */
void screen_erase(struct screen *screen);
void screen_put(struct screen *screen, int x, int y, struct style style, uint32_t code);

/* The caret is shown at the given place, unless `caret_x` is negative. */
void screen_show(struct screen *screen, int caret_x, int caret_y);

/* Makes the next frame write every cell again. */
void screen_invalidate(struct screen *screen);

struct input screen_read(struct screen *screen, int wait_milliseconds);

/* Lends the terminal to a program until it ends. Any exit status but 0 is a failure. */
bool screen_run(struct screen *screen, const char *const *arguments, struct error *err);

#endif
