/* The reader of profview's own recordings. This file takes the packets apart, playback.c reads what
 * is in them, and contents.c makes the profile. */
#include <inttypes.h>
#include <zlib.h>

#include "base/byte_order.h"
#include "base/units.h"
#include "base/varint.h"
#include "read/recording/contents.h"

extern const struct reader recording_reader;

struct recording_file {
    struct bookmark bookmark; /* after the last whole packet */
    struct playback playback;
    uint32_t version;
    byte_list packet;
    bool is_damaged; /* and so can never go on */
    struct error damage;
};

static uint32_t number_at(const uint8_t *bytes)
{
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return from_little_endian_32(number);
}

static bool read_head(struct input *input, uint32_t *stated, struct error *err)
{
    uint8_t head[RECORDING_HEAD_SIZE];
    size_t size = input_read(input, head, sizeof head);
    if (size < RECORDING_MAGIC_SIZE || memcmp(head, RECORDING_MAGIC, RECORDING_MAGIC_SIZE) != 0)
        return error_set(err, "byte 0: this is not a recording, or it was copied as text");
    if (size < sizeof head)
        return error_set(err, "byte %zu: the recording is cut short before its version", size);
    uint32_t version = number_at(head + RECORDING_MAGIC_SIZE);
    if (version > RECORDING_VERSION)
        return error_set(err,
                         "a newer profview wrote this recording (version %" PRIu32
                         "; this one reads up to %d): upgrade to read it",
                         version, RECORDING_VERSION);
    if (version == 0)
        return error_set(err, "byte %d: there is no version 0", RECORDING_MAGIC_SIZE);
    *stated = version;
    return true;
}

static void note_damage(struct recording_file *file, const char *cause)
{
    file->is_damaged = true;
    (void)error_set(&file->damage, "byte %" PRIu64 ": %s", file->bookmark.offset, cause);
}

/* Sets `*is_there` if there was a whole and sound packet. */
static bool load_packet(struct recording_file *file, struct input *input, bool *is_there,
                        struct error *err)
{
    *is_there = false;
    size_t available;
    const uint8_t *bytes = input_peek(input, PACKET_HEAD_SIZE, &available);
    if (available < PACKET_HEAD_SIZE)
        return true;
    size_t size = number_at(bytes);
    if (size == 0 || size > PACKET_SIZE_LIMIT) {
        note_damage(file, "a packet has an impossible size");
        return true;
    }
    bytes = input_peek(input, PACKET_HEAD_SIZE + size, &available);
    if (available < PACKET_HEAD_SIZE + size)
        return true;
    if (crc32(0, bytes + PACKET_HEAD_SIZE, size) != number_at(bytes + 4)) {
        note_damage(file, "a packet fails its checksum");
        return true;
    }

    file->packet.count = 0;
    if (!array_reserve(&file->packet, size + VARINT_LIMIT))
        return error_memory(err);
    memcpy(file->packet.items, bytes + PACKET_HEAD_SIZE, size);
    memset(file->packet.items + size, 0, VARINT_LIMIT);
    file->packet.count = size;
    input_skip(input, PACKET_HEAD_SIZE + size);
    *is_there = true;
    return true;
}

static bool read_packets(struct recording_file *file, struct input *input, struct error *err)
{
    while (!file->is_damaged) {
        bool is_there;
        if (!load_packet(file, input, &is_there, err))
            return false;
        if (!is_there)
            return true;
        enum playback_result result =
            playback_read(&file->playback, file->packet.items, file->packet.count, err);
        if (result == PLAYBACK_FAILED)
            return false;
        if (result == PLAYBACK_DAMAGED)
            note_damage(file, err->message);
        else
            file->bookmark.offset = input_offset(input);
    }
    return true;
}

static bool warn_of_end(const struct recording_file *file, struct profile *profile,
                        struct error *err)
{
    struct label shown = units_time(profile->duration, profile->time_unit);
    profile->complete = file->playback.has_ended;
    if (file->is_damaged && profile->complete)
        return profile_warn(profile, err, "%s; the recording had ended there",
                            file->damage.message);
    if (file->is_damaged)
        return profile_warn(profile, err, "%s; only the first %s are shown", file->damage.message,
                            shown.text);
    if (profile->complete)
        return true;
    return profile_warn(profile, err,
                        "byte %" PRIu64 ": the recording was cut or is still being written; only "
                        "the first %s are shown",
                        file->bookmark.offset, shown.text);
}

static bool read_more(struct bookmark *bookmark, struct input *input, struct profile *profile,
                      struct error *err)
{
    struct recording_file *file = (struct recording_file *)bookmark;
    if (!read_packets(file, input, err))
        return false;
    if (!file->playback.has_started && file->is_damaged)
        return error_set(err, "%s", file->damage.message);
    if (!file->playback.has_started)
        return error_set(err, "byte %d: the recording is cut short in its first packet",
                         RECORDING_HEAD_SIZE);
    if (!contents_fill_profile(&file->playback, profile, err))
        return false;
    if (!profile_add_property(profile, "version", true, err, "%" PRIu32, file->version))
        return false;
    return warn_of_end(file, profile, err);
}

static void close_file(struct bookmark *bookmark)
{
    struct recording_file *file = (struct recording_file *)bookmark;
    playback_free(&file->playback);
    array_free(&file->packet);
    free(file);
}

static bool read_recording(struct input *input, const struct read_options *options,
                           struct profile *profile, struct error *err)
{
    uint32_t version;
    if (!read_head(input, &version, err))
        return false;
    struct recording_file *file = calloc(1, sizeof *file);
    if (!file)
        return error_memory(err);
    file->bookmark =
        (struct bookmark){&recording_reader, input_offset(input), read_more, close_file};
    file->version = version;
    file->playback.options = options;
    file->playback.store = profile_new(err);
    bool ok = file->playback.store && read_more(&file->bookmark, input, profile, err);
    file->playback.options = NULL;
    if (ok && options->bookmark && input_is_seekable(input))
        *options->bookmark = &file->bookmark;
    else
        close_file(&file->bookmark);
    return ok;
}

/* The line ends in the magic number are left out, so that a file in which they changed is named. */
static enum probe_result probe_recording(const uint8_t *head, size_t size)
{
    size_t letters = strcspn(RECORDING_MAGIC, "\r");
    if (size < RECORDING_MAGIC_SIZE || memcmp(head, RECORDING_MAGIC, letters) != 0)
        return PROBE_NO;
    return memchr(head, '\032', RECORDING_MAGIC_SIZE) ? PROBE_CERTAIN : PROBE_NO;
}

const struct reader recording_reader = {
    .name = "recording",
    .title = "a recording",
    .traits = {.has_blocks = true, .watches_process = true},
    .probe = probe_recording,
    .read = read_recording,
};
