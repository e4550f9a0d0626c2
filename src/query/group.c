#include "query/group.h"

#include <stdio.h>
#include <string.h>

#define WORD_LIMIT 256 /* bytes; a longer word is only found with the rest of the text */

static bool place_holds(const struct group *group, const char *text)
{
    if (strcasestr(group->file, text))
        return true;
    size_t length = strlen(text);
    bool may_end_in_line = length > 0 && strchr(":0123456789", text[length - 1]);
    if (group->line <= 0 || !may_end_in_line)
        return false;

    const char *file = group->file;
    size_t file_length = strlen(file);
    if (file_length > WORD_LIMIT)
        file += file_length - WORD_LIMIT;
    char place[WORD_LIMIT + 16];
    snprintf(place, sizeof place, "%s:%d", file, (int)group->line);
    return strcasestr(place, text) != NULL;
}

static bool label_holds(const struct group *group, const char *text)
{
    if (strcasestr(group->name, text))
        return true;
    if (group->function && strcasestr(group->function, text))
        return true;
    return group->file && place_holds(group, text);
}

bool group_matches(const struct group *group, const char *text)
{
    if (label_holds(group, text))
        return true;
    if (!strchr(text, ' '))
        return false;

    bool has_words = false;
    text += strspn(text, " ");
    while (*text) {
        char word[WORD_LIMIT];
        size_t length = strcspn(text, " ");
        if (length >= sizeof word)
            return false;
        memcpy(word, text, length);
        word[length] = '\0';
        if (!label_holds(group, word))
            return false;
        has_words = true;
        text += length;
        text += strspn(text, " ");
    }
    return has_words;
}
