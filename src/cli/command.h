/* A command is a `struct command` in a file of its own, and a row in main.c. Its options and
 * its --help both come from that struct. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "query/query.h"
#include "report/report.h"
#include "session/session.h"

/* Shared options, beside those of enum option_group. */
enum {
    OPTIONS_INPUT = 1 << 16,   /* -e, -p, --input-format, --cpu, --no-cache */
    OPTIONS_BASE = 1 << 17,    /* --base, --base-executable */
    OPTIONS_JSON = 1 << 18,    /* --json */
    OPTIONS_SOURCES = 1 << 19, /* --source-dir, which OPTIONS_OWNER brings too */
};

struct command_option {
    const char *name;
    char letter;          /* or 0 */
    const char *argument; /* "PATH"; NULL for a switch */
    const char *help;
};

struct given_option {
    const char *name, *value; /* the value of a switch is "" */
};

/* What passes between main() and a command that runs another program in profview's place. */
struct process {
    bool ignored_file_size_signal; /* before main() did */
    int exit_status;               /* to end with; 0 leaves it to the error, if there is one */
    int exit_signal;               /* to end by; or 0 */
};

struct arguments {
    struct process *process;
    char **operands;
    size_t operand_count;
    ARRAY(struct given_option) given; /* every option, shared ones too, in order */
    struct query query;
    struct session_options session; /* its main path is the first operand, if there is one */
    bool json;
    text_list executables, base_executables, source_dirs; /* behind `session` */
};

struct command {
    const char *name;
    const char *operands;    /* "PROFILE [INDEX]" */
    const char *summary;     /* a few words, for the list of commands */
    const char *description; /* a paragraph, wrapped by --help */
    const char *example;     /* whole command lines */
    size_t least_operands, most_operands;
    unsigned shared_options;
    const struct command_option *options; /* its own, ended by a zeroed one; or NULL */
    bool (*run)(struct arguments *arguments, struct error *err);
};

extern const struct command serve_command, view_command, demo_command, process_command,
    info_command, top_command, leaks_command, holders_command, compare_command, check_command,
    histogram_command, print_command, export_command, sql_command, record_command, timings_command;

/* The last value given for an option, by its long name; NULL if it was not given. */
const char *arguments_value(const struct arguments *arguments, const char *name);

/* The name of the first query option that was given from these groups; NULL if there is none. */
const char *arguments_first_in_group(const struct arguments *arguments, unsigned groups);

/* Opens `arguments->session` and prints its warnings on standard error. */
struct session *command_open(const struct arguments *arguments, struct error *err);

/* Opens the session, prints the report under --json or else calls `print`, and closes it. */
typedef bool command_printer(struct session *session, const struct arguments *arguments,
                             struct error *err);
bool command_report(const struct arguments *arguments, report_builder *build,
                    command_printer *print, struct error *err);

/* Prints a document and drops the reference. NULL, from a builder that failed, gives false. */
bool command_print_json(json_t *document, struct error *err);

/* Prints a line such as "live-bytes at 2.49 s: 23.3 MB", to head a table. */
void command_print_summary(const struct profile *profile, const struct summary *summary);

/* Prints why the query selects nothing, or `otherwise` if it does select something. */
bool command_print_why_empty(struct session *session, const struct query *query,
                             const char *otherwise, struct error *err);

/* Prints text in lines that fit a page; nothing if it is empty. */
void command_print_paragraph(const char *text);

/* The value of --pid. */
bool command_parse_pid(const char *text, pid_t *pid, struct error *err);

/* Refuses an output path that is the profile, the base or an executable. */
bool command_check_output(const struct arguments *arguments, const char *path, struct error *err);

/* One line on standard error, made printable. */
void command_warn(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
