#include "query/groups.h"

#include <assert.h>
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
    if (out->failed)
        return;
    bool was_printable = out->size == raw->size;
    if (was_printable && out->size <= KEY_LIMIT && !is_reserved(raw->data))
        return;
    if (out->size > KEY_LIMIT) {
        out->size = KEY_LIMIT;
        while ((out->data[out->size] & 0xC0) == 0x80) /* do not cut inside a character */
            out->size--;
    }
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

/* Finds the group that has this key, or adds it with these facts. */
static bool find_or_add(struct group_table *table, const char *key, const char *name,
                        struct group facts, uint32_t *group, struct error *err)
{
    name_id key_id = names_add_text(&table->keys, key, err);
    if (!key_id)
        return false;
    *group = key_id - 1;
    if (*group < table->groups.count)
        return true;
    assert(*group == table->groups.count);

    facts.key = names_text(&table->keys, key_id);
    facts.name = facts.key;
    if (strcmp(key, name) != 0) {
        name_id label = names_add(&table->labels, name, strnlen(name, NAME_LIMIT), err);
        if (!label)
            return false;
        facts.name = names_text(&table->labels, label);
    }
    if (!array_push(&table->groups, facts))
        return error_memory(err);
    return true;
}

/* Two sites can have one position, such as two addresses on a line of C. The second gets " #2". */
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

/* `key` is scratch. */
static bool group_of_place(struct group_table *table, struct namer *namer,
                           const struct frame *frame, size_t place, struct buffer *key,
                           uint32_t *group, struct error *err)
{
    struct group facts = namer_describe(namer, frame, place);
    if (namer->key.failed || namer->name.failed)
        return error_memory(err);
    if (namer->key.size == 0) {
        *group = GROUP_UNKNOWN;
        return true;
    }
    make_key(key, &namer->key);
    if (key->failed)
        return error_memory(err);

    size_t known = table->groups.count;
    if (!find_or_add(table, key->data, buffer_text(&namer->name), facts, group, err))
        return false;
    if (*group < known) {
        merge_facts(&table->groups.items[*group], &facts, namer->by);
        return true;
    }
    if (namer->by == BY_SITE && (facts.file || facts.function))
        return number_twin(table, &table->groups.items[*group], err);
    return true;
}

static bool group_places(struct group_table *table, struct namer *namer, struct buffer *key,
                         uint32_t *groups, struct error *err)
{
    const struct profile *profile = namer->profile;
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        for (size_t place = 0; place < frame_places(frame); place++)
            if (!group_of_place(table, namer, frame, place, key, groups++, err))
                return false;
    }
    return true;
}

static bool add_side(struct group_table *table, size_t side, const struct profile *profile,
                     enum grouping by, bool portable, struct error *err)
{
    table->of_place[side] = array_new(profile_place_count(profile), sizeof(uint32_t));
    if (!table->of_place[side])
        return error_memory(err);
    struct namer namer;
    struct buffer key = {0};
    bool ok = namer_init(&namer, profile, by, portable, err);
    if (ok)
        ok = group_places(table, &namer, &key, table->of_place[side], err);
    namer_free(&namer);
    buffer_free(&key);
    return ok;
}

static bool fill_table(struct group_table *table, const struct profile *profile,
                       const struct profile *base, enum grouping by, struct error *err)
{
    bool by_position = by == BY_LINE || by == BY_FILE;
    const struct {
        const char *key, *name;
    } fixed[] = {
        [GROUP_END] = {KEY_END, NO_STACK_LABEL},
        [GROUP_OTHER] = {KEY_OTHER, "other"},
        [GROUP_UNKNOWN] = {KEY_UNKNOWN, by_position ? "(no source position)" : "(no name)"},
    };
    const struct group no_facts = {.first_column = NO_COLUMN, .end_column = NO_COLUMN};
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        uint32_t group;
        if (!find_or_add(table, fixed[i].key, fixed[i].name, no_facts, &group, err))
            return false;
        assert(group == i);
    }

    bool portable = base != NULL;
    if (!add_side(table, SIDE_MAIN, profile, by, portable, err))
        return false;
    if (base)
        return add_side(table, SIDE_BASE, base, by, portable, err);
    return true;
}

struct group_table *group_table_new(const struct profile *profile, const struct profile *base,
                                    enum grouping by, struct error *err)
{
    struct group_table *table = calloc(1, sizeof *table);
    if (!table) {
        error_memory(err);
        return NULL;
    }
    if (!fill_table(table, profile, base, by, err)) {
        group_table_free(table);
        return NULL;
    }
    return table;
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
    if (!id) {
        error_request(err, "no row has the key '%s' under this grouping", key);
        return NO_GROUP;
    }
    return id - 1;
}
