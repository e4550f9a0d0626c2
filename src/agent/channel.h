/* What the agent, inside the recorded program, and the recorder, outside it, agree on.
 *
 * The recorder names a socket in the environment. Each process that loads the agent, and each child
 * that it forks, connects once and sends a greeting. The answer is the id of a shared memory
 * segment, the channel. The process attaches that and closes the socket, so it keeps no descriptor
 * and has no thread of ours. What it has put into the channel is safe even if it is killed.
 *
 * Each side can tell that the other has gone, since the segment is then attached only once.
 *
 * The two sides are always of one build, so none of this is a file format. */
#ifndef AGENT_CHANNEL_H
#define AGENT_CHANNEL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>

/* Its value is the name of an abstract socket, followed by a secret of the same length. Anyone can
 * see the name, but only the program's own user can see its environment. */
#define CHANNEL_VARIABLE "PROFVIEW_RECORDER"
#define CHANNEL_NAME_SIZE ((size_t)32)

#define CHANNEL_VERSION 2
#define RING_WORDS ((size_t)1 << 17)
#define STACK_DEPTH_LIMIT 50000 /* frames, which must fit in a message */
#define INLINED_LIMIT 64        /* source positions in one frame */

struct greeting {
    uint64_t version;
    char secret[CHANNEL_NAME_SIZE];
    /* Of a forked child: its parent's serial number, and which of the parent's forks it is. */
    uint64_t parent, fork;
};

/* What the agent last saw of OCaml's collector. */
enum gauge {
    GAUGE_HEAP_BYTES,
    GAUGE_RESERVE_BYTES,
    GAUGE_MAJOR_COLLECTIONS,
    GAUGE_MINOR_COLLECTIONS,
    GAUGE_GC_NANOSECONDS,
    GAUGE_COMPACTIONS,
    GAUGE_SPACE_OVERHEAD,
    GAUGE_MAX_OVERHEAD, /* 0 in OCaml 5, which does not compact by itself */
    GAUGE_COUNT,
};

/* The agent asks for a last snapshot of the heap by setting one of the three wishes, and waits. The
 * recorder replaces it by an answer, which the agent clears. */
enum wish {
    WISH_NONE,
    WISH_BEING_MADE,
    WISH_AT_EXIT,
    WISH_BEFORE_SIGNAL,
    WISH_IN_SYSTEM_CALL, /* the same, but the signal cannot be put off */
    WISH_GRANTED,
    WISH_PUT_OFF, /* the recorder will send the signal again */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps cache lines apart */
struct channel {
    /* Set by the recorder before it answers. */
    char secret[CHANNEL_NAME_SIZE];
    uint64_t serial; /* of the process, from 1 */
    double rate;     /* samples a word */
    bool leaves_ocaml_alone;
    bool takes_snapshots;

    atomic_bool has_heap, samples_ocaml; /* by the agent, once OCaml's runtime has started */
    atomic_bool wants_last_snapshot, lets_signal_pass; /* by the recorder */
    atomic_uint wish;
    atomic_int signal_number;
    _Atomic uint64_t signal_context; /* the address of the handler's ucontext_t */
    _Atomic uint64_t heartbeat;      /* it rises for as long as the recorder is at work */

    atomic_bool is_closed;    /* by the recorder, which wants no more */
    atomic_bool is_abandoned; /* by the agent, which waited too long for room */
    _Atomic uint64_t gauges[GAUGE_COUNT];

    /* How many words were ever written and read. Each has a cache line to itself. */
    _Alignas(64) _Atomic uint64_t written;
    _Alignas(64) _Atomic uint64_t read;
    _Alignas(64) uint64_t ring[RING_WORDS];
};

/* A message is a word with its kind and with the number of words that follow, and then those. A
 * text is its size, and then its bytes padded to whole words. A time is from channel_clock(). */
enum message_kind {
    /* The first message: enum ability, and the name of OCaml's version as a text. */
    MESSAGE_START = 1,
    /* Comes before the first stack that has the frame, and replaces any that had its key. The key,
     * and the number of source positions. With some, for each from the innermost: its function, its
     * file, its line and two columns. With none: the offset of the code in its file, the file's
     * path ("" for the executable), and its build ID as a text. */
    MESSAGE_FRAME,
    /* The time, the block's id, enum block_origin, the size, the samples, the domain and the
     * address of a native block. Then the
     * stack: how many outer frames it shares with the one before, and the keys of the rest, going
     * in. */
    MESSAGE_ALLOCATION,
    MESSAGE_PROMOTION,    /* the time, and the block's id */
    MESSAGE_RELEASE,      /* the same */
    MESSAGE_FINALISATION, /* the same, for native memory that OCaml's collector freed */
    MESSAGE_FORK,         /* its number, from 1 */
    MESSAGE_HANDOVER,     /* the time at which the program took the sampler for itself */
    MESSAGE_EXIT,         /* the time, the text of /proc/self/status, and the gauges */
    MESSAGE_KIND_LIMIT,
};

#define MESSAGE_KIND_BITS 8

/* Keys that are no address. */
enum {
    KEY_UNKNOWN_CODE = 1, /* code that is in no file, such as a JIT compiler's */
    KEY_CUT,              /* stands for the outer frames of a stack that was too deep */
};

enum ability {
    RUNS_OCAML = 1,
    RUNS_BYTECODE = 2,
    HAS_SAMPLER = 4, /* the runtime has Gc.Memprof */
    SAMPLES_OCAML = 8,
    SAMPLES_MALLOC = 16,
    READS_COLLECTOR = 32, /* the gauges are kept */
};

enum block_origin {
    ORIGIN_MINOR,
    ORIGIN_MAJOR,
    ORIGIN_MALLOC, /* its size is in bytes, and that of the others in words */
};

/* Nanoseconds on the monotonic clock. */
static inline uint64_t channel_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Fills in the address of the abstract socket that has this name, and returns its size. */
static inline socklen_t channel_socket_address(struct sockaddr_un *address, const char *name)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address->sun_path + 1, name, CHANNEL_NAME_SIZE);
    return offsetof(struct sockaddr_un, sun_path) + 1 + CHANNEL_NAME_SIZE;
}

static inline uint64_t text_words(uint64_t size)
{
    return 1 + (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

#endif
