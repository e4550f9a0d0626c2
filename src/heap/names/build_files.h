/* Where the .cmi files of a program's modules may be. Finding a wrong one does no harm, since each
 * is checked against the digest that the executable has. */
#ifndef HEAP_NAMES_BUILD_FILES_H
#define HEAP_NAMES_BUILD_FILES_H

#include "base/names.h"

#define NO_BUILD_FILE UINT32_MAX

struct build_file {
    name_id path;
    uint32_t namesake; /* the one before it that has the same name */
};

/* It is empty when zeroed. */
struct build_files {
    struct names paths;
    ARRAY(struct build_file) list;
    struct map last_of_name;
};

/* Adds those of the project that built an executable: its dune build, or else its own folder. */
bool build_files_add_project(struct build_files *files, const char *executable, struct error *err);

/* Adds those of the libraries that are installed beside it, or that the environment names. */
bool build_files_add_libraries(struct build_files *files, const char *executable,
                               struct error *err);

/* Adds those under a folder, and under its dune build. */
bool build_files_add_folder(struct build_files *files, const char *folder, struct error *err);

/* The last that may be a unit's, or NO_BUILD_FILE. */
uint32_t build_files_find(const struct build_files *files, const char *unit);
void build_files_free(struct build_files *files);

#endif
