/* Decodes location events into frames. Codes with equal positions share one frame. */
#include "read/memtrace/locations.h"

#include "lang/ocaml.h"

#define NEW_NAME RECENT_LIMIT /* the index which says that the name follows */
#define LOST_NAME "??"

/* The widths of the fields of a position, from its lowest bit. */
enum {
    LINE_BITS = 20,
    FIRST_COLUMN_BITS = 8,
    END_COLUMN_BITS = 10,
    INDEX_BITS = 5,
};

static unsigned all_ones(unsigned bits)
{
    return (1U << bits) - 1;
}

static unsigned take_bits(uint64_t *packed, unsigned bits)
{
    unsigned field = *packed & all_ones(bits);
    *packed >>= bits;
    return field;
}

/* The name for an index that is not in its list. */
static const char *read_name(struct locations *locations, unsigned index, struct cursor *cursor)
{
    if (index == NEW_NAME)
        return cursor_string(cursor);
    locations->drifted = true;
    return LOST_NAME;
}

/* Brings a file to the front. A new one that replaces the oldest inherits its functions, which
 * version 1 relies on. */
static struct recent_file *use_file(struct locations *locations, struct recent_names *recent,
                                    unsigned index, struct cursor *cursor, struct error *err)
{
    if (index >= recent->count) {
        name_id name =
            names_add_text(&locations->profile->names, read_name(locations, index, cursor), err);
        if (!name)
            return NULL;
        if (recent->count < RECENT_LIMIT) {
            recent->order[recent->count] = recent->count;
            recent->count++;
        }
        index = recent->count - 1;
        recent->files[recent->order[index]].name = name;
    }
    uint8_t chosen = recent->order[index];
    memmove(recent->order + 1, recent->order, index);
    recent->order[0] = chosen;
    return &recent->files[chosen];
}

static bool name_function(struct locations *locations, const char *raw,
                          struct recent_function *function, struct error *err)
{
    struct names *names = &locations->profile->names;
    function->raw = names_add_text(names, raw, err);
    if (!function->raw)
        return false;
    buffer_clear(&locations->scratch);
    ocaml_name_from_path(&locations->scratch, raw);
    if (locations->scratch.failed)
        return error_memory(err);
    function->readable = names_add_text(names, buffer_text(&locations->scratch), err);
    return function->readable != 0;
}

/* Brings one of a file's functions to the front. */
static bool use_function(struct locations *locations, struct recent_file *file, unsigned index,
                         struct cursor *cursor, struct error *err)
{
    if (index >= file->count) {
        const char *raw = read_name(locations, index, cursor);
        if (file->count < RECENT_LIMIT)
            file->count++;
        index = file->count - 1;
        if (!name_function(locations, raw, &file->functions[index], err))
            return false;
    }
    struct recent_function chosen = file->functions[index];
    memmove(file->functions + 1, file->functions, index * sizeof chosen);
    file->functions[0] = chosen;
    return true;
}

/* A line or column that was too large for its field is all ones, and becomes unknown. */
static struct position take_place(uint64_t *packed)
{
    unsigned line = take_bits(packed, LINE_BITS);
    unsigned first = take_bits(packed, FIRST_COLUMN_BITS);
    unsigned end = take_bits(packed, END_COLUMN_BITS);
    bool has_columns = first != all_ones(FIRST_COLUMN_BITS) && end != all_ones(END_COLUMN_BITS);
    return (struct position){
        .line = line == all_ones(LINE_BITS) ? 0 : (int32_t)line,
        .first_column = has_columns ? (int32_t)first : NO_COLUMN,
        .end_column = has_columns ? (int32_t)end : NO_COLUMN,
    };
}

static bool read_position(struct locations *locations, struct recent_names *recent,
                          struct cursor *cursor, struct position *position, name_id *symbol,
                          struct error *err)
{
    uint64_t packed = cursor_unsigned(cursor, 6);
    if (cursor->overrun)
        return true;
    *position = take_place(&packed);
    unsigned file_index = take_bits(&packed, INDEX_BITS);
    unsigned function_index = take_bits(&packed, INDEX_BITS);
    struct recent_file *file = use_file(locations, recent, file_index, cursor, err);
    if (!file || !use_function(locations, file, function_index, cursor, err))
        return false;
    position->file = file->name;
    position->function = file->functions[0].readable;
    *symbol = file->functions[0].raw;
    return true;
}

static bool frame_equals(const struct profile *profile, uint32_t number, name_id symbol,
                         const struct position *positions, size_t count)
{
    const struct frame *frame = &profile->frames.items[number];
    return frame->symbol == symbol && frame->position_count == count &&
           memcmp(&profile->positions.items[frame->first_position], positions,
                  count * sizeof *positions) == 0;
}

/* The frame that has these positions, added if it is new. NO_FRAME on failure. */
static uint32_t intern_frame(struct locations *locations, name_id symbol,
                             const struct position *positions, size_t count, struct error *err)
{
    uint64_t key = hash_bytes(positions, count * sizeof *positions) + hash_number(symbol);
    uint32_t number;
    for (; (number = map_get(&locations->by_content, key)) != MAP_NONE; key++)
        if (frame_equals(locations->profile, number, symbol, positions, count))
            return number;

    struct frame frame = {
        .symbol = symbol, .name = positions[count - 1].function, .caller = NO_FRAME};
    number = profile_add_frame(locations->profile, frame, positions, count, err);
    if (number != NO_FRAME && !map_put(&locations->by_content, key, number)) {
        (void)error_memory(err);
        return NO_FRAME;
    }
    return number;
}

bool locations_read(struct locations *locations, struct recent_names *recent, struct cursor *cursor,
                    struct error *err)
{
    uint64_t code = cursor_unsigned(cursor, 8);
    size_t count = cursor_unsigned(cursor, 1);

    /* The file has the compiled function first, and the model has it last. */
    struct position positions[UINT8_MAX];
    name_id symbols[UINT8_MAX];
    for (size_t i = count; i-- > 0;)
        if (!read_position(locations, recent, cursor, &positions[i], &symbols[i], err))
            return false;
    if (cursor->overrun)
        return true;
    if (count == 0) {
        map_remove(&locations->by_code, code);
        return true;
    }
    uint32_t frame = intern_frame(locations, symbols[count - 1], positions, count, err);
    if (frame == NO_FRAME)
        return false;
    if (!map_put(&locations->by_code, code, frame))
        return error_memory(err);
    return true;
}

uint32_t locations_frame(const struct locations *locations, uint64_t code)
{
    uint32_t frame = map_get(&locations->by_code, code);
    return frame == MAP_NONE ? NO_FRAME : frame;
}

void locations_free(struct locations *locations)
{
    map_free(&locations->by_code);
    map_free(&locations->by_content);
    buffer_free(&locations->scratch);
}
