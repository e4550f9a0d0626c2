#include "record/encoder.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/varint.h"

static void put(struct encoder *encoder, uint64_t number)
{
    packets_put(&encoder->packets, number);
}

static void begin_at(struct encoder *encoder, enum record_kind kind, int64_t time)
{
    if (time < encoder->time)
        time = encoder->time;
    packets_begin(&encoder->packets, kind);
    put(encoder, time - encoder->time);
    encoder->time = time;
}

/* ---- What the recording is ---- */

void encoder_start(struct encoder *encoder, unsigned parts, double rate)
{
    uint64_t bits;
    memcpy(&bits, &rate, sizeof bits);
    packets_begin(&encoder->packets, RECORD_START);
    put(encoder, parts);
    put(encoder, bits);
}

static void write_fact(struct encoder *encoder, const char *key, bool is_number, const char *text)
{
    packets_begin(&encoder->packets, RECORD_FACT);
    packets_put_text(&encoder->packets, key);
    put(encoder, is_number);
    packets_put_text(&encoder->packets, text);
}

void encoder_fact(struct encoder *encoder, const char *key, const char *text)
{
    write_fact(encoder, key, false, text);
}

void encoder_number_fact(struct encoder *encoder, const char *key, uint64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    write_fact(encoder, key, true, text);
}

void encoder_warning(struct encoder *encoder, const char *text)
{
    packets_begin(&encoder->packets, RECORD_WARNING);
    packets_put_text(&encoder->packets, text);
}

/* ---- Stacks ---- */

static uint32_t number_of(const struct numbering *numbering, uint32_t index)
{
    return index < numbering->numbers.count ? numbering->numbers.items[index] : 0;
}

static void give_number(struct encoder *encoder, struct numbering *numbering, uint32_t index)
{
    while (numbering->numbers.count <= index) {
        if (!array_push(&numbering->numbers, 0)) {
            encoder->packets.bytes.failed = true;
            return;
        }
    }
    numbering->numbers.items[index] = ++numbering->count;
}

static void define_name(struct encoder *encoder, const struct profile *store, name_id name)
{
    if (!name || number_of(&encoder->names, name))
        return;
    packets_begin(&encoder->packets, RECORD_NAME);
    packets_put_text(&encoder->packets, profile_name(store, name));
    give_number(encoder, &encoder->names, name);
}

static void define_frame(struct encoder *encoder, const struct profile *store, uint32_t index)
{
    if (number_of(&encoder->frames, index))
        return;
    const struct frame *frame = &store->frames.items[index];
    define_name(encoder, store, frame->symbol);
    define_name(encoder, store, frame->name);
    for (size_t i = 0; i < frame->position_count; i++) {
        define_name(encoder, store, frame_position(store, frame, i)->function);
        define_name(encoder, store, frame_position(store, frame, i)->file);
    }

    unsigned flags = 0;
    if (frame->flags & FRAME_FOREIGN)
        flags |= RECORDED_NATIVE;
    if (frame->flags & FRAME_SYSTEM)
        flags |= RECORDED_SYSTEM;
    packets_begin(&encoder->packets, RECORD_FRAME);
    put(encoder, flags);
    put(encoder, number_of(&encoder->names, frame->symbol));
    put(encoder, number_of(&encoder->names, frame->name));
    put(encoder, frame->position_count);
    for (size_t i = 0; i < frame->position_count; i++) {
        const struct position *position = frame_position(store, frame, i);
        put(encoder, number_of(&encoder->names, position->function));
        put(encoder, number_of(&encoder->names, position->file));
        put(encoder, position->line);
        put(encoder, position->first_column + 1);
        put(encoder, position->end_column + 1);
    }
    give_number(encoder, &encoder->frames, index);
}

/* The empty stack is number 0, and needs no record. */
static void put_stack(struct encoder *encoder, uint32_t node)
{
    put(encoder, encoder->stacks.count - number_of(&encoder->stacks, node));
}

static void define_stack(struct encoder *encoder, const struct profile *store, uint32_t node)
{
    const struct node *nodes = store->trees[MAIN_TREE].nodes.items;
    encoder->path.count = 0;
    for (; node != ROOT_NODE && !number_of(&encoder->stacks, node); node = nodes[node].parent) {
        define_frame(encoder, store, nodes[node].frame);
        if (!array_push(&encoder->path, node))
            encoder->packets.bytes.failed = true;
    }
    if (encoder->path.count == 0)
        return;

    packets_begin(&encoder->packets, RECORD_STACKS);
    put_stack(encoder, node);
    put(encoder, encoder->path.count);
    for (size_t i = encoder->path.count; i-- > 0;) {
        uint32_t inner = encoder->path.items[i];
        put(encoder, number_of(&encoder->frames, nodes[inner].frame) - 1);
        give_number(encoder, &encoder->stacks, inner);
    }
}

/* ---- Events ---- */

void encoder_allocation(struct encoder *encoder, int64_t time, const struct catalog *catalog,
                        struct sampled_block *block)
{
    define_stack(encoder, catalog->store, block->node);
    block->number = encoder->block_count++;
    begin_at(encoder, RECORD_ALLOCATION, time);
    put(encoder, block->heap);
    put_stack(encoder, block->node);
    put(encoder, block->size);
    put(encoder, block->samples);
    put(encoder, block->domain);
}

void encoder_fate(struct encoder *encoder, int64_t time, enum record_kind kind,
                  const struct sampled_block *block)
{
    begin_at(encoder, kind, time);
    put(encoder, encoder->block_count - 1 - block->number);
}

void encoder_reading(struct encoder *encoder, int64_t time, const int64_t values[READING_VALUES])
{
    begin_at(encoder, RECORD_READING, time);
    for (size_t i = 0; i < READING_VALUES; i++) {
        put(encoder, zigzag((uint64_t)values[i] - (uint64_t)encoder->reading[i]));
        encoder->reading[i] = values[i];
    }
}

void encoder_moment(struct encoder *encoder, int64_t time, enum record_kind kind)
{
    begin_at(encoder, kind, time);
}

/* ---- Heap snapshots ---- */

void encoder_holder(struct encoder *encoder, uint32_t parent, const char *name, const char *file,
                    int32_t line)
{
    packets_begin(&encoder->packets, RECORD_HOLDER);
    put(encoder, parent);
    packets_put_text(&encoder->packets, name);
    packets_put_text(&encoder->packets, file ? file : "");
    put(encoder, line);
}

void encoder_holding(struct encoder *encoder, uint32_t holder, struct held_amounts amounts)
{
    packets_begin(&encoder->packets, RECORD_HOLDING);
    put(encoder, holder);
    put(encoder, amounts.bytes);
    put(encoder, amounts.blocks);
    put(encoder, amounts.elements);
}

void encoder_held_samples(struct encoder *encoder, uint32_t holder, uint32_t node, uint64_t samples)
{
    packets_begin(&encoder->packets, RECORD_HELD_SAMPLES);
    put(encoder, holder);
    put_stack(encoder, node);
    put(encoder, samples);
}

void encoder_heap_snapshot(struct encoder *encoder, int64_t time, const struct held_totals *totals)
{
    begin_at(encoder, RECORD_HEAP_SNAPSHOT, time);
    put(encoder, totals->is_at_exit);
    put(encoder, totals->reachable_bytes);
    put(encoder, totals->unreachable_bytes);
    put(encoder, totals->cpu_time);
    put(encoder, totals->pause);
}

void encoder_free(struct encoder *encoder)
{
    packets_free(&encoder->packets);
    array_free(&encoder->names.numbers);
    array_free(&encoder->frames.numbers);
    array_free(&encoder->stacks.numbers);
    array_free(&encoder->path);
}
