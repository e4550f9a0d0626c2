/* From a path to a query engine: tells a cache from a profile, reuses or keeps the automatic
 * cache, and applies symbols. Every command starts here. */
#ifndef SESSION_SESSION_H
#define SESSION_SESSION_H

#include "query/engine.h"
#include "read/reader.h"
#include "session/project.h"
#include "session/stamp.h"

struct path_list {
    const char *const *items;
    size_t count;
};

/* What it points to must outlive the session. */
struct source {
    const char *path;
    struct path_list executables;
    pid_t pid; /* of a running process to read, which the path then only names; otherwise 0 */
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
    bool follows;                   /* notice what becomes of the main file */
};

struct session {
    struct session_options options;
    const char *name;      /* the file's name, without its directory */
    const char *base_name; /* likewise, or NULL */
    struct profile *profile;
    struct profile *base; /* or NULL */
    struct project project;
    struct engine *engine;
    struct bookmark *bookmark; /* of a trace that is followed, or NULL; see session_follow() */
    struct stamp stamp;        /* of the main file, before it was read; zeroed unless it follows */
};

struct session *session_open(const struct session_options *options, struct error *err);
void session_close(struct session *session);

/* A path as messages give it: "-" is "standard input". */
const char *session_path_name(const char *path);

/* ---- A file that changes ----
 *
 * A session never changes. The functions that give a newer one leave the old one as it is, and
 * other threads may query that meanwhile. Either may be closed first. */

/* What has become of the main file since it was read. */
enum file_change session_file_change(const struct session *session);

/* Whether the main file is longer than when it was read, be it by growth or by replacement. Never
 * for a .p file. */
bool session_has_grown(const struct session *session);

/* A session with what the file has gained, and the same base. It fails if the file was replaced.
 * No automatic cache is kept. Only one thread at a time may follow a file. */
struct session *session_follow(struct session *session, struct error *err);

/* A session for whatever is now at the path. With `compare` its base is this session's profile,
 * which takes the place of a base from the options for good. */
struct session *session_replace(struct session *session, bool compare, struct error *err);

/* False once the profile is lost: a .p file is read as it is needed, and can be overwritten. */
bool session_is_intact(const struct session *session);

#endif
