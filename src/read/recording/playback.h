/* The records of a recording, and all that must be remembered to read more of them. */
#ifndef READ_RECORDING_PLAYBACK_H
#define READ_RECORDING_PLAYBACK_H

#include "read/held.h"
#include "read/live_blocks.h"
#include "read/reader.h"
#include "read/recording/readings.h"

struct playback {
    const struct read_options *options; /* only until the first record has been read */
    bool has_started, has_ended;
    unsigned parts; /* enum recorded_part */
    double rate;
    int64_t time; /* in microseconds */
    bool is_handed_over;
    int64_t handover_time;

    /* Has the names, frames, stacks, facts and warnings, which each profile gets a copy of. Its
     * nodes are in the order of the file. */
    struct profile *store;
    ARRAY(name_id) names;     /* by their numbers in the file, from 1 */
    ARRAY(int64_t) finalised; /* for each stack: the samples that the collector freed */

    struct log_writer *writer; /* NULL in a recording of the size alone */
    struct live_blocks live;
    uint64_t block_count;
    uint64_t ocaml_samples;
    struct readings readings;
    struct held held;
};

enum playback_result {
    PLAYBACK_READ,
    PLAYBACK_DAMAGED, /* those before the fault were taken */
    PLAYBACK_FAILED,
};

/* Reads one packet's records. VARINT_LIMIT bytes after them must be readable. */
enum playback_result playback_read(struct playback *playback, const uint8_t *bytes, size_t size,
                                   struct error *err);
void playback_free(struct playback *playback);

#endif
