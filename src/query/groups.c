#include "query/groups.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "query/naming.h"

#define KEY_LIMIT 300 /* bytes, so that a deep path still fits in a request */

static bool is_reserved(const char *key)
{
    return strcmp(key, KEY_END) == 0 || strcmp(key, KEY_OTHER) == 0 ||
           strcmp(key, KEY_UNKNOWN) == 0;
}

/* A key travels in JSON, URLs and commands. Where that takes a change, a hash keeps it unique. */
static void make_key(struct buffer *out, const struct buffer *raw)
{
    buffer_clear(out);
    text_append_printable(out, raw->data);
    if (out->failed ||
        (out->size == raw->size && out->size <= KEY_LIMIT && !is_reserved(raw->data)))
        return;
    if (out->size > KEY_LIMIT)
        for (out->size = KEY_LIMIT; (out->data[out->size] & 0xC0) == 0x80;)
            out->size--;
    buffer_printf(out, "#%016" PRIx64, hash_bytes(raw->data, raw->size));
}

/* Takes in what one more member of the group has to say. The profile speaks before the base. */
static void merge_facts(struct group *group, const struct group *facts, enum grouping by)
{
    if (!group->function)
        group->function = facts->function;
    if (by == BY_MODULE) {
        if (!group->file || !facts->file || strcmp(group->file, facts->file) != 0)
            group->file = NULL;
    } else if (!group->file) {
        group->file = facts->file;
        group->line = facts->line;
    } else if (group->file == facts->file && facts->line > 0 && facts->line < group->line) {
        group->line = facts->line;
    }
}

/* The group that has this key, which is added with these facts if it is new. */
static uint32_t intern(struct group_table *table, const char *key, const char *name,
                       struct group facts, struct error *err)
{
    name_id id = names_add_text(&table->keys, key, err);
    if (id <= table->groups.count)
        return id ? id - 1 : NO_GROUP;
    facts.key = facts.name = names_text(&table->keys, id);
    if (strcmp(key, name) != 0)
        facts.name = names_text(&table->labels,
                                names_add(&table->labels, name, strnlen(name, NAME_LIMIT), err));
    if (!facts.name || !(array_push(&table->groups, facts) || error_memory(err)))
        return NO_GROUP;
    return id - 1;
}

/* Two sites can have one position, such as two addresses on a line of C. Numbers tell them apart.
 */
static bool number_twin(struct group_table *table, struct group *group, struct error *err)
{
    uint64_t hash = hash_bytes(group->name, strlen(group->name));
    uint32_t earlier = map_get(&table->name_counts, hash);
    if (!map_put(&table->name_counts, hash, earlier == MAP_NONE ? 1 : earlier + 1))
        return error_memory(err);
    if (earlier == MAP_NONE)
        return true;
    char name[KEY_LIMIT + 16];
    if (snprintf(name, sizeof name, "%s #%" PRIu32, group->name, earlier + 1) >= (int)sizeof name)
        return true;
    group->name = names_text(&table->labels, names_add_text(&table->labels, name, err));
    return group->name;
}

static uint32_t group_of(struct group_table *table, struct namer *namer, const struct frame *frame,
                         size_t place, struct buffer *key, struct error *err)
{
    struct group facts = namer_describe(namer, frame, place);
    if (namer->key.size)
        make_key(key, &namer->key);
    if (namer->key.failed || namer->name.failed || key->failed) {
        error_memory(err);
        return NO_GROUP;
    }
    if (!namer->key.size)
        return GROUP_UNKNOWN;
    size_t known = table->groups.count;
    uint32_t group = intern(table, key->data, buffer_text(&namer->name), facts, err);
    if (group < known)
        merge_facts(&table->groups.items[group], &facts, namer->by);
    bool may_be_twin = group == known && namer->by == BY_SITE && (facts.file || facts.function);
    return !may_be_twin || number_twin(table, &table->groups.items[group], err) ? group : NO_GROUP;
}

static bool add_side(struct group_table *table, size_t side, const struct profile *profile,
                     enum grouping by, bool portable, struct error *err)
{
    uint32_t *next = array_new(profile->frames.count + profile->positions.count, sizeof *next);
    table->of_place[side] = next;
    if (!next)
        return error_memory(err);
    struct namer namer;
    struct buffer key = {0};
    bool ok = namer_init(&namer, profile, by, portable, err);
    for (size_t i = 0; ok && i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        for (size_t place = 0; ok && place < frame_places(frame); place++)
            ok = (*next++ = group_of(table, &namer, frame, place, &key, err)) != NO_GROUP;
    }
    namer_free(&namer);
    buffer_free(&key);
    return ok;
}

static bool add_fixed_groups(struct group_table *table, enum grouping by, struct error *err)
{
    const struct group none = {.first_column = NO_COLUMN, .end_column = NO_COLUMN};
    const char *unknown = by == BY_LINE || by == BY_FILE ? "(no source position)" : "(no name)";
    return intern(table, KEY_END, NO_STACK_LABEL, none, err) == GROUP_END &&
           intern(table, KEY_OTHER, "other", none, err) == GROUP_OTHER &&
           intern(table, KEY_UNKNOWN, unknown, none, err) == GROUP_UNKNOWN;
}

struct group_table *group_table_new(const struct profile *profile, const struct profile *base,
                                    enum grouping by, struct error *err)
{
    struct group_table *table = calloc(1, sizeof *table);
    if (!table)
        error_memory(err);
    else if (add_fixed_groups(table, by, err) && add_side(table, 0, profile, by, base, err) &&
             (!base || add_side(table, 1, base, by, true, err)))
        return table;
    group_table_free(table);
    return NULL;
}

void group_table_free(struct group_table *table)
{
    if (!table)
        return;
    free(table->groups.items);
    names_free(&table->keys);
    names_free(&table->labels);
    map_free(&table->name_counts);
    for (size_t side = 0; side < SIDE_LIMIT; side++)
        free(table->of_place[side]);
    free(table);
}

uint32_t group_table_find(const struct group_table *table, const char *key, struct error *err)
{
    name_id id = names_find(&table->keys, key);
    if (!id)
        error_request(err, "no row has the key '%s' under this grouping", key);
    return id ? id - 1 : NO_GROUP;
}

bool group_pattern(const struct group *group, struct buffer *out)
{
    const char *text = group->function ? group->function : group->file;
    if (!text)
        return false;
    buffer_putc(out, '^');
    for (uint32_t code; *text;) {
        size_t size = text_decode(text, &code);
        if (strchr("\\^$.[|()*+?{", *text))
            buffer_putc(out, '\\');
        /* Patterns match bytes, and one that is not UTF-8 could not be shown or edited. */
        buffer_append(out, size ? text : ".", size ? size : 1);
        text += size ? size : 1;
    }
    buffer_putc(out, '$');
    return true;
}
