/* What a line of a view stands for, and the stack behind it. Both point into the session. */
#ifndef TUI_SUBJECT_H
#define TUI_SUBJECT_H

#include "answer/stacks.h"
#include "session/session.h"

struct view;

/* What a line is about. The group, or the file, may be NULL. */
struct subject {
    const struct group *group;
    enum grouping by; /* the group's */
    const char *file;
    int32_t line;
};

/* Innermost first. It starts zeroed, and its holder frees the entries, also after a failure. */
struct backtrace {
    struct stack_entry *entries;
    size_t depth;
};

struct subject subject_of_group(const struct group *group, enum grouping by);

/* Its place is that of the call, if that is known. */
struct subject subject_of_caller(const struct group *group, enum grouping by,
                                 struct call_site call);
struct subject subject_of_entry(const struct session *session, const struct stack_entry *entry,
                                enum grouping by);

/* In a comparison, a stack may come from either side. */
const struct profile *profile_of_entry(const struct session *session,
                                       const struct stack_entry *entry);

/* The largest stack that has these groups after the view's path. */
bool backtrace_below(const struct view *view, const struct group *const *groups, size_t count,
                     struct backtrace *out, struct error *err);

/* The largest stack that has a line's group anywhere. */
bool backtrace_through(struct view *view, size_t index, struct backtrace *out, struct error *err);
bool backtrace_of_subject(struct view *view, struct subject subject, struct backtrace *out,
                          struct error *err);

bool backtrace_copy(const struct stack_entry *entries, size_t depth, struct backtrace *out,
                    struct error *err);

#endif
