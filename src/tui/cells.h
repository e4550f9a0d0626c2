/* The columns that several views have. */
#ifndef TUI_CELLS_H
#define TUI_CELLS_H

#include "answer/stacks.h"
#include "base/units.h"
#include "tui/view.h"

/* With its sign, in a difference. */
struct label cells_label(const struct summary *summary, int64_t value);

/* A column's title, such as "Self", or "Self +/-" in a difference. */
struct label cells_title(const struct summary *summary, const char *title);

/* Wide enough for any value of the metric. */
int cells_value_width(const struct summary *summary);

/* What a difference is taken from: an earlier value, or the base's own change. */
struct label cells_old_label(const struct summary *summary, int64_t old);

enum ink cells_change_ink(int64_t change);

/* A value in a column. One that rests on few samples is faint, with "~" before it. */
void cells_value(struct pen *pen, int width, const struct summary *summary, int64_t value,
                 bool few_samples);

/* A name that is too long loses its middle. A C++ signature instead loses its return type, and then
 * the end of its parameters. */
void cells_name(struct pen *pen, struct style style, const char *name);

/* A group's name, and after it whatever of its function and its place the name leaves out. */
void cells_subject(struct pen *pen, struct subject subject);
int cells_subject_width(const struct pen *pen, struct subject subject);
void cells_describe(struct subject subject, struct buffer *out);

/* A frame of a stack: its function and its place, as far as they are known. */
void cells_entry(struct pen *pen, const struct session *session, const struct stack_entry *entry);

#endif
