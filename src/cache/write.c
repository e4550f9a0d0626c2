/* A profile into a cache. The database is built in memory, where it is small beside the profile,
 * and written out in one piece: no journal and no half-made file can be left behind. */
#include "base/parallel.h"
#include "cache/cache.h"
#include "cache/parts.h"
#include "cache/write_tables.h"

struct building {
    struct profile *profile;
    sqlite3 *db;
    packed_rows rows;
};

static bool build_half(void *context, size_t half, struct error *err)
{
    struct building *building = context;
    if (half == 0)
        return parts_pack(building->profile, &building->rows, err);
    building->db = cache_write_tables(building->profile, err);
    return building->db != NULL;
}

static bool serialise(sqlite3 *db, struct cache_image *image, struct error *err)
{
    sqlite3_int64 size = 0;
    image->data = sqlite3_serialize(db, "main", &size, 0);
    if (!image->data)
        return error_memory(err);
    image->size = (size_t)size;
    return true;
}

bool cache_build(struct profile *profile, struct cache_image *image, struct error *err)
{
    struct building building = {.profile = profile};
    bool ok = parallel_run(build_half, &building, 2, err);
    if (ok)
        ok = columns_insert(building.db, &building.rows, err);
    if (ok)
        ok = serialise(building.db, image, err);
    packed_rows_free(&building.rows);
    sqlite3_close(building.db);
    return ok;
}

void cache_image_free(struct cache_image *image)
{
    sqlite3_free(image->data);
    *image = (struct cache_image){0};
}
