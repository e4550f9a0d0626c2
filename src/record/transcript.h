/* Turns the letters about one subject into the records of its recording. */
#ifndef RECORD_TRANSCRIPT_H
#define RECORD_TRANSCRIPT_H

#include "record/heap_records.h"
#include "record/letter.h"

typedef ARRAY(struct sampled_block) block_list;

/* What a process had when it forked, until its child claims it. */
struct bequest {
    uint64_t parent, fork; /* see struct greeting */
    uint64_t time;
    struct catalog *catalog;
    block_list blocks;
    bool is_handed_over;
};

/* What all the transcripts of a run share. */
struct office {
    double rate;
    const char *directory; /* in which the recorder was started */
    struct code_files files;
    ARRAY(struct bequest) bequests;
};

struct transcript {
    struct office *office;
    uint64_t serial;
    struct opening opening;
    uint64_t start_time;
    struct encoder encoder;

    bool has_started; /* it has its first records */
    bool is_unsound;  /* a message made no sense, so no more are read */
    bool has_exited;  /* the agent said so */
    bool is_handed_over;
    unsigned abilities;
    size_t child_count;
    int64_t peak_bytes;
    struct names warnings;

    struct catalog *catalog;
    struct map frame_of_key;
    ARRAY(uint32_t) stack; /* the nodes along the latest one, from the outermost */
    block_list blocks;     /* those that are live */
    struct map place_of_id;
    bool has_cut_stacks;

    struct heap_records heap_records;
    struct observation latest; /* of the readings */
};

/* Starts a zeroed transcript. Free it even if this fails. */
bool transcript_open(struct transcript *transcript, struct office *office,
                     const struct letter *letter, struct error *err);

/* Any later letter. */
bool transcript_take(struct transcript *transcript, struct letter *letter, struct error *err);
void transcript_free(struct transcript *transcript);

void office_free(struct office *office);

#endif
