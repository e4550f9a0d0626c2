#include "query/naming.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "lang/lang.h"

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
static bool may_show_address(const struct namer *namer, const struct frame *frame, unsigned flags)
{
    return frame->flags & flags && !(namer->portable && namer->profile->entries.count);
}

static void name_site(struct namer *namer, const struct place *place, const struct group *caller)
{
    const struct group *facts = &place->facts;
    struct buffer *name = &namer->name;
    if (facts->function)
        buffer_printf(name, facts->file ? "%s (" : "%s", facts->function);
    if (facts->file) {
        append_expression(name, facts);
        buffer_puts(name, facts->function ? ")" : "");
    } else if (caller) {
        buffer_puts(name, "C call from ");
        append_line(name, caller);
    } else if (!facts->function && may_show_address(namer, place->frame, FRAME_ADDRESS)) {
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
        if (i - place->index == 16) /* enough to tell any two apart */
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
    uint64_t address = frame->flags & FRAME_ENTRY ? frame->entry : frame->address;
    uint32_t first_line = map_get(&namer->first_lines, address);
    if (place->facts.file) {
        if (frame->flags & FRAME_ENTRY && first_line != MAP_NONE)
            place->facts.line = (int32_t)first_line;
        buffer_puts(&namer->name, "function at ");
        append_line(&namer->name, &place->facts);
    } else if (may_show_address(namer, frame, FRAME_ENTRY | FRAME_ADDRESS) &&
               !(frame->flags & FRAME_FOREIGN)) {
        buffer_printf(&namer->name, "0x%08" PRIx64, address);
    }
    if (frame->flags & FRAME_ENTRY && namer->name.size && !namer->portable)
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

static void describe_module(struct namer *namer, const struct place *place)
{
    lang_module(&namer->name, place->facts.function, place->facts.file);
}

struct group namer_describe(struct namer *namer, const struct frame *frame, size_t index)
{
    struct place place = look_at(namer->profile, frame, index);
    buffer_clear(&namer->key);
    buffer_clear(&namer->name);
    if (namer->by == BY_SITE)
        describe_site(namer, &place);
    else if (namer->by == BY_FUNCTION)
        describe_function(namer, &place);
    else if (namer->by == BY_SYMBOL)
        describe_symbol(namer, &place);
    else if (namer->by == BY_MODULE)
        describe_module(namer, &place);
    else if (namer->by == BY_LINE && place.facts.file)
        append_line(&namer->name, &place.facts);
    else if (place.facts.file)
        buffer_puts(&namer->name, place.facts.file);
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

static bool learn_from(struct namer *namer, const struct frame *frame)
{
    struct group facts = outermost_place(namer->profile, frame).facts;
    if (!facts.file)
        return true;
    if (namer->by == BY_MODULE)
        return !frame->name || map_put(&namer->modules, (uintptr_t)facts.file, frame->name);
    return facts.function || !(frame->flags & FRAME_ENTRY) || facts.line < 0 ||
           map_get(&namer->first_lines, frame->entry) <= (uint32_t)facts.line ||
           map_put(&namer->first_lines, frame->entry, (uint32_t)facts.line);
}

bool namer_init(struct namer *namer, const struct profile *profile, enum grouping by, bool portable,
                struct error *err)
{
    *namer = (struct namer){.profile = profile, .by = by, .portable = portable};
    bool learns = by == BY_FUNCTION || by == BY_SYMBOL || by == BY_MODULE;
    for (size_t i = 0; learns && i < profile->frames.count; i++)
        if (!learn_from(namer, &profile->frames.items[i]))
            return error_memory(err);
    return true;
}

void namer_free(struct namer *namer)
{
    map_free(&namer->first_lines);
    map_free(&namer->modules);
    buffer_free(&namer->key);
    buffer_free(&namer->name);
}
