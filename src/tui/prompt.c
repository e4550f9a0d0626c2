/* Editing one line, with the keys of a shell. */
#include "tui/prompt.h"

#include <stdio.h>
#include <string.h>

void prompt_open(struct prompt *prompt, const char *label, const char *text,
                 prompt_listener *listener)
{
    prompt->listener = listener;
    snprintf(prompt->label, sizeof prompt->label, "%s", label);
    snprintf(prompt->text, sizeof prompt->text, "%s", text);
    prompt->caret = strlen(prompt->text);
    prompt->refusal.message[0] = '\0';
}

void prompt_refuse(struct prompt *prompt, const struct error *reason)
{
    prompt->refusal = *reason;
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static size_t character_before(const char *text, size_t at)
{
    while (at && continues_character(text[--at]))
        ;
    return at;
}

static size_t character_after(const char *text, size_t at)
{
    while (text[at] && continues_character(text[++at]))
        ;
    return at;
}

static void replace(struct prompt *prompt, size_t start, size_t end, const char *with)
{
    size_t size = strlen(with), rest = strlen(prompt->text + end) + 1;
    if (start + size + rest > sizeof prompt->text)
        return;
    memmove(prompt->text + start + size, prompt->text + end, rest);
    for (prompt->caret = start; *with; with++)
        prompt->text[prompt->caret++] = *with;
}

static void edit(struct prompt *prompt, const struct input *input)
{
    const char *key = input->key;
    size_t caret = prompt->caret, end = strlen(prompt->text);
    size_t before = character_before(prompt->text, caret);
    size_t after = character_after(prompt->text, caret);
    if (input->kind == INPUT_TEXT)
        replace(prompt, caret, caret, key);
    else if (!strcmp(key, "Backspace"))
        replace(prompt, before, caret, "");
    else if (!strcmp(key, "Delete") || !strcmp(key, "Ctrl-D"))
        replace(prompt, caret, after, "");
    else if (!strcmp(key, "Ctrl-U"))
        replace(prompt, 0, caret, "");
    else if (!strcmp(key, "Ctrl-K"))
        replace(prompt, caret, end, "");
    else if (!strcmp(key, "Left"))
        prompt->caret = before;
    else if (!strcmp(key, "Right"))
        prompt->caret = after;
    else if (!strcmp(key, "Home") || !strcmp(key, "Ctrl-A"))
        prompt->caret = 0;
    else if (!strcmp(key, "End") || !strcmp(key, "Ctrl-E"))
        prompt->caret = end;
}

void prompt_handle(struct prompt *prompt, struct app *app, const struct input *input)
{
    const char *key = input->key;
    enum prompt_event event = PROMPT_CHANGED;
    if (!strcmp(key, "Enter"))
        event = PROMPT_ACCEPTED;
    else if (!strcmp(key, "Esc") || !strcmp(key, "Ctrl-G") || !strcmp(key, "Ctrl-C"))
        event = PROMPT_CANCELLED;

    if (event == PROMPT_CHANGED)
        edit(prompt, input);
    else
        prompt->refusal.message[0] = '\0';
    prompt->listener(app, event, prompt->text);
    if (event != PROMPT_CHANGED && !prompt->refusal.message[0])
        prompt->listener = NULL;
}

int prompt_draw(const struct prompt *prompt, struct pen *pen)
{
    pen_text(pen, BOLD, prompt->label);
    char head[sizeof prompt->text];
    snprintf(head, sizeof head, "%.*s", (int)prompt->caret, prompt->text);
    size_t start = 0;
    while (head[start] && pen_measure(pen, head + start) >= pen_room(pen))
        start = character_after(head, start);
    pen_text(pen, PLAIN, head + start);
    int caret = pen->x;
    pen_text(pen, PLAIN, prompt->text + prompt->caret);
    return caret;
}
