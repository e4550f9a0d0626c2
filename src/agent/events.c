#include "agent/events.h"

#include "agent/frames.h"
#include "agent/table.h"

#define ALLOCATION_WORDS 8 /* before the keys of the frames */

static uint64_t last_id;
static struct address_table described; /* the keys that the recorder knows */

/* The stack of the latest allocation, outermost first. */
static uintptr_t previous[STACK_DEPTH_LIMIT + 1];
static size_t previous_depth;

/* Level 0 is the outermost. */
static uintptr_t key_at(const struct sample *sample, size_t level)
{
    if (sample->is_cut && level == 0)
        return KEY_CUT;
    uintptr_t frame = sample->frames[sample->depth + sample->is_cut - 1 - level];
    bool is_tagged = sample->origin != ORIGIN_MALLOC;
    return is_tagged ? frame & ~(uintptr_t)1 : frame;
}

static bool describe(uintptr_t key, enum block_origin origin)
{
    if (key <= KEY_CUT || address_table_get(&described, key))
        return true;
    if (origin == ORIGIN_MALLOC)
        frames_describe_address(key);
    else
        frames_describe_entry(key);
    return address_table_put(&described, key, 1);
}

uint64_t events_allocate(const struct sample *sample)
{
    size_t depth = sample->depth + sample->is_cut;
    size_t shared = 0;
    while (shared < depth && shared < previous_depth && previous[shared] == key_at(sample, shared))
        shared++;
    /* The program has had the processor's cache to itself since the last sample. */
    for (size_t level = shared; level < depth; level++) {
        previous[level] = key_at(sample, level);
        address_table_prefetch(&described, previous[level]);
    }
    for (size_t level = shared; level < depth; level++) {
        if (!describe(previous[level], sample->origin)) {
            outlet_abandon();
            return 0;
        }
    }
    previous_depth = depth;

    if (!outlet_begin(MESSAGE_ALLOCATION, ALLOCATION_WORDS + depth - shared))
        return 0;
    outlet_put_time();
    outlet_put(++last_id);
    outlet_put(sample->origin);
    outlet_put(sample->size);
    outlet_put(sample->samples);
    outlet_put(sample->domain);
    outlet_put(sample->address);
    outlet_put(shared);
    for (size_t level = shared; level < depth; level++)
        outlet_put(previous[level]);
    outlet_end();
    return last_id;
}

void events_befall(enum message_kind kind, uint64_t id)
{
    if (!outlet_begin(kind, 2))
        return;
    outlet_put_time();
    outlet_put(id);
    outlet_end();
}

void events_forget_frames(void)
{
    address_table_clear(&described);
    previous_depth = 0;
}
