/* profview view: the terminal viewer. */
#include "cli/command.h"
#include "tui/tui.h"

static bool run_view(struct arguments *arguments, struct error *err)
{
    if (!tui_check_terminal(err))
        return false;
    struct filter *filters = array_new(arguments->given.count, sizeof *filters);
    if (!filters)
        return error_memory(err);
    size_t count = 0;
    const struct query *query = NULL;
    for (size_t i = 0; i < arguments->given.count; i++) {
        const struct given_option *option = &arguments->given.items[i];
        const struct query_option *known = query_option_named(option->name);
        unsigned group = known ? known->group : 0;
        if (group)
            query = &arguments->query;
        if (group & OPTIONS_FILTER)
            filters[count++] = (struct filter){option->name, option->value};
    }

    arguments->session.follows = true;
    struct session *session = command_open(arguments, err);
    bool ok = session && tui_run(&session, query, filters, count, err);
    if (session)
        session_close(session);
    free(filters);
    return ok;
}

const struct command view_command = {
    .name = "view",
    .operands = "PROFILE",
    .summary = "explore a profile in the terminal",
    .description = "Shows a chart over time and the ranked table, with a flame graph, the source "
                   "and other views a key away. A heap profile opens on the lines of your own "
                   "code, unless a query option says where to start. Press ? for the "
                   "keys, and q to quit.",
    .example = "profview view -e foo.exe spacetime-1234",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options = (OPTIONS_QUERY & ~OPTIONS_LIMIT) | OPTIONS_INPUT | OPTIONS_BASE,
    .run = run_view,
};
