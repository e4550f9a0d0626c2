/* A group has a name, which people read, and a key, which tells it from other groups and travels in
 * URLs. The key is the name, unless that would merge places that must stay apart. For one call in
 * List.map:
 *
 *     by         name                                   key
 *     site       Stdlib.List.map (list.ml:92:20)        0x4213f7
 *     line       list.ml:92                             the same
 *     function   Stdlib.List.map                        the same
 *     symbol     camlStdlib__list__map_233              the same
 *     file       list.ml                                the same
 *     module     Stdlib.List                            the same
 */
#include "query/naming.h"

#include <inttypes.h>

#include "lang/lang.h"

#define INLINED_LEVELS_IN_KEY 16 /* enough to tell any two sites apart */

struct place {
    const struct frame *frame;
    size_t index;
    struct group facts; /* all that is known of it */
};

static struct place look_at(const struct profile *profile, const struct frame *frame, size_t index)
{
    const struct position *position = frame_position(profile, frame, index);
    struct group facts = {
        .function = profile_name(profile, profile_function_at(profile, frame, index)),
        .first_column = NO_COLUMN,
        .end_column = NO_COLUMN,
    };
    if (position && position->file) {
        facts.file = profile_name(profile, position->file);
        facts.line = position->line;
        facts.first_column = position->first_column;
        facts.end_column = position->end_column;
    }
    return (struct place){frame, index, facts};
}

static struct place outermost_place(const struct profile *profile, const struct frame *frame)
{
    return look_at(profile, frame, frame_places(frame) - 1);
}

static void append_line(struct buffer *out, const struct group *facts)
{
    buffer_puts(out, facts->file);
    if (facts->line > 0)
        buffer_printf(out, ":%" PRId32, facts->line);
}

static void append_expression(struct buffer *out, const struct group *facts)
{
    append_line(out, facts);
    if (facts->line > 0 && facts->first_column >= 0)
        buffer_printf(out, ":%" PRId32, facts->first_column);
}

/* Addresses mean nothing across two runs of a program that may be loaded anywhere. */
static bool may_show_addresses(const struct namer *namer)
{
    bool may_have_moved = namer->profile->entries.count > 0;
    return !(namer->portable && may_have_moved);
}

/* `caller` is NULL unless the place is nameless, and has a caller with a position. */
static void name_site(struct namer *namer, const struct place *place, const struct group *caller)
{
    const struct group *facts = &place->facts;
    struct buffer *name = &namer->name;
    if (facts->function && facts->file) {
        buffer_printf(name, "%s (", facts->function);
        append_expression(name, facts);
        buffer_putc(name, ')');
    } else if (facts->function) {
        buffer_puts(name, facts->function);
    } else if (facts->file) {
        append_expression(name, facts);
    } else if (caller) {
        buffer_puts(name, "C call from ");
        append_line(name, caller);
    } else if ((place->frame->flags & FRAME_ADDRESS) && may_show_addresses(namer)) {
        buffer_printf(name, "0x%08" PRIx64, place->frame->address);
    }
}

/* Without an address, a site is its position and those into which it was inlined. */
static void append_site_identity(struct namer *namer, const struct place *place)
{
    buffer_puts(&namer->key, buffer_text(&namer->name));
    for (size_t i = place->index; i < place->frame->position_count; i++) {
        struct group facts = look_at(namer->profile, place->frame, i).facts;
        if (i > place->index && facts.file) {
            buffer_putc(&namer->key, '<');
            append_expression(&namer->key, &facts);
        }
        if (facts.end_column >= 0)
            buffer_printf(&namer->key, "-%" PRId32, facts.end_column);
        if (i - place->index == INLINED_LEVELS_IN_KEY)
            break;
    }
}

static void describe_site(struct namer *namer, const struct place *place)
{
    const struct frame *frame = place->frame;
    struct group caller = {0};
    if (!place->facts.function && !place->facts.file && frame->caller != NO_FRAME)
        caller = look_at(namer->profile, &namer->profile->frames.items[frame->caller], 0).facts;
    name_site(namer, place, caller.file ? &caller : NULL);
    if (namer->portable || !(frame->flags & FRAME_ADDRESS)) {
        append_site_identity(namer, place);
        return;
    }
    buffer_printf(&namer->key, "0x%" PRIx64, frame->address);
    if (place->index)
        buffer_printf(&namer->key, ".%zu", place->index);
    if (caller.file) {
        buffer_putc(&namer->key, '@');
        append_line(&namer->key, &caller);
    }
}

/* A compiled function without a name goes by its entry, or failing that by the frame's address. */
static void describe_nameless(struct namer *namer, struct place *place)
{
    const struct frame *frame = place->frame;
    bool has_entry = frame->flags & FRAME_ENTRY;
    uint64_t address = has_entry ? frame->entry : frame->address;
    if (place->facts.file) {
        uint32_t first_line = has_entry ? map_get(&namer->first_lines, address) : MAP_NONE;
        if (first_line != MAP_NONE)
            place->facts.line = (int32_t)first_line;
        buffer_puts(&namer->name, "function at ");
        append_line(&namer->name, &place->facts);
    } else {
        bool has_address = has_entry || (frame->flags & FRAME_ADDRESS);
        if (!has_address || (frame->flags & FRAME_FOREIGN) || !may_show_addresses(namer))
            return;
        buffer_printf(&namer->name, "0x%08" PRIx64, address);
    }
    if (has_entry && !namer->portable)
        buffer_printf(&namer->key, "0x%" PRIx64, address);
}

static void describe_function(struct namer *namer, struct place *place)
{
    bool inlined = place->index + 1 < place->frame->position_count;
    if (place->facts.function)
        buffer_puts(&namer->name, place->facts.function);
    else if (!inlined)
        describe_nameless(namer, place);
    else if (place->facts.file)
        append_line(&namer->name, &place->facts);
}

static void describe_symbol(struct namer *namer, struct place *place)
{
    *place = outermost_place(namer->profile, place->frame);
    const char *symbol = profile_name(namer->profile, place->frame->symbol);
    if (!symbol) {
        describe_function(namer, place);
        return;
    }
    buffer_puts(&namer->name, symbol);
    if (namer->portable && place->facts.function)
        buffer_puts(&namer->key, place->facts.function);
}

/* Inlined code may have only its file, and then takes the module of a function in that file. */
static void describe_module(struct namer *namer, const struct place *place)
{
    const char *function = place->facts.function;
    if (!function && place->facts.file) {
        name_id file = frame_position(namer->profile, place->frame, place->index)->file;
        name_id known = map_get(&namer->function_of_file, file);
        if (known != MAP_NONE)
            function = profile_name(namer->profile, known);
    }
    lang_module(&namer->name, function, place->facts.file);
}

struct group namer_describe(struct namer *namer, const struct frame *frame, size_t index)
{
    struct place place = look_at(namer->profile, frame, index);
    buffer_clear(&namer->key);
    buffer_clear(&namer->name);
    switch (namer->by) {
    case BY_SITE:
        describe_site(namer, &place);
        break;
    case BY_LINE:
        if (place.facts.file)
            append_line(&namer->name, &place.facts);
        else if (place.facts.function && (frame->flags & FRAME_RECORDED))
            buffer_puts(&namer->name, place.facts.function);
        break;
    case BY_FUNCTION:
        describe_function(namer, &place);
        break;
    case BY_SYMBOL:
        describe_symbol(namer, &place);
        break;
    case BY_FILE:
        if (place.facts.file)
            buffer_puts(&namer->name, place.facts.file);
        break;
    case BY_MODULE:
        describe_module(namer, &place);
        break;
    }
    if (!namer->key.size)
        buffer_puts(&namer->key, buffer_text(&namer->name));

    if (namer->by != BY_SITE)
        place.facts.first_column = place.facts.end_column = NO_COLUMN;
    if (namer->by == BY_FILE || namer->by == BY_MODULE) {
        place.facts.function = NULL;
        place.facts.line = 0;
    }
    return place.facts;
}

/* False when memory runs out. */
static bool learn_from(struct namer *namer, const struct frame *frame)
{
    size_t outermost = frame_places(frame) - 1;
    const struct position *position = frame_position(namer->profile, frame, outermost);
    if (!position || !position->file)
        return true;
    if (namer->by == BY_MODULE) {
        if (!frame->name)
            return true;
        return map_put(&namer->function_of_file, position->file, frame->name);
    }

    if (profile_function_at(namer->profile, frame, outermost))
        return true;
    if (!(frame->flags & FRAME_ENTRY) || position->line < 0)
        return true;
    uint32_t least_line = map_get(&namer->first_lines, frame->entry); /* MAP_NONE is above all */
    if (least_line <= (uint32_t)position->line)
        return true;
    return map_put(&namer->first_lines, frame->entry, (uint32_t)position->line);
}

bool namer_init(struct namer *namer, const struct profile *profile, enum grouping by, bool portable,
                struct error *err)
{
    *namer = (struct namer){.profile = profile, .by = by, .portable = portable};
    if (by != BY_FUNCTION && by != BY_SYMBOL && by != BY_MODULE)
        return true;
    for (size_t i = 0; i < profile->frames.count; i++)
        if (!learn_from(namer, &profile->frames.items[i]))
            return error_memory(err);
    return true;
}

void namer_free(struct namer *namer)
{
    map_free(&namer->first_lines);
    map_free(&namer->function_of_file);
    buffer_free(&namer->key);
    buffer_free(&namer->name);
}
