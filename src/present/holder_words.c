#include "present/holder_words.h"

#include "base/text.h"

#define ORIGINS_SHOWN 2
#define NOTABLE_PART 100 /* one in so many of the whole */

static struct label bytes(int64_t amount)
{
    return units_amount(amount, "bytes");
}

struct sentence describe_holders(const struct profile *profile, const struct holders *holders)
{
    const struct summary *summary = &holders->summary;
    struct sentence out = {""};
    if (summary->is_range) {
        sentence_append(&out, "What is held changed by %s from %s to %s.",
                        units_change(summary->total, "bytes").text,
                        describe_time(profile, summary->from_time).text,
                        describe_time(profile, holders->snapshot.time).text);
        return out;
    }
    sentence_append(&out, "%s is held in %s blocks", bytes(summary->total).text,
                    units_amount(holders->rows.items[0].blocks, "blocks").text);
    if (profile->traits.watches_process)
        sentence_append(&out, " at %s, in heap snapshot %zu of %zu%s",
                        describe_time(profile, holders->snapshot.time).text,
                        holders->snapshot_number, holders->snapshot_count,
                        holders->snapshot.is_at_exit ? ", as the program exited" : "");
    sentence_append(&out, ".");
    return out;
}

struct sentence describe_heap(const struct holders *holders)
{
    const struct heap_snapshot *snapshot = &holders->snapshot;
    struct sentence out = {""};
    sentence_append(&out, "Of the heap, %s is reachable, and %s is garbage or free.",
                    bytes(snapshot->reachable_bytes).text, bytes(snapshot->unreachable_bytes).text);
    if (holders->outside_bytes > 0)
        sentence_append(&out, " Bigarrays have %s outside it.", bytes(holders->outside_bytes).text);
    return out;
}

struct sentence describe_holder(const char *name, const char *file, int32_t line)
{
    struct sentence out = {""};
    sentence_append(&out, "%s", name ? name : "(unknown)");
    if (file && line > 0)
        sentence_append(&out, " (%s:%d)", text_base_name(file), (int)line);
    return out;
}

struct sentence describe_origins(const struct holders *holders, const struct holder_row *row)
{
    struct sentence out = {""};
    size_t shown = row->origin_count < ORIGINS_SHOWN ? row->origin_count : ORIGINS_SHOWN;
    size_t more = row->origin_count - shown + row->more_origins;
    for (size_t i = 0; i < shown; i++) {
        const struct holder_origin *origin = &holders->origins.items[row->first_origin + i];
        const char *joint = i + 1 == shown && more == 0 ? " and " : ", ";
        sentence_append(&out, "%s%.100s (%s)", i ? joint : "allocated at ", origin->group->name,
                        bytes(origin->bytes).text);
    }
    if (more > 0)
        sentence_append(&out, " and %zu other line%s", more, more > 1 ? "s" : "");
    return out;
}

bool holder_is_notable(const struct holders *holders, const struct holder_row *row)
{
    const struct holder_row *all = &holders->rows.items[0];
    int64_t largest = all->child_count ? llabs(holders->rows.items[all->first_child].bytes) : 0;
    int64_t whole = llabs(all->bytes) > largest ? llabs(all->bytes) : largest;
    return llabs(row->bytes) >= whole / NOTABLE_PART;
}
