/* Files that come with the program. */
#ifndef BASE_INSTALLED_H
#define BASE_INSTALLED_H

#include <limits.h>
#include <stdbool.h>

/* Stores a file's real path. It is sought in some folders that are named from the program's own, so
 * that a build tree and an installed tree that was moved both work, and then in `installed`. The
 * list ends in NULL. */
bool installed_find(const char *file, const char *const *nearby, const char *installed,
                    char found[PATH_MAX]);

#endif
