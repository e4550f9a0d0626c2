#include "heap/names/digests.h"

#define LIST_LIMIT (64 << 20)

enum {
    PLUGIN_UNITS = 1,
    PLUGIN_IMPORTS = 2, /* of a unit */
};

/* Each item starts with a name, and an optional digest. */
static bool add_list(struct digests *digests, struct data *data, datum list)
{
    for (datum item; datum_pop(data, &list, &item);) {
        const char *name = datum_text(data, datum_field(data, item, 0));
        datum found = datum_field(data, datum_field(data, item, 1), 0);
        if (!name || !datum_text(data, found) || datum_size(data, found) != DIGEST_SIZE)
            continue;
        struct digest digest;
        memcpy(digest.bytes, datum_text(data, found), DIGEST_SIZE);
        if (!map_put(&digests->of_unit, hash_bytes(name, strlen(name)), digests->list.count) ||
            !array_push(&digests->list, digest))
            return false;
    }
    return true;
}

/* The symbol is that of a string, which holds a marshalled value. */
static bool read_symbol(const struct binary *binary, const char *name, struct data *data,
                        datum *value)
{
    const struct binary_symbol *symbol = binary_find(binary, name);
    uint64_t header;
    if (!symbol || binary_read(binary, symbol->start - WORD, &header, WORD) != WORD)
        return false;
    size_t size = WORD * header_size(header);
    uint8_t *bytes = size < LIST_LIMIT ? malloc(size + 1) : NULL;
    if (!bytes)
        return false;
    const uint8_t *at = bytes;
    bool ok = data_read(data, &at, bytes + binary_read(binary, symbol->start, bytes, size), value);
    free(bytes);
    return ok;
}

static bool add_file(struct digests *digests, const struct binary *binary)
{
    struct data data = {0};
    datum value;
    bool ok = true;
    if (read_symbol(binary, "caml_globals_map", &data, &value)) {
        ok = add_list(digests, &data, value);
    } else if (read_symbol(binary, "caml_plugin_header", &data, &value)) {
        datum units = datum_field(&data, value, PLUGIN_UNITS);
        for (datum unit; ok && datum_pop(&data, &units, &unit);)
            ok = add_list(digests, &data, datum_field(&data, unit, PLUGIN_IMPORTS));
    }
    data_free(&data);
    return ok;
}

bool digests_update(struct digests *digests, const struct program *program)
{
    for (; digests->file_count < program->files.count; digests->file_count++)
        if (!add_file(digests, &program->files.items[digests->file_count]->binary))
            return false;
    return true;
}

const uint8_t *digests_find(const struct digests *digests, const char *unit)
{
    uint32_t index = map_get(&digests->of_unit, hash_bytes(unit, strlen(unit)));
    return index == MAP_NONE ? NULL : digests->list.items[index].bytes;
}

void digests_free(struct digests *digests)
{
    array_free(&digests->list);
    map_free(&digests->of_unit);
}
