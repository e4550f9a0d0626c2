/* Addresses within routines, and the frames that they become. */
#include "config.h"

#include "read/mame/places.h"

uint32_t mame_places_add(struct places *places, struct place place, struct error *err)
{
    uint64_t pair = (uint64_t)place.routine << 32 | place.site;
    uint32_t number = map_get(&places->by_pair, pair);
    if (number != MAP_NONE)
        return number;
    number = (uint32_t)places->all.count;
    if (number == NO_PLACE || !array_push(&places->all, place) ||
        !map_put(&places->by_pair, pair, number)) {
        (void)error_memory(err);
        return NO_PLACE;
    }
    return number;
}

/* A trace may begin in the middle of a routine, and show its entry only in a later call. */
static void set_entry(struct frame *frame, const struct sites *sites, uint32_t routine)
{
    const struct site *entry = &sites->all.items[routine];
    if (!entry->is_entry && entry->routine != NO_SITE)
        entry = &sites->all.items[entry->routine];
    frame->entry = entry->address;
    frame->flags |= FRAME_ENTRY;
    if (!entry->is_entry)
        frame->flags |= FRAME_MIDWAY;
}

/* The widths of a paged address's fields are not in the file, so it has a name but no number. */
static bool name_paged_address(struct frame *frame, uint64_t address, struct address_shape shape,
                               struct profile *profile, struct error *err)
{
    char text[ADDRESS_TEXT_SIZE];
    mame_format_address(address, shape, text);
    frame->name = names_add_text(&profile->names, text, err);
    frame->symbol = frame->name;
    return frame->name != 0;
}

bool mame_places_to_frames(const struct places *places, const struct sites *sites,
                           struct address_shape shape, bool has_routines, struct profile *profile,
                           struct error *err)
{
    for (size_t i = 0; i < places->all.count; i++) {
        struct place place = places->all.items[i];
        uint64_t address = sites->all.items[place.site].address;
        struct frame frame = {.caller = NO_FRAME};
        if (shape.colons) {
            if (!name_paged_address(&frame, address, shape, profile, err))
                return false;
        } else {
            frame.address = address;
            frame.flags = FRAME_ADDRESS;
            if (has_routines)
                set_entry(&frame, sites, place.routine);
        }
        if (profile_add_frame(profile, frame, NULL, 0, err) == NO_FRAME)
            return false;
    }
    return true;
}

void mame_places_free(struct places *places)
{
    array_free(&places->all);
    map_free(&places->by_pair);
}
