#include "record/heap_records.h"

struct written_holder {
    struct held_amounts written, coming;
};

struct written_samples {
    uint32_t holder, node;
    uint64_t written, coming;
};

static uint64_t hash_name(const struct holdings *holdings, name_id name)
{
    const char *text = name ? names_text(&holdings->names, name) : "";
    return hash_bytes(text, strlen(text));
}

/* 0 when memory runs out. */
static uint32_t number_holder(struct heap_records *records, struct encoder *encoder,
                              const struct holdings *holdings, const struct holder *holder)
{
    uint32_t parent = holder->parent == NO_HOLDER ? 0 : records->numbers.items[holder->parent];
    uint64_t facts[] = {parent, hash_name(holdings, holder->name),
                        hash_name(holdings, holder->file), (uint64_t)holder->line};
    uint64_t key = hash_bytes(facts, sizeof facts);
    uint32_t number = map_get(&records->holder_numbers, key);
    if (number != MAP_NONE)
        return number;
    number = records->holders.count + 1;
    if (!array_push(&records->holders, (struct written_holder){0}) ||
        !map_put(&records->holder_numbers, key, number))
        return 0;
    encoder_holder(encoder, parent, names_text(&holdings->names, holder->name),
                   names_text(&holdings->names, holder->file), holder->line);
    return number;
}

bool heap_records_begin(struct heap_records *records, struct encoder *encoder,
                        const struct holdings *holdings)
{
    records->numbers.count = 0;
    for (size_t i = 0; i < holdings->holders.count; i++) {
        const struct holder *holder = &holdings->holders.items[i];
        uint32_t number = number_holder(records, encoder, holdings, holder);
        if (!number || !array_push(&records->numbers, number))
            return false;
        struct held_amounts *coming = &records->holders.items[number - 1].coming;
        coming->bytes += holder->amounts.bytes;
        coming->blocks += holder->amounts.blocks;
        coming->elements += holder->amounts.elements;
    }
    return true;
}

bool heap_records_add_block(struct heap_records *records, uint32_t holder,
                            const struct sampled_block *block)
{
    uint32_t number = holder == NO_HOLDER ? 0 : records->numbers.items[holder];
    uint64_t key = (uint64_t)number << 32 | block->node;
    uint32_t place = map_get(&records->sample_places, key);
    if (place == MAP_NONE) {
        place = records->samples.count;
        if (!array_push(&records->samples, (struct written_samples){number, block->node, 0, 0}) ||
            !map_put(&records->sample_places, key, place))
            return false;
    }
    records->samples.items[place].coming += block->samples;
    return true;
}

void heap_records_end(struct heap_records *records, struct encoder *encoder, int64_t time,
                      const struct held_totals *totals)
{
    for (uint32_t i = 0; i < records->holders.count; i++) {
        struct written_holder *holder = &records->holders.items[i];
        if (memcmp(&holder->coming, &holder->written, sizeof holder->coming) != 0)
            encoder_holding(encoder, i + 1, holder->coming);
        *holder = (struct written_holder){.written = holder->coming};
    }
    for (size_t i = 0; i < records->samples.count; i++) {
        struct written_samples *samples = &records->samples.items[i];
        if (samples->coming != samples->written)
            encoder_held_samples(encoder, samples->holder, samples->node, samples->coming);
        samples->written = samples->coming;
        samples->coming = 0;
    }
    encoder_heap_snapshot(encoder, time, totals);
}

void heap_records_free(struct heap_records *records)
{
    array_free(&records->holders);
    map_free(&records->holder_numbers);
    array_free(&records->samples);
    map_free(&records->sample_places);
    array_free(&records->numbers);
}
