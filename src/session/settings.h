/* The settings file, .profview, which keeps a project's options:
 *
 *     # The generated parser is not ours.
 *     library ^Sql_parser
 *     mine ^Our_fork_of_cohttp
 *     source-dir ../vendor
 */
#ifndef SESSION_SETTINGS_H
#define SESSION_SETTINGS_H

#include "lang/library.h"
#include "query/query.h"

#define SETTINGS_FILE ".profview"

/* It is empty when zeroed. */
struct settings {
    const char *path; /* NULL if there is no file */
    text_list library, mine;
    text_list source_dirs; /* absolute */
    struct names texts;
};

/* Reads the file of this absolute folder, if it has one. Its patterns are tried on the profile. */
bool settings_read(struct settings *settings, const char *folder, const struct profile *profile,
                   struct error *err);
void settings_free(struct settings *settings);

#endif
