#include "tui/moments.h"

#include "model/instants.h"
#include "tui/app.h"

double time_of_tick(struct app *app, int64_t tick)
{
    double time = 0;
    struct error err;
    if (!profile_time_at(app->session->profile, tick, &time, &err))
        app_say(app, "%s", err.message);
    return time;
}

int64_t tick_at_time(struct app *app, double time)
{
    int64_t tick = -1;
    struct error err;
    if (!profile_tick_at(app->session->profile, time, &tick, &err))
        app_say(app, "%s", err.message);
    return tick;
}

static int64_t last_tick(const struct profile *profile)
{
    return (int64_t)profile_tick_count(profile) - 1;
}

/* A time stands for the last of the ticks that share it. The others have to be asked for by their
 * numbers, which would mean nothing to a base. */
struct moment moment_at_tick(struct app *app, int64_t tick)
{
    if (tick < 0)
        return (struct moment){.kind = MOMENT_START};
    struct moment moment = {.kind = MOMENT_TIME, .time = time_of_tick(app, tick), .index = tick};
    if (!app->session->base && tick_at_time(app, moment.time) != tick)
        moment.kind = MOMENT_TICK;
    return moment;
}

struct moment moment_at_time(struct app *app, double time)
{
    int64_t tick = tick_at_time(app, time);
    if (!app->session->base)
        return moment_at_tick(app, tick);
    return (struct moment){.kind = MOMENT_TIME, .time = time, .index = tick};
}

int64_t moment_tick(struct moment moment, const struct profile *profile)
{
    if (moment.kind == MOMENT_START)
        return -1;
    if (moment.kind == MOMENT_END)
        return last_tick(profile);
    return moment.index;
}

double moment_time(struct app *app, struct moment moment)
{
    if (moment.kind == MOMENT_END)
        return time_of_tick(app, last_tick(app->session->profile));
    return moment.time;
}

struct moment moment_carry_over(struct app *app, struct moment moment)
{
    if (moment.kind == MOMENT_START || moment.kind == MOMENT_END)
        return moment;
    bool exists = moment.index <= last_tick(app->session->profile);
    if (moment.kind == MOMENT_TICK && exists && time_of_tick(app, moment.index) == moment.time)
        return moment;
    moment.kind = MOMENT_TIME;
    moment.index = tick_at_time(app, moment.time);
    return moment;
}
