/* A second profile with the content of a first, by way of a cache in memory. */
#include "cache/cache.h"

struct profile *cache_copy(struct profile *profile, struct error *err)
{
    struct cache_image image = {0};
    if (!cache_build(profile, &image, err))
        return NULL;
    struct profile *copy = cache_open_memory(image.data, image.size, err);
    cache_image_free(&image);
    return copy;
}
