/* The records of one recording. A name, a frame or a stack of the catalog is written when a block
 * first needs it, so a child's file has only what the child uses. */
#ifndef RECORD_ENCODER_H
#define RECORD_ENCODER_H

#include "read/held.h"
#include "record/catalog.h"
#include "record/packets.h"

struct sampled_block {
    uint64_t id;     /* the agent's */
    uint64_t number; /* in the file */
    uint64_t size, samples;
    uint64_t address; /* of a native block */
    uint32_t node;    /* in the catalog */
    uint16_t domain;
    uint8_t heap; /* enum recorded_heap */
    bool is_promoted;
};

/* For each name, frame or node of the catalog: its number in the file plus 1, or else 0. */
struct numbering {
    ARRAY(uint32_t) numbers;
    uint32_t count; /* that the file has */
};

/* It starts out zeroed. Running out of memory shows when the packets are flushed. */
struct encoder {
    struct packets packets;
    int64_t time; /* of the latest record, in microseconds. An earlier time is moved up to it. */
    uint64_t block_count;
    int64_t reading[READING_VALUES]; /* the latest */
    struct numbering names, frames, stacks;
    ARRAY(uint32_t) path;
};

void encoder_start(struct encoder *encoder, unsigned parts, double rate);
void encoder_fact(struct encoder *encoder, const char *key, const char *text);
void encoder_number_fact(struct encoder *encoder, const char *key, uint64_t number);
void encoder_warning(struct encoder *encoder, const char *text);

/* Sets the block's number. */
void encoder_allocation(struct encoder *encoder, int64_t time, const struct catalog *catalog,
                        struct sampled_block *block);

/* A promotion, a release or a finalisation. */
void encoder_fate(struct encoder *encoder, int64_t time, enum record_kind kind,
                  const struct sampled_block *block);
void encoder_reading(struct encoder *encoder, int64_t time, const int64_t values[READING_VALUES]);

/* Holders are numbered from 1, and 0 stands for none. The file may be NULL. The node is that of a
 * block that has been written. */
void encoder_holder(struct encoder *encoder, uint32_t parent, const char *name, const char *file,
                    int32_t line);
void encoder_holding(struct encoder *encoder, uint32_t holder, struct held_amounts amounts);
void encoder_held_samples(struct encoder *encoder, uint32_t holder, uint32_t node,
                          uint64_t samples);
void encoder_heap_snapshot(struct encoder *encoder, int64_t time, const struct held_totals *totals);

/* A record that has nothing but its time. */
void encoder_moment(struct encoder *encoder, int64_t time, enum record_kind kind);
void encoder_free(struct encoder *encoder);

#endif
