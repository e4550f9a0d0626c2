#include "present/activities.h"

#include <string.h>

#include "base/array.h"

#define FEWER_ROWS "try a lower --limit or a coarser --by"
#define FEWER_STACKS "select fewer stacks with --focus"

static const struct activity answering = {"answering the query", ADVICE_SMALLER_PROFILE};

static const struct {
    const char *name;
    struct activity activity;
} activities[] = {
    {"check", {"checking the budgets", FEWER_STACKS}},
    {"compare", {"comparing the profiles", FEWER_ROWS}},
    {"demo", {"starting the server", NULL}},
    {"export", {"writing the export", FEWER_STACKS}},
    {"flame", {"making the flame graph", FEWER_ROWS}},
    {"histogram", {"making the histogram", ADVICE_SMALLER_PROFILE}},
    {"info", {"summarising the profile", ADVICE_SMALLER_PROFILE}},
    {"leaks", {"searching for leaks", FEWER_STACKS}},
    {"print", {"printing the profile", ADVICE_SMALLER_PROFILE}},
    {"process", {"writing the .p file", ADVICE_SMALLER_PROFILE}},
    {"record", {"recording", NULL}},
    {"search", {"searching the stacks", FEWER_ROWS}},
    {"series", {"making the chart", "try a lower --limit or fewer points"}},
    {"serve", {"starting the server", NULL}},
    {"sql", {"running the SQL query", "sort, group or join fewer rows"}},
    {"timeline", {"making the timeline", "choose a shorter stretch with --from and --to"}},
    {"timings", {"adding up the calls", ADVICE_SMALLER_PROFILE}},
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
