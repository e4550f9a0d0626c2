/* A line of text that the user types in the footer. */
#ifndef TUI_PROMPT_H
#define TUI_PROMPT_H

#include "tui/pen.h"

struct app;

enum prompt_event {
    PROMPT_CHANGED,
    PROMPT_ACCEPTED,
    PROMPT_CANCELLED,
};

typedef void prompt_listener(struct app *app, enum prompt_event event, const char *text);

struct prompt {
    prompt_listener *listener; /* NULL when it is closed */
    char label[64];
    char text[1024];
    size_t caret;         /* in bytes */
    struct error refusal; /* of the text, when it was last entered; the message is empty if none */
};

void prompt_open(struct prompt *prompt, const char *label, const char *text,
                 prompt_listener *listener);
void prompt_handle(struct prompt *prompt, struct app *app, const struct input *input);

/* For a listener that cannot use the accepted text. The prompt stays open, with the reason. */
void prompt_refuse(struct prompt *prompt, const struct error *reason);

/* Returns the caret's column. */
int prompt_draw(const struct prompt *prompt, struct pen *pen);

#endif
