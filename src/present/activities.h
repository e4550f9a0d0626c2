/* What the program says that it was doing when memory runs out, and what would take less. */
#ifndef PRESENT_ACTIVITIES_H
#define PRESENT_ACTIVITIES_H

#include "base/error.h"

/* That of a command, or of a route under /api/. Never NULL. */
const struct activity *activity_named(const char *name);

#endif
