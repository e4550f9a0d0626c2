/* Reads symbol lists, line by line. */
#include "symbols/listing.h"

#include <inttypes.h>
#include <string.h>

#include "base/buffer.h"

#define BLANKS " \t"

/* Each take_ function moves `*text` past one field and the blanks after it, or else returns false
 * and leaves it alone. */
static bool take_field(char **text, size_t size)
{
    size_t blanks = strspn(*text + size, BLANKS);
    if (!size || !blanks)
        return false;
    *text += size + blanks;
    return true;
}

static bool take_word(char **text, const char *word)
{
    size_t size = strlen(word);
    return strncmp(*text, word, size) == 0 && take_field(text, size);
}

static bool take_number(char **text, int base, uint64_t *number)
{
    size_t size = strspn(*text, base == 16 ? "0123456789abcdefABCDEF" : "0123456789");
    *number = strtoull(*text, NULL, base);
    return size <= 16 && take_field(text, size);
}

static bool read_function(struct image *image, char *text, struct error *err)
{
    uint64_t start, size;
    if (!take_number(&text, 16, &start) || !take_number(&text, 16, &size))
        return error_set(err, "expected \"func ADDRESS SIZE NAME\"");
    return image_add_symbol(image, text, SYMBOL_FUNCTION, start, size, err);
}

static bool read_line_mark(struct image *image, char *text, struct error *err)
{
    uint64_t address, line;
    if (!take_number(&text, 16, &address) || !take_number(&text, 10, &line) || line > INT32_MAX)
        return error_set(err, "expected \"line ADDRESS LINE FILE\"");
    struct line_mark mark = {address, image->line_marks.count,
                             names_add_text(&image->names, text, err), (int32_t)line};
    if (!mark.file)
        return false;
    if (!array_push(&image->line_marks, mark))
        return error_memory(err);
    return true;
}

/* The type is one letter, and so could pass for a size, which nm pads to the address's width. */
static bool at_nm_type(const char *text)
{
    return text[0] && strspn(text + 1, BLANKS);
}

static bool read_nm_symbol(struct image *image, char *text, struct error *err)
{
    uint64_t start, size = 0;
    if (!take_number(&text, 16, &start) || !(at_nm_type(text) || take_number(&text, 16, &size)))
        return true;
    char type = text[0];
    if (!at_nm_type(text) || !take_field(&text, 1))
        return true;
    text[strcspn(text, "\t")] = '\0'; /* after a tab, `nm -l` adds where the function starts */
    if (strchr("Ti", type))
        return image_add_symbol(image, text, SYMBOL_FUNCTION, start, size, err);
    if (type == 't')
        return image_add_symbol(image, text, SYMBOL_LOCAL_FUNCTION, start, size, err);
    if (strchr("Ww", type))
        return image_add_symbol(image, text, SYMBOL_LABEL, start, size, err);
    if (strchr("BbDdGgRrSsVv", type))
        return image_add_symbol(image, text, SYMBOL_BOUNDARY, start, 0, err);
    return true;
}

/* The text has no blanks at either end. */
static bool read_record(struct image *image, char *text, struct error *err)
{
    if (strcmp(text, "type pie") == 0)
        image->linkage = LINKED_MOVABLE;
    else if (strcmp(text, "type exec") == 0)
        image->linkage = LINKED_FIXED;
    else if (take_word(&text, "func"))
        return read_function(image, text, err);
    else if (take_word(&text, "line"))
        return read_line_mark(image, text, err);
    else
        return read_nm_symbol(image, text, err);
    return true;
}

static char *trim(char *text)
{
    size_t size = strlen(text);
    while (size && strchr(BLANKS, text[size - 1]))
        text[--size] = '\0';
    return text + strspn(text, BLANKS);
}

static bool read_line(struct image *image, struct line line, struct buffer *copy, struct error *err)
{
    buffer_clear(copy);
    buffer_append(copy, line.text, line.size);
    if (copy->failed)
        return error_memory(err);
    if (line.size && !read_record(image, trim(copy->data), err))
        return error_prefix(err, "line %" PRIu64, line.number);
    return true;
}

bool listing_read(struct image *image, struct input *input, struct error *err)
{
    struct buffer copy = {0};
    struct line line;
    bool ok = true;
    while (ok && input_line(input, &line))
        if (!input_split_line(input, &line))
            ok = read_line(image, line, &copy, err);
    buffer_free(&copy);
    if (!ok || input_state(input, err) != INPUT_SOUND)
        return false;
    if (!image->symbols.count)
        return error_set(err, "neither an ELF executable nor a symbol list such as nm prints");
    return true;
}
