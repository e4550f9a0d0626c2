/* From a path to a query engine: tells a cache from a profile, reuses or keeps the automatic
 * cache, and applies symbols. Every command starts here. */
#ifndef SESSION_SESSION_H
#define SESSION_SESSION_H

#include "query/engine.h"
#include "read/reader.h"
#include "session/project.h"

struct path_list {
    const char *const *items;
    size_t count;
};

/* What it points to must outlive the session. */
struct source {
    const char *path;
    struct path_list executables;
};

struct session_options {
    struct source main;
    struct source base; /* the older side of a comparison; its path is NULL for none */
    struct read_options read;
    struct path_list source_dirs;   /* none means the working directory */
    struct path_list library, mine; /* patterns that hold for every query */
    bool processed;                 /* refuse anything but a .p file */
    bool no_cache;                  /* neither use nor keep an automatic cache */
    bool show_progress;             /* on standard error, if that is a terminal */
};

struct session {
    struct session_options options;
    const char *name;      /* the file's name, without its directory */
    const char *base_name; /* likewise, or NULL */
    struct profile *profile;
    struct profile *base; /* or NULL */
    struct project project;
    struct engine *engine;
    int64_t size; /* of the main file before it was read; -1 for a pipe or a cache */
};

struct session *session_open(const struct session_options *options, struct error *err);
void session_close(struct session *session);

/* A path as messages give it: "-" is "standard input". */
const char *session_path_name(const char *path);

/* Whether the profile's file is now longer than when it was read. To load the rest, open another
 * session with the same options. */
bool session_has_grown(const struct session *session);

#endif
