/* What the watcher, which must never keep a program waiting, hands to the scribe, which may be slow
 * since it reads symbols and writes files. */
#ifndef RECORD_LETTER_H
#define RECORD_LETTER_H

#include <limits.h>
#include <string.h>
#include <sys/types.h>

#include "agent/channel.h"
#include "record/status.h"

/* A subject is one process while it runs one program: an exec starts another. Each has a serial
 * number, an opening letter, and at last a closing one. */
enum letter_kind {
    LETTER_OPENING,
    LETTER_MESSAGES, /* whole ones, from its channel */
    LETTER_READING,
    LETTER_HEAP,
    LETTER_CLOSING,
};

#define COMMAND_LIMIT 1024

struct opening {
    pid_t pid;
    struct process_status status;
    bool is_root;       /* the process that the recorder started */
    bool has_agent;     /* otherwise it is only seen from outside */
    bool is_attached;   /* it was running already */
    bool has_heap_size; /* from its snapshots, as it has no agent */
    bool follows_exec;
    uint64_t forked_from, fork; /* see struct greeting */
    char name[NAME_MAX + 1];
    char executable[PATH_MAX];
    char command[COMMAND_LIMIT];
};

struct observation {
    struct process_status status;
    uint64_t gauges[GAUGE_COUNT];
};

enum ending {
    ENDING_UNKNOWN, /* the process is gone, and was not the recorder's child */
    ENDING_STATUS,
    ENDING_EXEC,
    ENDING_AGENT_CAME, /* the subject only stood in until then */
    ENDING_ABANDONED,  /* by the agent */
    ENDING_LEFT,       /* by the recorder, while it still ran */
    ENDING_DETACHED,   /* the same, but as the user had asked */
};

static inline bool ending_is_exec(enum ending ending)
{
    return ending == ENDING_EXEC || ending == ENDING_AGENT_CAME;
}

struct closing {
    enum ending ending;
    int status; /* as waitpid() gives it */
};

struct letter {
    struct letter *next;
    enum letter_kind kind;
    uint64_t serial;
    uint64_t time; /* in nanoseconds on the monotonic clock */
    size_t size;   /* of the content, in bytes */
    /* A struct opening, the words of the messages, a struct observation, a struct heap_copy or a
     * struct closing. */
    uint64_t content[];
};

static inline struct closing letter_closing(const struct letter *letter)
{
    struct closing closing;
    memcpy(&closing, letter->content, sizeof closing);
    return closing;
}

#endif
