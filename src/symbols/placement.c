/* Profiles give three kinds of evidence. A Spacetime profile lists where its functions start.
 * prof_spacetime's files lack that list, but their frames have source files, which name modules.
 * Traces and samples of a bare machine were not moved, and only need to be checked. */
#include "symbols/placement.h"

#include <string.h>

#include "lang/ocaml.h"

#define PAGE_BYTES 4096   /* programs are moved by whole pages */
#define VOTERS 64         /* entries that are asked for the bias; all then check it */
#define PROLOGUE_BYTES 64 /* Spacetime's own code at the start of a function, where no frame is */

static const char *symbol_text(const struct image *image, const struct symbol *symbol)
{
    return names_text(&image->names, symbol->name);
}

static bool is_ocaml(const struct image *image, const struct symbol *symbol)
{
    return ocaml_is_compiled_symbol(symbol_text(image, symbol));
}

/* ---- By the starts of functions ---- */

/* The bias that puts most of a sample of the entries on the starts of symbols. */
static bool elect_bias(const struct profile *profile, const struct image *image, uint64_t *elected,
                       struct error *err)
{
    struct map votes = {0};
    uint32_t most = 0;
    bool ok = true;
    size_t step = profile->entries.count / VOTERS + 1;
    for (size_t i = 0; ok && i < profile->entries.count; i += step) {
        for (size_t j = 0; ok && j < image->symbols.count; j++) {
            uint64_t bias = profile->entries.items[i] - image->symbols.items[j].start;
            if (bias % PAGE_BYTES)
                continue;
            uint32_t count = map_get(&votes, bias);
            count = count == MAP_NONE ? 1 : count + 1;
            ok = map_put(&votes, bias, count);
            if (count > most) {
                most = count;
                *elected = bias;
            }
        }
    }
    map_free(&votes);
    if (!ok)
        return error_memory(err);
    return true;
}

/* An entry may lie in a shared library or a linker's stub. But one that lies in the middle of a
 * function shows another build, however many others agree. */
static bool entries_fit(const struct profile *profile, const struct image *image, uint64_t bias)
{
    size_t hits = 0;
    for (size_t i = 0; i < profile->entries.count; i++) {
        uint64_t address = profile->entries.items[i] - bias;
        const struct symbol *symbol = image_symbol_at(image, address);
        if (symbol && symbol->start == address)
            hits++;
        else if (symbol && (symbol->sized || is_ocaml(image, symbol)))
            return false;
    }
    return hits > profile->entries.count / 2;
}

static bool place_by_entries(const struct profile *profile, const struct image *image,
                             struct placement *placement, struct error *err)
{
    if (image->linkage != LINKED_FIXED && !elect_bias(profile, image, &placement->bias, err))
        return false;
    if (!entries_fit(profile, image, placement->bias))
        placement->objection = "its functions do not start where the profile's do";
    return true;
}

/* ---- By OCaml's modules ---- */

static bool is_ocaml_frame(const struct frame *frame)
{
    return (frame->flags & (FRAME_ADDRESS | FRAME_FOREIGN)) == FRAME_ADDRESS;
}

static bool is_in_own_module(const struct profile *profile, const struct frame *frame,
                             const struct image *image, const struct symbol *symbol)
{
    const char *name = symbol_text(image, symbol);
    if (!frame->position_count)
        return ocaml_is_any_symbol(name);
    if (!ocaml_is_compiled_symbol(name))
        return false;
    const struct position *outermost = frame_position(profile, frame, frame->position_count - 1);
    const char *file = profile_name(profile, outermost->file);
    return !file || ocaml_symbol_is_from_file(name, file);
}

/* Every OCaml frame must be in the body of a function, and no C frame in OCaml code. A few may be
 * in another module, which had its own copy of a function made. */
static bool modules_fit(const struct profile *profile, const struct image *image, uint64_t bias)
{
    size_t at_home = 0, abroad = 0;
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        uint64_t address = placement_address(frame) - bias;
        const struct symbol *symbol = image_symbol_at(image, address);
        if (!is_ocaml_frame(frame)) {
            if (symbol && is_ocaml(image, symbol))
                return false;
        } else if (!symbol || address - symbol->start < PROLOGUE_BYTES) {
            return false;
        } else if (is_in_own_module(profile, frame, image, symbol)) {
            at_home++;
        } else {
            abroad++;
        }
    }
    return at_home > 10 * abroad;
}

/* Counts the biases that put this address in some symbol and fit, and keeps one. */
static size_t count_fitting_biases(const struct profile *profile, const struct image *image,
                                   uint64_t address, uint64_t *found)
{
    enum {
        MOST_PAGES = 1024
    }; /* in one function */
    size_t fits = 0;
    for (size_t i = 0; i < image->symbols.count && fits < 2; i++) {
        const struct symbol *symbol = &image->symbols.items[i];
        uint64_t offset = (address - symbol->start) % PAGE_BYTES;
        for (; offset < symbol->end - symbol->start && offset / PAGE_BYTES < MOST_PAGES;
             offset += PAGE_BYTES) {
            uint64_t bias = address - (symbol->start + offset);
            if ((bias == 0 || image->linkage != LINKED_FIXED) &&
                modules_fit(profile, image, bias)) {
                *found = bias;
                fits++;
            }
        }
    }
    return fits;
}

static void place_by_modules(const struct profile *profile, const struct image *image,
                             struct placement *placement)
{
    size_t fits = 0;
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        if (is_ocaml_frame(frame)) {
            fits = count_fitting_biases(profile, image, placement_address(frame), &placement->bias);
            break;
        }
    }
    if (fits == 0)
        placement->objection = "its modules do not lie where the profile's do";
    else if (fits > 1)
        placement->objection = "the profile has too few frames to show where it was loaded";
}

/* ---- On a bare machine ---- */

struct votes {
    size_t judged, against;
};

static void add_vote(struct votes *votes, bool against)
{
    votes->judged++;
    votes->against += against;
}

static bool covers_a_frame(const struct profile *profile, const struct image *image)
{
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        if ((frame->flags & FRAME_ADDRESS) && image_symbol_at(image, placement_address(frame)))
            return true;
    }
    return false;
}

static bool has_called_entry(const struct frame *frame)
{
    return (frame->flags & FRAME_ENTRY) && !(frame->flags & FRAME_MIDWAY);
}

/* Assembly code may call into the middle of a function, but not most of the time. */
static bool judge_calls(const struct profile *profile, const struct image *image, bool *fit,
                        struct error *err)
{
    struct map seen = {0};
    struct votes calls = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        if (!has_called_entry(frame) || map_get(&seen, frame->entry) != MAP_NONE)
            continue;
        ok = map_put(&seen, frame->entry, 0);
        const struct symbol *symbol = image_symbol_at(image, frame->entry);
        if (symbol && symbol->sized)
            add_vote(&calls, symbol->start != frame->entry);
    }
    map_free(&seen);
    *fit = calls.against < 3 || calls.against <= calls.judged / 2;
    if (!ok)
        return error_memory(err);
    return true;
}

/* Code that ran is not among a function's constants, and seldom just past the known functions.
 * Only the innermost frames count, since a sampler's callers can be any number. */
static bool execution_fits(const struct profile *profile, const struct image *image)
{
    const struct tree *tree = &profile->trees[MAIN_TREE];
    struct votes in_data = {0}, in_gaps = {0};
    for (size_t node = 1; node < tree->nodes.count; node++) {
        const struct frame *frame = &profile->frames.items[tree->nodes.items[node].frame];
        if (tree->ends[node] != node + 1 || !(frame->flags & FRAME_ADDRESS))
            continue;
        uint64_t address = placement_address(frame);
        const struct symbol *symbol = image_symbol_before(image, address);
        if (!symbol || !symbol->sized)
            continue;
        if (address < symbol->end) {
            const struct code_mark *mark = image_code_mark(image, address);
            add_vote(&in_data, mark && mark->is_data && mark->address >= symbol->start);
            add_vote(&in_gaps, false);
        } else if (address - symbol->end < PAGE_BYTES) {
            add_vote(&in_gaps, true);
        }
    }
    return in_data.against <= in_data.judged / 100 && in_gaps.against <= in_gaps.judged / 4;
}

/* A routine that is called in the middle of a function, and runs off its end, is that function in
 * a build where it lay further on. */
static bool has_shifted_routine(const struct profile *profile, const struct image *image)
{
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        const struct symbol *symbol = image_symbol_before(image, frame->address);
        if (!has_called_entry(frame) || !symbol || !symbol->sized)
            continue;
        if (frame->entry <= symbol->start || frame->entry >= symbol->end)
            continue;
        uint64_t shift = frame->entry - symbol->start;
        if (frame->address >= symbol->end && frame->address - symbol->end < shift)
            return true;
    }
    return false;
}

static bool check_unmoved(struct profile *profile, const struct image *image,
                          struct placement *placement, struct error *err)
{
    bool calls_fit;
    if (!profile_need(profile, PART_TREE, MAIN_TREE, err) ||
        !judge_calls(profile, image, &calls_fit, err))
        return false;
    if (image->linkage == LINKED_MOVABLE)
        placement->objection = "it is position-independent, and the profile is of a bare machine";
    else if (!covers_a_frame(profile, image))
        placement->objection = "none of the profile's addresses is in its functions";
    else if (!calls_fit)
        placement->objection = "most of the profile's calls lead into the middle of its functions";
    else if (!execution_fits(profile, image) || has_shifted_routine(profile, image))
        placement->objection = "the profile has code running where it has none";
    return true;
}

static bool is_ocaml_program(const struct profile *profile)
{
    for (size_t i = 0; i < profile->frames.count; i++)
        if (profile->frames.items[i].flags & FRAME_FOREIGN)
            return true;
    return false;
}

bool placement_find(struct profile *profile, const struct image *image, struct placement *placement,
                    struct error *err)
{
    *placement = (struct placement){0};
    if (profile->entries.count)
        return place_by_entries(profile, image, placement, err);
    if (!is_ocaml_program(profile))
        return check_unmoved(profile, image, placement, err);
    place_by_modules(profile, image, placement);
    return true;
}
