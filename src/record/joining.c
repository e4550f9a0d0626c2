#include "record/joining.h"

#include "lang/ocaml.h"

/* From the address of each sampled malloc to its place among the live blocks. */
static bool index_native_blocks(const struct transcript *transcript, struct map *places)
{
    for (uint32_t i = 0; i < transcript->blocks.count; i++) {
        const struct sampled_block *block = &transcript->blocks.items[i];
        if (block->heap == RECORDED_MALLOC && block->address && !map_put(places, block->address, i))
            return false;
    }
    return true;
}

static bool is_data_of_bigarray(const struct transcript *transcript,
                                const struct sampled_block *block)
{
    const struct profile *store = transcript->catalog->store;
    if (block->node == ROOT_NODE)
        return false;
    uint32_t frame = store->trees[MAIN_TREE].nodes.items[block->node].frame;
    const char *symbol = profile_name(store, store->frames.items[frame].symbol);
    return symbol && ocaml_is_bigarray_allocator(symbol);
}

static bool join_blocks(struct transcript *transcript, const struct holdings *holdings,
                        struct map *native)
{
    struct heap_records *records = &transcript->heap_records;
    for (size_t i = 0; i < holdings->samples.count; i++) {
        const struct held_sample *sample = &holdings->samples.items[i];
        if (!sample->is_native && transcript->is_handed_over) /* the ids are the program's own */
            continue;
        uint32_t place =
            map_get(sample->is_native ? native : &transcript->place_of_id, sample->key);
        if (place == MAP_NONE)
            continue;
        if (sample->is_native)
            map_remove(native, sample->key);
        if (!heap_records_add_block(records, sample->holder, &transcript->blocks.items[place]))
            return false;
    }

    /* Other native memory that no block points to may well be in use by C code. */
    for (size_t i = 0; i < transcript->blocks.count; i++) {
        const struct sampled_block *block = &transcript->blocks.items[i];
        if (map_get(native, block->address) == i && is_data_of_bigarray(transcript, block) &&
            !heap_records_add_block(records, NO_HOLDER, block))
            return false;
    }
    return true;
}

bool joining_begin_snapshot(struct transcript *transcript, struct heap_copy *copy,
                            struct holdings *holdings, struct error *err)
{
    struct map native = {0};
    holdings->totals = copy->totals;
    bool ok = index_native_blocks(transcript, &native) || error_memory(err);
    ok = ok && snapshot_analyse(&copy->shared->inspector, &copy->dump, &native, holdings, err);
    dump_free(&copy->dump);
    if (ok && !(heap_records_begin(&transcript->heap_records, &transcript->encoder, holdings) &&
                join_blocks(transcript, holdings, &native))) {
        transcript->encoder.packets.bytes.failed = true;
        ok = error_memory(err);
    }
    map_free(&native);
    return ok;
}
