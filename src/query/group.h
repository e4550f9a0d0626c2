/* A group is the frames that count as one row, layer or box. */
#ifndef QUERY_GROUP_H
#define QUERY_GROUP_H

#include <stdbool.h>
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

/* The line from which a group makes a call. */
struct call_site {
    const char *file; /* NULL if it is not known */
    int32_t line;
};

/* Whether a search finds the group: each word of the text is in its name, its function or its
 * "file:line", in any case. Those are the parts of a label in the viewers. */
bool group_matches(const struct group *group, const char *text);

#endif
