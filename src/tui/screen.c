/* The terminal, through ncursesw. */
#include "tui/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

#include "base/array.h"
#include "base/system.h"
#include "base/text.h"
#include "tui/arrivals.h"
#include "tui/escapes.h"

#define ESCAPE 0x1b
#define ESCAPE_WAIT_MILLISECONDS 50

/* The first four ask the program to end; the others are crashes. */
static const int caught_signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGSEGV,
                                     SIGBUS, SIGFPE,  SIGILL,  SIGABRT};
#define ENDING_SIGNALS 4

static volatile sig_atomic_t ending_signal, is_interrupted;

struct screen {
    SCREEN *terminal;
    FILE *keyboard;
    bool unicode, colour;
    short pairs[INK_COUNT][INK_COUNT]; /* by ink and paper; 0 until first used */
    struct sigaction old_actions[COUNT_OF(caught_signals)];
};

/* For terminals with 256 colours, and with 8. The former suit a dark or a light background. */
static const struct {
    short rich, basic;
} colours[INK_COUNT] = {
    [INK_DEFAULT] = {-1, -1},
    [INK_BLACK] = {16, COLOR_BLACK},
    [INK_WHITE] = {231, COLOR_WHITE},
    [INK_FAINT] = {245, -1},
    [INK_ACCENT] = {38, COLOR_CYAN},
    [INK_WARNING] = {172, COLOR_YELLOW},
    [INK_GREW] = {203, COLOR_RED},
    [INK_SHRANK] = {71, COLOR_GREEN},
    [INK_BAR] = {237, COLOR_BLUE},
    [INK_SELECTION] = {24, COLOR_BLUE},
    [INK_OTHER] = {243, COLOR_WHITE},
    [INK_LAYER] = {75, COLOR_CYAN},
    {215, COLOR_YELLOW},
    {114, COLOR_GREEN},
    {204, COLOR_RED},
    {141, COLOR_MAGENTA},
    {37, COLOR_BLUE},

};

static const struct {
    wint_t code;
    const char *name;
} function_keys[] =
    {
        {KEY_UP, "Up"},
        {KEY_DOWN, "Down"},
        {KEY_LEFT, "Left"},
        {KEY_RIGHT, "Right"},
        {KEY_SLEFT, "Shift-Left"},
        {KEY_SRIGHT, "Shift-Right"},
        {KEY_PPAGE, "PgUp"},
        {KEY_NPAGE, "PgDn"},
        {KEY_HOME, "Home"},
        {KEY_END, "End"},
        {KEY_BTAB, "Shift-Tab"},
        {KEY_ENTER, "Enter"},
        {KEY_BACKSPACE, "Backspace"},
        {KEY_DC, "Delete"},
        {KEY_F(1), "F1"},
},
  control_keys[] = {
      {'\t', "Tab"},       {'\n', "Enter"},     {'\r', "Enter"},
      {'\b', "Backspace"}, {0x7f, "Backspace"}, {ESCAPE, "Esc"},
};

/* ---- Opening and closing ---- */

static void note_signal(int number)
{
    if (number == SIGINT)
        is_interrupted = true;
    else
        ending_signal = number;
}

/* endwin() is not safe in a handler, but the program is lost already and the terminal is not. */
static void crash(int number)
{
    endwin();
    raise(number);
}

static void catch_signals(struct screen *screen)
{
    for (size_t i = 0; i < COUNT_OF(caught_signals); i++) {
        struct sigaction action = {.sa_handler = note_signal};
        if (i >= ENDING_SIGNALS)
            action = (struct sigaction){.sa_handler = crash, .sa_flags = SA_RESETHAND};
        sigaction(caught_signals[i], &action, &screen->old_actions[i]);
    }
}

static FILE *open_keyboard(void)
{
    return isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
}

static void close_keyboard(FILE *keyboard)
{
    if (keyboard && keyboard != stdin)
        fclose(keyboard);
}

bool screen_is_possible(void)
{
    FILE *keyboard = open_keyboard();
    bool possible = keyboard && isatty(STDOUT_FILENO);
    close_keyboard(keyboard);
    return possible;
}

static void set_modes(struct screen *screen)
{
    const char *no_colour = getenv("NO_COLOR");
    screen->unicode = text_locale_is_utf8();
    screen->colour = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
                     use_default_colors() == OK;
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_WAIT_MILLISECONDS);
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    mouseinterval(0);
}

struct screen *screen_open(struct error *err)
{
    struct screen *screen = calloc(1, sizeof *screen);
    if (!screen) {
        (void)error_memory(err);
        return NULL;
    }
    catch_signals(screen);
    screen->keyboard = open_keyboard();
    if (screen->keyboard)
        screen->terminal = newterm(NULL, stdout, screen->keyboard);
    if (!screen->terminal || !tigetstr("cup")) {
        const char *type = getenv("TERM");
        error_format(err, ERROR_FAILURE,
                     "cannot draw on a terminal of type '%s': set TERM, or use 'profview top'",
                     type ? type : "");
        screen_close(screen);
        return NULL;
    }
    set_modes(screen);
    arrivals_start(fileno(screen->keyboard));
    return screen;
}

void screen_close(struct screen *screen)
{
    arrivals_stop();
    if (screen->terminal) {
        endwin();
        delscreen(screen->terminal);
    }
    for (size_t i = 0; i < COUNT_OF(caught_signals); i++)
        sigaction(caught_signals[i], &screen->old_actions[i], NULL);
    close_keyboard(screen->keyboard);
    free(screen);
    if (ending_signal)
        raise(ending_signal);
}

/* ---- Drawing ---- */

bool screen_has_unicode(const struct screen *screen)
{
    return screen->unicode;
}

bool screen_has_colour(const struct screen *screen)
{
    return screen->colour;
}

bool screen_has_few_colours(const struct screen *screen)
{
    return screen->colour && COLORS < 256;
}

struct area screen_area(const struct screen *screen)
{
    (void)screen;
    return (struct area){0, 0, COLS, LINES};
}

static bool can_show(const struct screen *screen, uint32_t code)
{
    return (code >= ' ' && code < 0x7f) ||
           (screen->unicode && code >= 0xa0 && wcwidth((wchar_t)code) >= 0);
}

int screen_character_width(const struct screen *screen, uint32_t code)
{
    return can_show(screen, code) ? wcwidth((wchar_t)code) : 1;
}

static short colour_of(enum ink ink)
{
    return COLORS >= 256 ? colours[ink].rich : colours[ink].basic;
}

static short pair_of(struct screen *screen, struct style style)
{
    short *pair = &screen->pairs[style.ink][style.paper];
    if (screen->colour && !*pair) {
        bool is_plain = style.ink == INK_DEFAULT && style.paper != INK_DEFAULT;
        int found = alloc_pair(colour_of(is_plain ? INK_WHITE : style.ink), colour_of(style.paper));
        *pair = found > 0 && found <= SHRT_MAX ? (short)found : 0;
    }
    return *pair;
}

void screen_erase(struct screen *screen)
{
    (void)screen;
    erase();
}

static struct style in_few_colours(struct style style)
{
    if (style.paper == INK_SELECTION)
        return (struct style){.bold = style.bold, .reverse = true};
    bool is_dark = style.ink == INK_BLACK || style.ink == INK_FAINT;
    if (is_dark && colours[style.paper].basic == COLOR_BLUE)
        style.ink = INK_WHITE;
    return style;
}

void screen_put(struct screen *screen, int x, int y, struct style style, uint32_t code)
{
    if (style.paper == INK_SELECTION && (style.ink == INK_FAINT || style.ink == INK_ACCENT))
        style.ink = INK_DEFAULT; /* they would be too close to the paper */
    if (screen_has_few_colours(screen))
        style = in_few_colours(style);
    /* Without colour, what has paper of its own stands out by being reversed. */
    bool reverse = style.reverse != (!screen->colour && style.paper != INK_DEFAULT);
    attr_t attributes = (style.bold ? A_BOLD : 0) | (reverse ? A_REVERSE : 0);
    wchar_t character = can_show(screen, code) ? (wchar_t)code : L'?';
    attr_set(attributes, pair_of(screen, style), NULL);
    mvaddnwstr(y, x, &character, 1);
}

void screen_show(struct screen *screen, int caret_x, int caret_y)
{
    (void)screen;
    curs_set(caret_x >= 0);
    if (caret_x >= 0)
        move(caret_y, caret_x);
    refresh();
}

void screen_invalidate(struct screen *screen)
{
    (void)screen;
    clearok(curscr, TRUE);
}

/* ---- Reading ---- */

static struct input mouse_input(void)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return (struct input){.kind = INPUT_KEY};
    if (event.bstate & BUTTON1_PRESSED)
        return (struct input){.kind = INPUT_CLICK, .x = event.x, .y = event.y};
    if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        return (struct input){.kind = INPUT_WHEEL, .turn = event.bstate & BUTTON4_PRESSED ? -1 : 1};
    return (struct input){.kind = INPUT_KEY};
}

static struct input function_input(wint_t code)
{
    if (code == KEY_MOUSE)
        return mouse_input();
    struct input input = {.kind = code == KEY_RESIZE ? INPUT_RESIZE : INPUT_KEY};
    for (size_t i = 0; i < COUNT_OF(function_keys); i++)
        if (function_keys[i].code == code)
            snprintf(input.key, sizeof input.key, "%s", function_keys[i].name);
    return input;
}

static struct input character_input(wint_t code)
{
    struct input input = {.kind = INPUT_KEY};
    for (size_t i = 0; i < COUNT_OF(control_keys); i++)
        if (control_keys[i].code == code) {
            snprintf(input.key, sizeof input.key, "%s", control_keys[i].name);
            return input;
        }
    if (code < ' ')
        snprintf(input.key, sizeof input.key, "Ctrl-%c", (char)('@' + code));
    else if (snprintf(input.key, sizeof input.key, "%lc", code) > 0)
        input.kind = INPUT_TEXT;
    return input;
}

static int read_code(wint_t *code, int wait_milliseconds)
{
    timeout(wait_milliseconds);
    if (ending_signal || is_interrupted)
        return ERR;
    arrivals_before_read();
    int status = get_wch(code);
    arrivals_after_read();
    return status;
}

static int next_of_sequence(void)
{
    wint_t code = 0;
    return read_code(&code, get_escdelay()) == OK ? (int)code : -1;
}

/* The bytes that a terminal sends for what read_code() has given. */
static size_t size_of_key(int status, wint_t code)
{
    if (status == OK)
        return (size_t)snprintf(NULL, 0, "%lc", code);
    char *sequence = keybound((int)code, 0);
    size_t size = sequence ? strlen(sequence) : 1;
    free(sequence);
    return size;
}

/* Whether what has been read after an ESC belongs to it, as the C of Alt-C does. */
static bool belongs_to_escape(int status, wint_t code)
{
    if (status == OK && (code == '[' || code == 'O'))
        return true; /* a slow link may split a key's sequence */
    bool is_a_key = status == OK ? code != ESCAPE : code != KEY_RESIZE && code != KEY_MOUSE;
    return is_a_key && !arrivals_came_apart(size_of_key(status, code));
}

/* After an ESC with which curses has found no key. */
static struct input escape_input(void)
{
    wint_t code = 0;
    int status = read_code(&code, 0);
    if (status == ERR)
        return character_input(ESCAPE);

    if (belongs_to_escape(status, code)) {
        struct input input = {.kind = INPUT_KEY};
        if (status == OK && escape_starts_sequence((int)code))
            snprintf(input.key, sizeof input.key, "%s", escape_read((int)code, next_of_sequence));
        return input;
    }
    if (status == OK)
        unget_wch((wchar_t)code);
    else
        ungetch((int)code);
    return character_input(ESCAPE);
}

struct input screen_read(struct screen *screen, int wait_milliseconds)
{
    wint_t code = 0;
    int status = read_code(&code, 0);
    if (status == ERR)
        arrivals_forget();
    if (status == ERR && wait_milliseconds != 0)
        status = read_code(&code, wait_milliseconds);
    if (status == KEY_CODE_YES)
        return function_input(code);
    if (status == OK)
        return code == ESCAPE ? escape_input() : character_input(code);

    if (ending_signal || !isatty(fileno(screen->keyboard)))
        return (struct input){.kind = INPUT_END};
    if (!is_interrupted)
        return (struct input){.kind = INPUT_NONE};
    is_interrupted = false;
    return (struct input){.kind = INPUT_INTERRUPT, .key = "Ctrl-C"};
}

/* ---- Other programs ---- */

static bool spawn_and_wait(int keyboard, const char *const *arguments, struct error *err)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions))
        return error_memory(err);
    pid_t child;
    int failure = posix_spawn_file_actions_adddup2(&actions, keyboard, STDIN_FILENO);
    if (!failure)
        failure =
            posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return error_set(err, "%s", strerror(failure));

    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return error_errno(err, "cannot wait for it");
    if (WIFSIGNALED(status))
        return error_set(err, "%s", strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status))
        return error_set(err, "exit status %d", WEXITSTATUS(status));
    return true;
}

bool screen_run(struct screen *screen, const char *const *arguments, struct error *err)
{
    /* Curses would redraw after Ctrl-Z, over the other program's screen. */
    struct sigaction plain_stop = {.sa_handler = SIG_DFL}, curses_stop;
    sigaction(SIGTSTP, &plain_stop, &curses_stop);
    endwin();
    bool ok = spawn_and_wait(fileno(screen->keyboard), arguments, err);
    sigaction(SIGTSTP, &curses_stop, NULL);
    /* These keys were meant for the other program. */
    is_interrupted = false;
    if (ending_signal == SIGQUIT)
        ending_signal = 0;
    refresh();
    return ok;
}
