/* Finds and decodes the records of an RP2040 probe. */
#include "read/pico_record.h"

#define WORD ((size_t)4)
#define TAG 0xb0 /* the header's last byte, less the core */

static bool is_header(const uint8_t *bytes)
{
    return bytes[0] >= 1 && bytes[0] <= PICO_DEPTH_LIMIT && !bytes[1] && !bytes[2] &&
           (bytes[3] == TAG || bytes[3] == TAG + 1);
}

static uint32_t word_at(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

size_t pico_record_decode(const uint8_t *bytes, size_t size, struct pico_record *record)
{
    if (size < WORD || !is_header(bytes))
        return 0;
    size_t length = WORD * (2 + bytes[0]);
    if (size < length || (size >= length + WORD && !is_header(bytes + length)))
        return 0;
    record->depth = bytes[0];
    record->core = bytes[3] - TAG;
    record->time = word_at(bytes + WORD);
    /* The probe has already moved each return address back into its call. */
    for (size_t i = 0; i < record->depth; i++)
        record->addresses[i] = word_at(bytes + WORD * (2 + i)) & ~UINT32_C(1);
    return length;
}

size_t pico_record_count(const uint8_t *bytes, size_t size, bool ended, struct pico_count *count)
{
    size_t used = 0;
    while (size - used >= (ended ? 1 : PICO_LOOKAHEAD)) {
        struct pico_record record;
        size_t length = pico_record_decode(bytes + used, size - used, &record);
        count->records += length != 0;
        count->skipped_bytes += length == 0;
        used += length ? length : 1;
    }
    return used;
}
