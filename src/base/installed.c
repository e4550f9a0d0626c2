#include "base/installed.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"

/* Stores the real path of base/folder/file, if that exists. */
static bool resolve(const char *base, const char *folder, const char *file, char found[PATH_MAX])
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s/%s", base, folder, file) < PATH_MAX &&
           realpath(path, found);
}

bool installed_find(const char *file, const char *const *nearby, const char *installed,
                    char found[PATH_MAX])
{
    char program[PATH_MAX];
    if (system_program_path(program)) {
        *strrchr(program, '/') = '\0';
        for (const char *const *folder = nearby; *folder; folder++)
            if (resolve(program, *folder, file, found))
                return true;
    }
    return resolve(installed, ".", file, found);
}
