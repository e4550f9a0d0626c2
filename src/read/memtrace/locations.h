/* Location events: the source positions that each code of a backtrace stands for. */
#ifndef READ_MEMTRACE_LOCATIONS_H
#define READ_MEMTRACE_LOCATIONS_H

#include "base/buffer.h"
#include "model/profile.h"
#include "read/memtrace/cursor.h"

#define RECENT_LIMIT 31

struct recent_function {
    name_id raw, readable;
};

struct recent_file {
    name_id name;
    unsigned count;
    struct recent_function functions[RECENT_LIMIT]; /* the latest first */
};

/* Names are coded by their place in these move-to-front lists, which each domain has for itself.
 * Zeroed, they are empty. */
struct recent_names {
    unsigned count;
    uint8_t order[RECENT_LIMIT]; /* indexes into `files`, the latest first */
    struct recent_file files[RECENT_LIMIT];
};

/* Shared by all domains. Start from a zeroed one that has its profile. */
struct locations {
    struct profile *profile;
    struct map by_code, by_content; /* to frames */
    struct buffer scratch;
    bool drifted; /* an index pointed past the end of a list: the writer's lists differ from ours */
};

/* Reads the body of a location event. If the cursor overruns, the code stays undefined. */
bool locations_read(struct locations *locations, struct recent_names *recent, struct cursor *cursor,
                    struct error *err);

/* NO_FRAME for a code that has no debug information, or was never defined. */
uint32_t locations_frame(const struct locations *locations, uint64_t code);

void locations_free(struct locations *locations);

#endif
