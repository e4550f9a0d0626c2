/* A `dune` file is a list of stanzas, and a stanza is a list of fields:
 *
 *     (library (name shop) (wrapped false) (libraries lwt))
 *     (include_subdirs unqualified)
 *
 * Nothing deeper than a field's first values matters here, so the file is scanned, and no tree is
 * built. A file that cannot be read says nothing: it is dune's to complain about. */
#include "lang/dune.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/ascii.h"
#include "base/text.h"

#define WORD_SIZE 256 /* longer words are cut; no name that matters is */

enum token {
    TOKEN_END,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_WORD,
};

/* What one folder's `dune` file says. */
struct folder {
    bool has_code;
    bool has_loose_modules; /* which are not wrapped in a library's name */
    bool has_the_library;
    bool includes_subfolders;
    bool vendors_next;
};

struct stanza {
    char kind[WORD_SIZE], field[WORD_SIZE];
    char name[WORD_SIZE];
    bool is_unwrapped;
};

static bool is(const char *word, const char *other)
{
    return strcmp(word, other) == 0;
}

static bool is_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
        return false;
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool dune_is_root(const char *folder)
{
    return is_file(folder, "dune-project") || is_file(folder, "dune-workspace");
}

/* The next character that is neither blank nor part of a comment. */
static int skip_blanks(FILE *in)
{
    bool in_comment = false;
    for (;;) {
        int c = getc(in);
        if (c == ';')
            in_comment = true;
        else if (c == '\n')
            in_comment = false;
        else if (c == EOF || (!in_comment && !ascii_is_space(c)))
            return c;
    }
}

static enum token read_token(FILE *in, char word[WORD_SIZE])
{
    int c = skip_blanks(in);
    if (c == EOF)
        return TOKEN_END;
    if (c == '(')
        return TOKEN_OPEN;
    if (c == ')')
        return TOKEN_CLOSE;

    bool is_quoted = c == '"';
    bool is_block = false; /* a string that starts with \| or \> ends with its line */
    if (is_quoted)
        c = getc(in);
    size_t size = 0;
    while (c != EOF) {
        if (!is_quoted && (ascii_is_space(c) || c == '(' || c == ')' || c == ';')) {
            ungetc(c, in);
            break;
        }
        if (is_quoted && c == (is_block ? '\n' : '"'))
            break;
        if (is_quoted && !is_block && c == '\\') {
            c = getc(in);
            is_block = size == 0 && (c == '|' || c == '>');
        }
        if (size + 1 < WORD_SIZE)
            word[size++] = (char)c;
        c = getc(in);
    }
    word[size] = '\0';
    return TOKEN_WORD;
}

/* Whether "Shop" is the module of the library or the file whose name starts with "shop". */
static bool is_module_of(const char *module, const char *name)
{
    size_t size = strcspn(name, ".");
    if (strlen(module) != size || module[0] != ascii_to_upper(name[0]))
        return false;
    return strncmp(module + 1, name + 1, size - 1) == 0;
}

static void take_field_value(struct stanza *stanza, const char *value)
{
    bool is_only_name = is(stanza->field, "public_name") && !stanza->name[0];
    if (is(stanza->field, "name") || is_only_name)
        memcpy(stanza->name, value, strlen(value) + 1);
    if (is(stanza->field, "wrapped") && is(value, "false"))
        stanza->is_unwrapped = true;
}

static void take_stanza_value(struct folder *folder, const struct stanza *stanza, const char *value,
                              const char *next)
{
    if (is(stanza->kind, "include_subdirs"))
        folder->includes_subfolders = !is(value, "no");
    if (is(stanza->kind, "vendored_dirs") && next && fnmatch(value, next, 0) == 0)
        folder->vendors_next = true;
}

static void end_stanza(struct folder *folder, const struct stanza *stanza, const char *module)
{
    const char *kind = stanza->kind;
    bool is_program = text_starts_with(kind, "executable") || is(kind, "test") || is(kind, "tests");
    if (!is_program && !is(kind, "library"))
        return;
    folder->has_code = true;
    if (is_program || stanza->is_unwrapped)
        folder->has_loose_modules = true;
    else if (module && is_module_of(module, stanza->name))
        folder->has_the_library = true;
}

/* `next` is the subfolder that leads to the file, or NULL if the file is here. */
static struct folder read_folder(const char *path, const char *next, const char *module)
{
    struct folder folder = {0};
    char name[PATH_MAX + sizeof "/dune"];
    snprintf(name, sizeof name, "%s/dune", path);
    FILE *in = is_file(path, "dune") ? fopen(name, "re") : NULL;
    if (!in)
        return folder;

    struct stanza stanza = {0};
    size_t depth = 0;
    enum token previous = TOKEN_END;
    char word[WORD_SIZE];
    for (enum token token; (token = read_token(in, word)) != TOKEN_END; previous = token) {
        if (token == TOKEN_OPEN) {
            depth++;
        } else if (token == TOKEN_CLOSE) {
            if (depth == 1) {
                end_stanza(&folder, &stanza, module);
                stanza = (struct stanza){0};
            }
            if (depth > 0)
                depth--;
        } else if (depth == 1 && previous == TOKEN_OPEN) {
            memcpy(stanza.kind, word, strlen(word) + 1);
        } else if (depth == 1) {
            take_stanza_value(&folder, &stanza, word, next);
        } else if (depth == 2 && previous == TOKEN_OPEN) {
            memcpy(stanza.field, word, strlen(word) + 1);
        } else if (depth == 2) {
            take_field_value(&stanza, word);
        }
    }
    fclose(in);
    return folder;
}

/* A lexer's or a parser's positions may name the .ml file that is generated from it. */
static bool has_source(const char *folder, const char *base)
{
    static const char *const endings[] = {"", "l", "y"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char name[PATH_MAX + 1];
        snprintf(name, sizeof name, "%s%s", base, endings[i]);
        if (is_file(folder, name))
            return true;
    }
    return false;
}

enum dune_claim dune_claim(const char *root, const char *file, const char *module)
{
    char path[PATH_MAX];
    if (file[0] == '/' || strstr(file, "../"))
        return DUNE_SILENT;
    if (snprintf(path, sizeof path, "%s/%s", root, file) >= (int)sizeof path)
        return DUNE_SILENT;

    /* Walk from the root down to the file's folder, cutting the path at one slash after another. */
    struct folder covering = {0};
    char *slash = path + strlen(root);
    for (;;) {
        char *next = slash + 1;
        char *next_slash = strchr(next, '/');
        *slash = '\0';
        if (next_slash)
            *next_slash = '\0';
        struct folder folder = read_folder(path, next_slash ? next : NULL, module);
        if (folder.vendors_next)
            return DUNE_VENDORED;
        if (folder.has_code && (folder.includes_subfolders || !next_slash))
            covering = folder;
        if (!next_slash)
            break;
        *slash = '/';
        slash = next_slash;
    }

    const char *base = slash + 1;
    if (!covering.has_code)
        return DUNE_SILENT;
    if (covering.has_the_library)
        return DUNE_LIBRARY;
    if (module && !(covering.has_loose_modules && is_module_of(module, base)))
        return DUNE_OTHER_CODE;
    return has_source(path, base) ? DUNE_MODULE : DUNE_OTHER_CODE;
}
