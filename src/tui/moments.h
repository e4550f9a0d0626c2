/* The moments that the viewer holds on to. A tick belongs to one reading of a file, and a time to
 * any, so a moment is kept as a time. It is the start, the end, or else it has both a `time` and,
 * in `index`, the tick that this is in the present session. */
#ifndef TUI_MOMENTS_H
#define TUI_MOMENTS_H

#include "query/engine.h"

struct app;

/* The viewer's only ways between ticks and times. Tick -1 is before the first, at time 0. If the
 * profile cannot be read, they say so and give that. */
double time_of_tick(struct app *app, int64_t tick);
int64_t tick_at_time(struct app *app, double time);

struct moment moment_at_tick(struct app *app, int64_t tick);

/* For a time that the user gave. A base may have changed between the profile's tick and that time,
 * so in a comparison it is kept as it is. */
struct moment moment_at_time(struct app *app, double time);

int64_t moment_tick(struct moment moment, const struct profile *profile);
double moment_time(struct app *app, struct moment moment);

/* The moment at the same time in the present session, for one that was made in an earlier one. */
struct moment moment_carry_over(struct app *app, struct moment moment);

#endif
