/* The terminal viewer. */
#ifndef TUI_TUI_H
#define TUI_TUI_H

#include "session/session.h"
#include "tui/state.h"

/* Fails, with advice, when there is no terminal to draw on. */
bool tui_check_terminal(struct error *err);

/* Shows the session until the user quits, starting from the query. Its filters are given apart, as
 * they were typed. Without a query, it starts as present/opening.h says. When the file changes,
 * `*session` may be replaced by a newer one. */
bool tui_run(struct session **session, const struct query *query, const struct filter *filters,
             size_t filter_count, struct error *err);

#endif
