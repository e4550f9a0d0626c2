/* The groups of one grouping, and the group of every place in every frame. The profile and the base
 * share one table, in which they meet by key. */
#ifndef QUERY_GROUPS_H
#define QUERY_GROUPS_H

#include "model/profile.h"
#include "query/group.h"
#include "query/query.h"

#define NO_GROUP UINT32_MAX

enum {
    SIDE_MAIN,
    SIDE_BASE,
    SIDE_LIMIT,
};

/* Every table starts with the groups of KEY_END, KEY_OTHER and KEY_UNKNOWN. */
enum {
    GROUP_END,
    GROUP_OTHER,
    GROUP_UNKNOWN,
};

struct group_table {
    ARRAY(struct group) groups;
    struct names keys; /* the key of group i has the number i + 1 */
    struct names labels;
    struct map name_counts;         /* from the hash of a site's name to how many have it */
    uint32_t *of_place[SIDE_LIMIT]; /* frame by frame, innermost place first */
};

/* `base` may be NULL. */
struct group_table *group_table_new(const struct profile *profile, const struct profile *base,
                                    enum grouping by, struct error *err);
void group_table_free(struct group_table *table);

/* NO_GROUP, with an error, if no group has the key. */
uint32_t group_table_find(const struct group_table *table, const char *key, struct error *err);

#endif
