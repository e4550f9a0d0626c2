/* The options that a command takes, and its command line parsed. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "cli/command.h"

#define OPTION_LIMIT 64
#define FORMAT_OPTION "input-format" /* its help goes on with the list of formats */

struct option_list {
    struct command_option items[OPTION_LIMIT];
    size_t count;
    size_t first_query, end_query; /* the run of them that belongs to the query */
};

/* The command's own options, then the query's, then the other shared ones. */
void arguments_list_options(const struct command *command, struct option_list *options);

/* `words` starts with the command's name. Free the arguments even if this fails. */
bool arguments_parse(struct arguments *arguments, const struct command *command, int count,
                     char **words, struct error *err);
void arguments_free(struct arguments *arguments);

#endif
