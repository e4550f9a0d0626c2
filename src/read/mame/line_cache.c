/* The lines that were decoded lately. */
#include "config.h"

#include "read/mame/line_cache.h"

static bool can_keep(struct substring text)
{
    return text.size >= CHUNK_SIZE && text.size <= CACHED_TEXT_SIZE;
}

struct cached_line *mame_line_cache_find(struct line_cache *cache, struct substring text)
{
    if (!can_keep(text))
        return NULL;
    struct cached_line *cached = &cache->all[cache->by_hash[line_hash(text.text)]];
    return cached->size == text.size && !memcmp(cached->text, text.text, text.size) ? cached : NULL;
}

bool mame_line_cache_has_longer(const struct line_cache *cache, struct substring text)
{
    for (const struct cached_line *cached = cache->all; cached < cache->all + CACHED_COUNT;
         cached++)
        if (cached->size > text.size && !memcmp(cached->text, text.text, text.size))
            return true;
    return false;
}

struct cached_line *mame_line_cache_add(struct line_cache *cache, struct substring text)
{
    if (!can_keep(text)) /* the first entry serves all such texts */
        return &cache->all[0];
    cache->newest = cache->newest % (CACHED_COUNT - 1) + 1;
    cache->by_hash[line_hash(text.text)] = cache->newest;
    struct cached_line *cached = &cache->all[cache->newest];
    cached->size = (uint8_t)text.size;
    memcpy(cached->text, text.text, text.size);
    return cached;
}
