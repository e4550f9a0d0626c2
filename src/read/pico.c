/* Reads a capture from an RP2040 probe: its raw stream, as `record` and samply save it. Each record
 * is one tick and one sample, in a stack whose outermost frame is its core. */
#include <inttypes.h>

#include "read/pico_record.h"
#include "read/reader.h"

static const char *const core_names[PICO_CORES] = {"core0", "core1"};

struct capture {
    struct profile *profile;
    struct series *samples;
    struct map frames;               /* by address */
    uint32_t core_nodes[PICO_CORES]; /* ROOT_NODE until the core is seen */
    uint32_t last_time;              /* on the probe's clock, which wraps */
    uint64_t elapsed;                /* microseconds since the first record */
    uint64_t skipped, gaps, first_gap, gap_end;
};

static enum probe_result probe_pico(const uint8_t *head, size_t size)
{
    struct pico_count count = {0};
    pico_record_count(head, size, true, &count);
    if (count.records && count.skipped_bytes <= size / 2)
        return PROBE_CERTAIN;
    return count.records ? PROBE_MAYBE : PROBE_NO;
}

static uint32_t core_node(struct capture *capture, unsigned core, struct error *err)
{
    struct profile *profile = capture->profile;
    if (capture->core_nodes[core] != ROOT_NODE)
        return capture->core_nodes[core];
    name_id name = names_add_text(&profile->names, core_names[core], err);
    struct frame frame = {.symbol = name, .name = name, .caller = NO_FRAME};
    uint32_t index = name ? profile_add_frame(profile, frame, NULL, 0, err) : NO_FRAME;
    if (index == NO_FRAME)
        return NO_NODE;
    return capture->core_nodes[core] =
               tree_child(&profile->trees[MAIN_TREE], ROOT_NODE, index, err);
}

static uint32_t address_frame(struct capture *capture, uint32_t address, struct error *err)
{
    uint32_t index = map_get(&capture->frames, address);
    if (index != MAP_NONE)
        return index;
    struct frame frame = {.address = address, .caller = NO_FRAME, .flags = FRAME_ADDRESS};
    index = profile_add_frame(capture->profile, frame, NULL, 0, err);
    if (index == NO_FRAME || map_put(&capture->frames, address, index))
        return index;
    (void)error_memory(err);
    return NO_FRAME;
}

static bool add_sample(struct capture *capture, const struct pico_record *record, struct error *err)
{
    struct profile *profile = capture->profile;
    uint32_t node = core_node(capture, record->core, err);
    for (size_t i = record->depth; node != NO_NODE && i-- > 0;) {
        uint32_t frame = address_frame(capture, record->addresses[i], err);
        node =
            frame == NO_FRAME ? NO_NODE : tree_child(&profile->trees[MAIN_TREE], node, frame, err);
    }
    if (node == NO_NODE)
        return false;
    if (profile->ticks.count == NO_TICK)
        return error_set(err, "more than the limit of %" PRIu32 " samples", NO_TICK);
    if (profile->ticks.count)
        capture->elapsed += (uint32_t)(record->time - capture->last_time);
    capture->last_time = record->time;
    struct change change = {(uint32_t)profile->ticks.count, node, 1};
    if (!array_push(&profile->ticks, (double)capture->elapsed / 1e6) ||
        !array_push(&capture->samples->changes, change))
        return error_memory(err);
    return true;
}

static void skip_byte(struct capture *capture, uint64_t offset)
{
    if (!capture->skipped)
        capture->first_gap = offset;
    if (!capture->skipped || offset != capture->gap_end)
        capture->gaps++;
    capture->skipped++;
    capture->gap_end = offset + 1;
}

static bool read_records(struct capture *capture, struct input *input, struct error *err)
{
    for (;;) {
        size_t size;
        const uint8_t *bytes = input_peek(input, PICO_LOOKAHEAD, &size);
        if (!size)
            return true;
        struct pico_record record;
        size_t length = pico_record_decode(bytes, size, &record);
        if (!length)
            skip_byte(capture, input_offset(input));
        else if (!add_sample(capture, &record, err))
            return false;
        input_skip(input, length ? length : 1);
    }
}

static bool describe(const struct capture *capture, struct error *err)
{
    struct profile *profile = capture->profile;
    if (!profile->ticks.count)
        return error_set(err, "no whole sample of an RP2040 probe in its %" PRIu64 " bytes",
                         capture->skipped);
    int cores = (capture->core_nodes[0] != ROOT_NODE) + (capture->core_nodes[1] != ROOT_NODE);
    if (!profile_add_property(profile, "cores", true, err, "%d", cores))
        return false;
    if (!capture->skipped)
        return true;
    profile->complete = false;
    return profile_add_property(profile, "skipped_bytes", true, err, "%" PRIu64,
                                capture->skipped) &&
           profile_warn(profile, err,
                        "byte %" PRIu64 ": samples are cut or lost; skipped %" PRIu64
                        " byte%s in %" PRIu64 " place%s",
                        capture->first_gap, capture->skipped, capture->skipped == 1 ? "" : "s",
                        capture->gaps, capture->gaps == 1 ? "" : "s");
}

static bool read_pico(struct input *input, const struct read_options *options,
                      struct profile *profile, struct error *err)
{
    (void)options;
    profile->time_unit = "seconds";
    struct metric samples = {.role = ROLE_CPU_SAMPLES, .kind = METRIC_RUNNING_TOTAL};
    if (!profile_add_metric(profile, samples, err))
        return false;
    struct capture capture = {.profile = profile, .samples = &profile->metrics[0].series};
    bool ok = read_records(&capture, input, err) && describe(&capture, err);
    map_free(&capture.frames);
    return ok;
}

const struct reader pico_reader = {
    .name = PICO_FORMAT,
    .title = "an RP2040 capture",
    .probe = probe_pico,
    .read = read_pico,
};
