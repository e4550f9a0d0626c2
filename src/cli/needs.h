/* Options that act only beside another option, or only on some inputs. Each gets an error or a
 * warning with the reason where it would otherwise be ignored. export/options.h does the same for
 * the formats. */
#ifndef CLI_NEEDS_H
#define CLI_NEEDS_H

#include "cli/command.h"

/* What the command line alone shows. */
bool needs_check_arguments(const struct command *command, const struct arguments *arguments,
                           struct error *err);

/* What shows once the profile is open. */
bool needs_check_session(const struct session *session, const struct arguments *arguments,
                         struct error *err);

#endif
