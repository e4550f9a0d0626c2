/* For the commands that list suspects or blame. */
#include "cli/place.h"

#include <string.h>

#include "base/text.h"

void place_print(const struct group *group, const char *function)
{
    bool only_function = function && strcmp(group->key, KEY_UNKNOWN) == 0;
    text_print(stdout, only_function ? function : group->name);
    if (function && !only_function && strcmp(group->name, function) != 0) {
        fputs(" in ", stdout);
        text_print(stdout, function);
    }
    putchar('\n');
}
