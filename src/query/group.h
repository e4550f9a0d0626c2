/* A group is the frames that count as one row, layer or box. */
#ifndef QUERY_GROUP_H
#define QUERY_GROUP_H

#include <stdint.h>

#define KEY_UNKNOWN "?" /* frames that lack what the grouping goes by */
#define KEY_END "."     /* stacks that have no further frame */
#define KEY_OTHER "*"   /* all the layers that are not shown */

#define NO_STACK_LABEL "(no frames left)" /* the name of KEY_END */

/* Within one engine and grouping, equal groups are the same pointer. */
struct group {
    const char *key;                  /* stable, and printable UTF-8 */
    const char *name;                 /* never NULL; like the two below, it is any bytes */
    const char *function, *file;      /* NULL if unknown, or not the same throughout the group */
    int32_t line;                     /* 0 if unknown; for a function, the first that it has */
    int32_t first_column, end_column; /* of a site; otherwise NO_COLUMN */
};

#endif
