/* How a viewer starts when nothing was asked for. The commands and the API keep their defaults. */
#ifndef PRESENT_OPENING_H
#define PRESENT_OPENING_H

#include "query/engine.h"

struct opening {
    enum grouping by;
    bool user_code;
};

/* A heap profile opens on the lines of the user's own code, if it has any, and otherwise by site.
 * Any other profile opens by function. This loads no stacks. */
bool opening_choose(const struct engine *engine, struct opening *opening, struct error *err);

#endif
