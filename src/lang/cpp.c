#include "config.h" /* bfd.h refuses to come first */

#include "lang/cpp.h"

#include <stdlib.h>
#include <string.h>

#ifdef HAVE_BFD
#include <bfd.h>
#endif

#include "base/ascii.h"

bool cpp_demangle(struct buffer *out, const char *symbol)
{
    if (symbol[0] != '_')
        return false;
    char *name = NULL;
#ifdef HAVE_BFD
    name = bfd_demangle(NULL, symbol, 0);
#endif
    if (!name)
        return false;
    buffer_puts(out, name);
    free(name);
    return true;
}

/* A signature is read from its end, because return types and template arguments can hold spaces
 * and parentheses of their own. */

/* The length without the bindings of templates: " [with T = int]", or Clang's " [T = int]". */
static size_t size_without_bindings(const char *text)
{
    size_t size = strlen(text);
    const char *bindings = strstr(text, " [");
    return bindings && text[size - 1] == ']' ? (size_t)(bindings - text) : size;
}

static size_t size_without_qualifiers(const char *text, size_t size)
{
    static const char *const qualifiers[] = {" ", "&", " const", " volatile", " noexcept", NULL};
    for (size_t i = 0; qualifiers[i];) {
        size_t length = strlen(qualifiers[i]);
        bool found = size >= length && memcmp(text + size - length, qualifiers[i], length) == 0;
        size -= found ? length : 0;
        i = found ? 0 : i + 1;
    }
    return size;
}

/* Where the parenthesis is that the text's last one closes; 0 if there is none. */
static size_t find_parameters(const char *text, size_t size)
{
    if (!size || text[size - 1] != ')')
        return 0;
    for (size_t depth = 0; size--;) {
        depth += text[size] == ')';
        if (text[size] == '(' && --depth == 0)
            return size;
    }
    return 0;
}

static bool is_word_character(char c)
{
    return ascii_is_letter_or_digit(c) || c == '_';
}

/* An operator's name can hold spaces and unmatched brackets, so the search starts before it. */
static size_t size_without_operator(const char *text, size_t size)
{
    static const char word[] = "operator";
    const size_t length = sizeof word - 1;
    for (size_t end = size; end >= length; end--) {
        size_t start = end - length;
        if (memcmp(text + start, word, length) == 0 && !is_word_character(text[end]) &&
            (!start || !is_word_character(text[start - 1])))
            return start;
    }
    return size;
}

static size_t find_name(const char *text, size_t end)
{
    for (size_t depth = 0; end; end--) {
        char c = text[end - 1];
        if (c == '>' || c == ')')
            depth++;
        else if ((c == '<' || c == '(') && depth)
            depth--;
        else if (!depth && (c == ' ' || c == '*' || c == '&'))
            break;
    }
    return end;
}

struct signature cpp_split_signature(const char *text)
{
    size_t size = size_without_qualifiers(text, size_without_bindings(text));
    size_t parameters = find_parameters(text, size);
    if (!parameters || text[parameters - 1] == ' ')
        return (struct signature){0, strlen(text)};
    size_t name = find_name(text, size_without_operator(text, parameters));
    return (struct signature){name < parameters ? name : 0, parameters};
}
