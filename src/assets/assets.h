/* The files of web/, which the build puts inside the program. */
#ifndef ASSETS_ASSETS_H
#define ASSETS_ASSETS_H

struct asset {
    const char *path; /* from web/: "views/chart.js" */
    const char *text;
};

/* In order of path, and ended by a zeroed one. */
extern const struct asset assets[];

/* NULL if there is none. */
const struct asset *asset_find(const char *path);

const char *asset_media_type(const struct asset *asset);

#endif
