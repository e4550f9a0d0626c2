/* The pattern behind a viewer's Focus, Ignore and Hide. */
#ifndef PRESENT_GROUP_PATTERN_H
#define PRESENT_GROUP_PATTERN_H

#include "base/buffer.h"
#include "query/group.h"

/* Appends a pattern that matches this group's function, or failing that its file, or else the
 * address that it is named after. False when it has none of them. */
bool group_pattern(const struct group *group, struct buffer *out);

/* The same for just the group's line, if it has one. */
bool group_line_pattern(const struct group *group, struct buffer *out);

#endif
