/* The profiled program's source files. A profile comes from someone else, so a file that it names
 * is opened only inside the source directories, wherever symbolic links lead. */
#ifndef SESSION_SOURCES_H
#define SESSION_SOURCES_H

#include "base/buffer.h"
#include "session/session.h"

/* Refuses a file that neither the profile nor the base names. */
bool sources_check_name(const struct session *session, const char *file, struct error *err);

/* The real, absolute path of a file that the profile names, for the caller to free. Leading
 * directories of the name are dropped one by one until it is found. A file that only has the same
 * name, such as the user's lib/parser.ml for Angstrom's, is passed over. NULL on failure. */
char *sources_find(const struct session *session, const char *file, struct error *err);

/* Appends that file's content. */
bool sources_read(const struct session *session, const char *file, struct buffer *out,
                  struct error *err);

#endif
