/* Opens each file, keeps those that are of the profiled program, and names the frames. */
#include "symbols/symbols.h"

#include <string.h>

#include "base/text.h"
#include "lang/lang.h"
#include "symbols/executable.h"
#include "symbols/image_file.h"
#include "symbols/placement.h"

#define INLINE_DEPTH_LIMIT 256 /* damaged debug information can go round in a circle */

/* An image, and where it was in the running program. */
struct module {
    struct image image;
    uint64_t bias;
};

struct naming {
    struct profile *profile;
    ARRAY(struct module) modules;
    struct map named; /* an address to the first frame that was named for it */
    struct buffer text;
    ARRAY(struct position) positions;
};

/* ---- Names ---- */

static name_id add_readable_name(struct naming *naming, const char *symbol, struct error *err)
{
    struct buffer *text = &naming->text;
    buffer_clear(text);
    lang_readable_name(text, symbol);
    if (text->failed)
        return error_memory(err);
    size_t size = text->size < NAME_LIMIT ? text->size : NAME_LIMIT;
    return names_add(&naming->profile->names, buffer_text(text), size, err);
}

/* ---- Positions ---- */

static bool push_position(struct naming *naming, struct source_line line, struct error *err)
{
    struct position position = {.first_column = NO_COLUMN, .end_column = NO_COLUMN};
    position.line = line.line <= INT32_MAX ? (int32_t)line.line : 0;
    while (line.file && text_starts_with(line.file, "./"))
        line.file += 2;
    if (line.file && !(position.file = names_add_text(&naming->profile->names, line.file, err)))
        return false;
    if (line.function && !(position.function = add_readable_name(naming, line.function, err)))
        return false;
    if (!array_push(&naming->positions, position))
        return error_memory(err);
    return true;
}

static bool find_listed_position(struct naming *naming, const struct image *image,
                                 const struct symbol *symbol, uint64_t address, struct error *err)
{
    const struct line_mark *mark = image_line_mark(image, address);
    if (!mark || mark->address < symbol->start)
        return true;
    struct source_line line = {NULL, names_text(&image->names, mark->file), (unsigned)mark->line};
    return push_position(naming, line, err);
}

static bool find_debug_positions(struct naming *naming, struct executable *executable,
                                 uint64_t address, struct error *err)
{
    struct source_line line;
    if (!executable_find_line(executable, address, &line) || !line.file)
        return true;
    do {
        if (!push_position(naming, line, err))
            return false;
    } while (naming->positions.count < INLINE_DEPTH_LIMIT &&
             executable_find_outer_line(executable, &line));
    /* The outermost takes the frame's name, so that a function has one name with or without lines.
     */
    naming->positions.items[naming->positions.count - 1].function = 0;
    return true;
}

/* ---- Frames ---- */

/* The positions of OCaml code come with the profile. Any others came from an earlier file. */
static bool has_own_positions(const struct profile *profile, const struct frame *frame)
{
    return frame->position_count &&
           profile->positions.items[frame->first_position].first_column != NO_COLUMN;
}

static bool name_frame(struct naming *naming, uint32_t index, const struct module *module,
                       const struct symbol *symbol, struct error *err)
{
    struct profile *profile = naming->profile;
    struct frame *frame = &profile->frames.items[index];
    const struct image *image = &module->image;
    const char *text = names_text(&image->names, symbol->name);
    name_id earlier = frame->symbol;
    frame->symbol = names_add_text(&profile->names, text, err);
    if (!frame->symbol)
        return false;
    frame->name = add_readable_name(naming, text, err);
    if (!frame->name)
        return false;
    if (has_own_positions(profile, frame))
        return true;

    uint64_t address = placement_address(frame) - module->bias;
    naming->positions.count = 0;
    if (!(image->executable ? find_debug_positions(naming, image->executable, address, err)
                            : find_listed_position(naming, image, symbol, address, err)))
        return false;
    if (!naming->positions.count && (!earlier || earlier == frame->symbol))
        return true;
    return profile_set_positions(profile, index, naming->positions.items, naming->positions.count,
                                 err);
}

/* A list's last symbol may seem to reach into another file's code, so the nearest start wins; then
 * an executable, which has lines; then the file that was given first. */
static const struct symbol *find_symbol(const struct naming *naming, uint64_t address,
                                        const struct module **owner)
{
    const struct symbol *best = NULL;
    uint64_t best_distance = 0;
    for (size_t i = 0; i < naming->modules.count; i++) {
        const struct module *module = &naming->modules.items[i];
        const struct symbol *symbol = image_symbol_at(&module->image, address - module->bias);
        if (!symbol)
            continue;
        uint64_t distance = address - module->bias - symbol->start;
        bool wins_tie = best && module->image.executable && !(*owner)->image.executable;
        if (!best || distance < best_distance || (distance == best_distance && wins_tie)) {
            best = symbol;
            best_distance = distance;
            *owner = module;
        }
    }
    return best;
}

/* A C address has a frame for each of its callers, and is looked up once for them all. */
static void copy_names(struct frame *to, const struct frame *from)
{
    to->symbol = from->symbol;
    to->name = from->name;
    to->first_position = from->first_position;
    to->position_count = from->position_count;
}

static bool name_frames(struct naming *naming, struct error *err)
{
    struct profile *profile = naming->profile;
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        struct frame *frame = &profile->frames.items[i];
        uint64_t address = placement_address(frame);
        const struct module *module = NULL;
        const struct symbol *symbol;
        if (!(frame->flags & FRAME_ADDRESS) || !(symbol = find_symbol(naming, address, &module)))
            continue;
        uint32_t twin = map_get(&naming->named, address);
        if (twin != MAP_NONE && !has_own_positions(profile, frame))
            copy_names(frame, &profile->frames.items[twin]);
        else if (!name_frame(naming, i, module, symbol, err))
            return false;
        else if (!map_put(&naming->named, address, i))
            return error_memory(err);
    }
    return true;
}

/* ---- Files ---- */

static bool has_addresses(const struct profile *profile)
{
    for (size_t i = 0; i < profile->frames.count; i++)
        if (profile->frames.items[i].flags & FRAME_ADDRESS)
            return true;
    return false;
}

/* Sets `*usable`, or warns. */
static bool place_module(struct profile *profile, struct module *module, const char *path,
                         bool *usable, struct error *err)
{
    if (!has_addresses(profile))
        return profile_warn(profile, err, "%s is not used: the profile has no addresses to name",
                            path);
    if (!module->image.symbols.count)
        return profile_warn(profile, err, "%s is not used: it is stripped of its function symbols",
                            path);
    struct placement placement;
    if (!placement_find(profile, &module->image, &placement, err))
        return false;
    if (placement.objection)
        return profile_warn(profile, err,
                            "%s does not match the profile (wrong executable?) and is not used: %s",
                            path, placement.objection);
    module->bias = placement.bias;
    *usable = true;
    return true;
}

static bool add_module(struct naming *naming, const char *path, struct error *err)
{
    struct module module = {0};
    bool usable = false;
    bool ok = image_open(&module.image, path, err);
    if (ok)
        ok = place_module(naming->profile, &module, path, &usable, err);
    if (ok && usable && !array_push(&naming->modules, module))
        ok = error_memory(err);
    if (!ok || !usable)
        image_close(&module.image);
    return ok;
}

bool symbols_apply(struct profile *profile, const char *const *paths, size_t count,
                   struct error *err)
{
    struct naming naming = {.profile = profile};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_module(&naming, paths[i], err);
    ok = ok && (!naming.modules.count || name_frames(&naming, err));

    for (size_t i = 0; i < naming.modules.count; i++)
        image_close(&naming.modules.items[i].image);
    array_free(&naming.modules);
    array_free(&naming.positions);
    map_free(&naming.named);
    buffer_free(&naming.text);
    return ok;
}

bool symbols_check(const char *const *paths, size_t count, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct image image = {0};
        ok = image_open(&image, paths[i], err);
        image_close(&image);
    }
    return ok;
}
