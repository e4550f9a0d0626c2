/* The two syntaxes look alike, but much that both accept means something else:
 *
 *     POSIX    means                       PCRE2 needs
 *     a+?      (a+)?, and not a lazy a+    (?:a+)?
 *     a*+      (a*)+, not a possessive a*  (?:a*)+
 *     [\w]     a backslash or a w          [\x5cw]
 *     \d       the letter d                d
 *     \<       the start of a word         \b(?=\w)
 *     a{,3}    up to three                 a{0,3}
 *     a)       a and a parenthesis         a\x29
 *
 * So nothing is passed through on trust. Each piece is read by the POSIX rules and written anew. */
#include "query/pattern_syntax.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

#define NO_ATOM SIZE_MAX
#define NO_NUMBER (-1)
#define LARGEST_COUNT 32767 /* in braces, as in glibc */

struct translation {
    const char *at; /* what is left of the pattern */
    struct buffer *out;
    /* Where in `out` the last thing starts that can be repeated, and how often it has been. */
    size_t atom;
    size_t repetitions;
    size_t open_groups[PATTERN_NESTING_LIMIT]; /* where in `out` each starts */
    size_t depth;
    enum syntax_verdict verdict;
    const char *cause;
};

static bool malformed(struct translation *t, const char *cause)
{
    t->verdict = SYNTAX_MALFORMED;
    t->cause = cause;
    return false;
}

static bool too_costly(struct translation *t, const char *cause)
{
    t->verdict = SYNTAX_TOO_COSTLY;
    t->cause = cause;
    return false;
}

static bool take(struct translation *t, const char *text)
{
    if (!text_starts_with(t->at, text))
        return false;
    t->at += strlen(text);
    return true;
}

static void write_byte(struct translation *t, char byte)
{
    buffer_printf(t->out, "\\x%02x", (unsigned char)byte);
}

static void begin_atom(struct translation *t, size_t start)
{
    t->atom = start;
    t->repetitions = 0;
}

/* An anchor or a bar: no repetition may follow it. */
static void write_unrepeatable(struct translation *t, const char *text)
{
    buffer_puts(t->out, text);
    t->atom = NO_ATOM;
}

/* ---- Brackets ---- */

/* One byte: plain, or written as "[.x.]" or "[=x=]". */
static bool translate_bracket_byte(struct translation *t)
{
    char closing[] = "?]";
    bool is_wrapped = take(t, "[.") || take(t, "[=");
    if (is_wrapped)
        closing[0] = t->at[-1];
    if (*t->at == '\0')
        return malformed(t, "a [ is not closed");
    write_byte(t, *t->at++);
    if (is_wrapped && !take(t, closing))
        return malformed(t, "[. .] and [= =] hold one character");
    return true;
}

/* "[=x=]" counts as a class too, though here it has only the one byte. */
static bool at_class(const struct translation *t)
{
    return t->at[0] == '[' && (t->at[1] == ':' || t->at[1] == '=');
}

/* Whether a hyphen is next that makes a range. One that is last stands for itself. */
static bool at_range(const struct translation *t)
{
    return t->at[0] == '-' && t->at[1] != ']';
}

/* A class such as "[:alpha:]", a byte, or a range of bytes. */
static bool translate_bracket_item(struct translation *t)
{
    if (take(t, "[:")) {
        const char *name = t->at;
        size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyz");
        t->at += size;
        if (size == 0 || !take(t, ":]"))
            return malformed(t, "a class is written like [[:alpha:]]");
        buffer_printf(t->out, "[:%.*s:]", (int)size, name);
    } else {
        bool may_start_range = !at_class(t);
        if (!translate_bracket_byte(t))
            return false;
        if (may_start_range && at_range(t)) {
            buffer_putc(t->out, *t->at++);
            if (at_class(t))
                return malformed(t, "a range ends in a class");
            if (!translate_bracket_byte(t))
                return false;
        }
    }
    if (at_range(t))
        return malformed(t, "a range has no start");
    return true;
}

/* After the "[". The first item may be a "]", and a backslash is nothing special. */
static bool translate_brackets(struct translation *t)
{
    begin_atom(t, t->out->size);
    buffer_putc(t->out, '[');
    if (take(t, "^"))
        buffer_putc(t->out, '^');
    do {
        if (!translate_bracket_item(t))
            return false;
    } while (!take(t, "]"));
    buffer_putc(t->out, ']');
    return true;
}

/* ---- Repetitions ---- */

/* Makes the last atom ready for a repetition. One that has a repetition already becomes a group. */
static bool begin_repetition(struct translation *t)
{
    if (t->atom == NO_ATOM)
        return malformed(t, "there is nothing before a repetition");
    t->repetitions++;
    if (t->repetitions == 1)
        return true;
    if (t->repetitions > PATTERN_NESTING_LIMIT)
        return too_costly(t, "it is nested too deeply");

    const char opening[] = "(?:";
    const size_t opening_size = sizeof opening - 1;
    size_t atom_size = t->out->size - t->atom;
    buffer_puts(t->out, opening); /* for the room */
    if (t->out->failed)
        return true;
    char *atom = t->out->data + t->atom;
    memmove(atom + opening_size, atom, atom_size);
    memcpy(atom, opening, opening_size);
    buffer_putc(t->out, ')');
    return true;
}

static long read_count(struct translation *t)
{
    if (*t->at < '0' || *t->at > '9')
        return NO_NUMBER;
    long count = 0;
    for (; *t->at >= '0' && *t->at <= '9'; t->at++)
        if (count <= LARGEST_COUNT)
            count = 10 * count + (*t->at - '0');
    return count;
}

/* After the "{": "2}", "2,5}", "2,}" or ",5}". */
static bool translate_braces(struct translation *t)
{
    long least = read_count(t);
    long most = least;
    if (take(t, ",") || take(t, "\\,")) {
        most = read_count(t);
        if (least == NO_NUMBER)
            least = 0;
    }
    if (least == NO_NUMBER || !take(t, "}"))
        return malformed(t, "a count is written like {2} or {2,5}; a brace itself is \\{");
    if (least > LARGEST_COUNT || most > LARGEST_COUNT)
        return too_costly(t, "a count is above 32,767");
    if (most == NO_NUMBER)
        buffer_printf(t->out, "{%ld,}", least);
    else
        buffer_printf(t->out, "{%ld,%ld}", least, most);
    return true;
}

/* ---- The rest ---- */

/* After the backslash. */
static bool translate_escape(struct translation *t)
{
    static const char *const anchors[128] = {
        ['b'] = "\\b",         ['B'] = "\\B", ['<'] = "\\b(?=\\w)",
        ['>'] = "\\b(?<=\\w)", ['`'] = "^",   ['\''] = "$",
    };
    unsigned char c = *t->at;
    if (c == '\0')
        return malformed(t, "it ends in a backslash");
    if (c >= '1' && c <= '9')
        return too_costly(t, "it has a back-reference");
    t->at++;

    if (c < COUNT_OF(anchors) && anchors[c]) {
        write_unrepeatable(t, anchors[c]);
        return true;
    }
    begin_atom(t, t->out->size);
    if (strchr("wWsS", c))
        buffer_printf(t->out, "\\%c", c);
    else
        write_byte(t, (char)c);
    return true;
}

static bool translate_piece(struct translation *t)
{
    char c = *t->at++;
    assert(c != '\0');
    switch (c) {
    case '^':
    case '$':
    case '|':
        write_unrepeatable(t, (const char[]){c, '\0'});
        return true;
    case '(':
        if (t->depth == PATTERN_NESTING_LIMIT)
            return too_costly(t, "it is nested too deeply");
        t->open_groups[t->depth++] = t->out->size;
        write_unrepeatable(t, "(?:");
        return true;
    case ')':
        if (t->depth == 0)
            break;
        buffer_putc(t->out, ')');
        begin_atom(t, t->open_groups[--t->depth]);
        return true;
    case '*':
    case '+':
    case '?':
        if (!begin_repetition(t))
            return false;
        buffer_putc(t->out, c);
        return true;
    case '{':
        return begin_repetition(t) && translate_braces(t);
    case '[':
        return translate_brackets(t);
    case '\\':
        return translate_escape(t);
    case '.':
        begin_atom(t, t->out->size);
        buffer_putc(t->out, '.');
        return true;
    default:
        break;
    }
    begin_atom(t, t->out->size);
    write_byte(t, c);
    return true;
}

enum syntax_verdict pattern_translate(const char *pattern, struct buffer *out, const char **cause)
{
    struct translation t = {.at = pattern, .out = out, .atom = NO_ATOM};
    bool ok = true;
    while (ok && *t.at)
        ok = translate_piece(&t);
    if (ok && t.depth > 0)
        malformed(&t, "a ( is not closed");
    *cause = t.cause;
    return t.verdict;
}
