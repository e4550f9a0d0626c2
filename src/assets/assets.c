/* Looks up the page's files. web/embed.sh writes the table. */
#include "assets/assets.h"

#include <string.h>

#include "base/text.h"

const struct asset *asset_find(const char *path)
{
    for (const struct asset *asset = assets; asset->path; asset++)
        if (strcmp(asset->path, path) == 0)
            return asset;
    return NULL;
}

const char *asset_media_type(const struct asset *asset)
{
    if (text_ends_with(asset->path, ".js"))
        return "text/javascript; charset=utf-8";
    if (text_ends_with(asset->path, ".css"))
        return "text/css; charset=utf-8";
    if (text_ends_with(asset->path, ".svg"))
        return "image/svg+xml";
    return "text/html; charset=utf-8";
}
