#include "base/names.h"

#include <string.h>

#define PAGE_SIZE (NAME_LIMIT + 1)

/* The text's number, or 0 and the key under which it belongs. Texts that have the same hash take
 * the keys that follow it. */
static name_id look_up(const struct names *names, const char *text, size_t size, uint64_t *key)
{
    for (*key = hash_bytes(text, size);; ++*key) {
        name_id id = map_get(&names->by_hash, *key);
        if (id == MAP_NONE)
            return 0;
        if (strcmp(names_text(names, id), text) == 0)
            return id;
    }
}

static bool make_room(struct names *names, size_t size)
{
    if (names->spare_size > size)
        return true;
    char *page = array_reserve(&names->pages, 1) ? malloc(PAGE_SIZE) : NULL;
    if (!page)
        return false;
    names->pages.items[names->pages.count++] = names->spare = page;
    names->spare_size = PAGE_SIZE;
    return true;
}

/* Sets `*id`. The text is first copied to where it would stay, and is kept only if it is new. */
static bool intern(struct names *names, const char *text, size_t size, name_id *id)
{
    if (!make_room(names, size))
        return false;
    char *copy = names->spare;
    for (size_t i = 0; i < size; i++)
        copy[i] = text[i] ? text[i] : '?';
    copy[size] = '\0';

    uint64_t key;
    *id = look_up(names, copy, size, &key);
    if (*id)
        return true;
    if (!array_reserve(&names->texts, 1) || !map_put(&names->by_hash, key, names->texts.count + 1))
        return false;
    names->texts.items[names->texts.count++] = copy;
    names->spare += size + 1;
    names->spare_size -= size + 1;
    *id = names->texts.count;
    return true;
}

name_id names_add(struct names *names, const char *text, size_t size, struct error *err)
{
    name_id id = 0;
    if (size > NAME_LIMIT)
        error_set(err, "a name of %zu bytes is past the limit of 64 KiB for a name", size);
    else if (!intern(names, text, size, &id))
        error_memory(err);
    return id;
}

name_id names_add_text(struct names *names, const char *text, struct error *err)
{
    return names_add(names, text, strlen(text), err);
}

name_id names_find(const struct names *names, const char *text)
{
    uint64_t key;
    return look_up(names, text, strlen(text), &key);
}

void names_free(struct names *names)
{
    for (size_t i = 0; i < names->pages.count; i++)
        free(names->pages.items[i]);
    free(names->pages.items);
    free(names->texts.items);
    map_free(&names->by_hash);
    *names = (struct names){0};
}
