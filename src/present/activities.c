#include "present/activities.h"

#include <string.h>

#include "base/array.h"

#define SHORTER_RUN "record a shorter run"
#define FEWER_ROWS "try a lower --limit or a coarser --by"
#define FEWER_STACKS "select fewer stacks with --focus"

static const struct activity answering = {"answering the query", SHORTER_RUN};

static const struct {
    const char *name;
    struct activity activity;
} activities[] = {
    {"check", {"checking the budgets", FEWER_STACKS}},
    {"compare", {"comparing the profiles", FEWER_ROWS}},
    {"demo", {"starting the server", NULL}},
    {"export", {"writing the export", FEWER_STACKS}},
    {"flame", {"making the flame graph", FEWER_ROWS}},
    {"histogram", {"making the histogram", SHORTER_RUN}},
    {"info", {"summarising the profile", SHORTER_RUN}},
    {"leaks", {"searching for leaks", FEWER_STACKS}},
    {"print", {"printing the profile", SHORTER_RUN}},
    {"process", {"writing the .p file", SHORTER_RUN}},
    {"record", {"recording", NULL}},
    {"series", {"making the chart", "try a lower --limit or fewer points"}},
    {"serve", {"starting the server", NULL}},
    {"sql", {"running the SQL query", "sort, group or join fewer rows"}},
    {"timeline", {"making the timeline", "choose a shorter stretch with --from and --to"}},
    {"timings", {"adding up the calls", SHORTER_RUN}},
    {"top", {"making the table", FEWER_ROWS}},
    {"view", {"updating the view", "try a coarser grouping"}},
};

const struct activity *activity_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(activities); i++)
        if (strcmp(activities[i].name, name) == 0)
            return &activities[i].activity;
    return &answering;
}
