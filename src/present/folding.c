#include "present/folding.h"

#include <string.h>

#include "base/text.h"

#define MOST_NAMED 3
#define NAME_SIZE 60

static bool is_start_up(const struct suspect_frame *frame)
{
    unsigned flags = frame->entry.frame->flags;
    if (flags & FRAME_RECORDED)
        return (flags & FRAME_FOREIGN) && frame->is_library;
    return flags & FRAME_FOREIGN;
}

/* In a recording, a function of the user's is worth showing even without its line. */
static bool says_where(const struct suspect_frame *frame)
{
    if (frame->entry.position)
        return true;
    return (frame->entry.frame->flags & FRAME_RECORDED) && !frame->is_library;
}

/* The depth without the C frames at the outer end: the runtime's start-up, the same in all. */
static size_t depth_to_show(const struct suspect *suspect)
{
    size_t depth = suspect->depth;
    while (depth && is_start_up(&suspect->stack[depth - 1]))
        depth--;
    while (depth && !says_where(&suspect->stack[depth - 1]))
        depth--;
    return depth ? depth : suspect->depth;
}

bool folding_next(const struct suspect *suspect, bool whole, struct stack_row *row)
{
    size_t depth = whole ? suspect->depth : depth_to_show(suspect);
    *row = (struct stack_row){row->first + row->count, 1};
    if (row->first >= depth)
        return false;
    if (whole || !suspect->stack[row->first].is_library)
        return true;

    /* A stack that is all the system's has nothing else to show. */
    if (is_start_up(&suspect->stack[depth - 1]) &&
        (suspect->stack[0].entry.frame->flags & FRAME_RECORDED))
        return true;

    /* The first frame that has a position says what kind of thing is allocated, so it stays. */
    size_t innermost = 0;
    while (innermost < depth && !suspect->stack[innermost].entry.position)
        innermost++;
    size_t end = row->first <= innermost ? innermost : depth;
    while (row->first + row->count < end && suspect->stack[row->first + row->count].is_library)
        row->count++;
    return true;
}

/* The frame's library, or else its file. */
static void name_library(const struct stack_entry *entry, char name[NAME_SIZE])
{
    if (entry->frame->flags & FRAME_FOREIGN)
        snprintf(name, NAME_SIZE, "C");
    else if (entry->function)
        snprintf(name, NAME_SIZE, "%.*s", (int)strcspn(entry->function, "."), entry->function);
    else
        snprintf(name, NAME_SIZE, "%s",
                 entry->group->file ? text_base_name(entry->group->file) : "");
}

struct sentence folding_describe(const struct suspect *suspect, struct stack_row row)
{
    char names[MOST_NAMED + 1][NAME_SIZE];
    size_t count = 0;
    for (size_t i = row.first; i < row.first + row.count && count <= MOST_NAMED; i++) {
        name_library(&suspect->stack[i].entry, names[count]);
        bool is_new = names[count][0] != '\0';
        for (size_t j = 0; j < count; j++)
            if (strcmp(names[j], names[count]) == 0)
                is_new = false;
        if (is_new)
            count++;
    }

    struct sentence out = {""};
    sentence_append(&out, "%zu frames in %s", row.count, count ? names[0] : "the runtime");
    for (size_t i = 1; i < count; i++)
        sentence_append(&out, "%s%s", i + 1 < count ? ", " : " and ",
                        i < MOST_NAMED ? names[i] : "others");
    return out;
}
