/* A place in the profiled program, as a line of text. */
#ifndef CLI_PLACE_H
#define CLI_PLACE_H

#include "query/engine.h"

/* Prints "shop.ml:29 in Shop.create", or as much of that as is known. `function` may be NULL. */
void place_print(const struct group *group, const char *function);

#endif
