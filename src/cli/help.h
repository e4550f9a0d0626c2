/* --help, on standard output, made from the commands' own descriptions. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/command.h"

void help_print_overview(const struct command *const *commands, size_t count);
void help_print_command(const struct command *command);

#endif
