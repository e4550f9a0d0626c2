/* The libFuzzer targets, in one program: FUZZ_TARGET names one, and FUZZ_CACHES is a folder of
 * sample caches. The name of an input format is a target too. run.py sets both, and makes seeds. */
#include <endian.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "cache/cache.h"
#include "cache/schema.h"
#include "exercise.h"
#include "heap/memory/core.h"
#include "heap/names/unmarshal.h"
#include "lang/ocaml.h"
#include "read/formats.h"
#include "read/open.h"
#include "read/recording/format.h"
#include "symbols/listing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition, const struct error *err)
{
    if (!condition) {
        fprintf(stderr, "%s\n", err->message);
        abort();
    }
}

static struct profile *read_bytes(const char *format, const uint8_t *data, size_t size)
{
    struct error err;
    struct input *input = input_open_memory(data, size, &err);
    struct read_options options = {.format = format, .open_scratch = cache_create_scratch};
    struct profile *profile = read_profile(input, &options, &err);
    input_close(input);
    return profile;
}

/* Whatever a reader accepts must come back from its cache, in all its parts. */
static struct profile *through_cache(struct profile *profile)
{
    struct error err;
    int fd = memfd_create("cache", 0);
    require(cache_write(profile, fd, "fuzz.p", &err), &err);
    profile_free(profile);
    profile = cache_open_descriptor(fd, "fuzz.p", &err);
    close(fd);
    require(profile && profile_need(profile, PART_BLOCKS, 0, &err) &&
                profile_need(profile, PART_SPANS, 0, &err),
            &err);
    for (size_t i = 0; i < profile->metric_count; i++)
        require(profile_need(profile, PART_SERIES, i, &err), &err);
    return profile;
}

static void fuzz_format(const char *format, const uint8_t *data, size_t size)
{
    uint64_t choice = hash_bytes(data, size);
    struct profile *profile = read_bytes(format, data, size);
    exercise_profile(profile && choice % 8 == 0 ? through_cache(profile) : profile, choice / 8);
}

/* A mutated packet fails its checksum, so this makes a recording of the records that it is given.
 */
static void fuzz_records(const uint8_t *data, size_t size)
{
    const uint32_t numbers[] = {htole32(RECORDING_VERSION), htole32(size),
                                htole32(crc32(0, data, size))};
    struct buffer file = {0};
    buffer_append(&file, RECORDING_MAGIC, RECORDING_MAGIC_SIZE);
    buffer_append(&file, numbers, sizeof numbers);
    buffer_append(&file, data, size);
    fuzz_format("recording", (const uint8_t *)file.data, file.size);
    buffer_free(&file);
}

/* Decompression, UTF-16 and every probe. */
static void fuzz_detection(const uint8_t *data, size_t size)
{
    profile_free(read_bytes(NULL, data, size));
}

static struct profile *open_bytes(const uint8_t *data, size_t size)
{
    struct error err;
    int fd = memfd_create("cache", 0);
    if (write(fd, data, size) != (ssize_t)size)
        abort();
    struct profile *profile = cache_open_descriptor(fd, "fuzz.p", &err);
    close(fd);
    return profile;
}

static void fuzz_cache(const uint8_t *data, size_t size)
{
    exercise_profile(open_bytes(data, size), hash_bytes(data, size));
}

/* A mutated blob fails its checksum, so the next two targets pack their input. It starts with two
 * bytes that say where the rest goes, and the statement gets them as ?1 and ?2. */
static void fuzz_blob(const char *sample_name, const char *statement, const uint8_t *data,
                      size_t size)
{
    char path[4096], packed[8192];
    size_t packed_size = size < 2 ? 0 : ZSTD_compress(packed, sizeof packed, data + 2, size - 2, 1);
    if (!packed_size || ZSTD_isError(packed_size))
        return;
    snprintf(path, sizeof path, "%s/%s", getenv("FUZZ_CACHES"), sample_name);
    struct error err;
    struct input *input = input_open(path, NULL, &err);
    require(input, &err);
    size_t length;
    const uint8_t *sample = input_peek(input, SIZE_MAX, &length);
    sqlite3 *db;
    sqlite3_stmt *update;
    sqlite3_open(":memory:", &db);
    sqlite3_deserialize(db, "main", memcpy(sqlite3_malloc64(length), sample, length), length,
                        length, SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    input_close(input);
    sqlite3_prepare_v2(db, statement, -1, &update, NULL);
    sqlite3_bind_int(update, 1, data[0]);
    sqlite3_bind_int(update, 2, data[1]);
    sqlite3_bind_blob(update, 3, packed, (int)packed_size, SQLITE_STATIC);
    sqlite3_step(update);
    sqlite3_finalize(update);
    sqlite3_int64 changed_size;
    const uint8_t *changed = sqlite3_serialize(db, "main", &changed_size, SQLITE_SERIALIZE_NOCOPY);
    exercise_profile(open_bytes(changed, changed_size), hash_bytes(data, size));
    sqlite3_close(db);
}

/* A byte that picks a sample and one of its rows, a count of items, and their varints. */
static void fuzz_columns(const uint8_t *data, size_t size)
{
    static const char *const samples[] = {"spacetime.p", "memtrace.p", "stats-log.p"};
    if (size > 0)
        fuzz_blob(samples[data[0] / 16 % COUNT_OF(samples)],
                  "UPDATE columns SET items = ?2, data = ?3 WHERE id = ?1 % 16", data, size);
}

/* The number of a chunk, some fates or a stretch in two bytes, and its varints. */
static void fuzz_log(const uint8_t *data, size_t size)
{
    fuzz_blob("memtrace.p", "UPDATE blobs SET data = ?3 WHERE id = ?1 + 256 * ?2", data, size);
}

/* The first byte picks a profile, with or without a base. */
static void fuzz_query(const uint8_t *data, size_t size)
{
    static const char *const samples[] = {"spacetime.p", "memtrace.p", "stats-log.p", "mame.p"};
    static char paths[COUNT_OF(samples)][4096];
    static struct session *sessions[2 * COUNT_OF(samples)];
    if (!size)
        return;
    size_t index = data[0] % COUNT_OF(sessions), sample = index / 2;
    if (!sessions[index]) {
        struct error err;
        snprintf(paths[sample], sizeof *paths, "%s/%s", getenv("FUZZ_CACHES"), samples[sample]);
        struct session_options options = {.main.path = paths[sample],
                                          .base.path = index % 2 ? paths[sample] : NULL};
        require((sessions[index] = session_open(&options, &err)), &err);
    }
    exercise_request(sessions[index], (const char *)data + 1, size - 1);
}

static void fuzz_symbols(const uint8_t *data, size_t size)
{
    struct error err;
    struct image image = {0};
    struct buffer readable = {0};
    struct input *input = input_open_memory(data, size, &err);
    listing_read(&image, input, &err);
    for (size_t i = 0; i < image.names.texts.count; i++) {
        ocaml_name_from_symbol(&readable, image.names.texts.items[i]);
        ocaml_name_from_path(&readable, image.names.texts.items[i]);
    }
    buffer_free(&readable);
    image_free(&image);
    input_close(input);
}

/* The file alone. tests/holders/test_cores.py damages the heaps in real cores. */
static void fuzz_core(const uint8_t *data, size_t size)
{
    struct error err;
    struct dump dump = {0};
    struct input *input = input_open_memory(data, size, &err);
    if (core_read(input, &dump, &err))
        for (size_t i = 0; i < dump.threads.count; i++)
            (void)dump_word(&dump, dump.threads.items[i].registers[REGISTER_SP]);
    dump_free(&dump);
    input_close(input);
}

/* What the compiler's files are made of. */
static void fuzz_unmarshal(const uint8_t *data, size_t size)
{
    struct data values = {0};
    const uint8_t *at = data;
    datum root;
    while (data_read(&values, &at, data + size, &root)) {
        datum head;
        while (datum_pop(&values, &root, &head)) {
            const char *text = datum_text(&values, datum_field(&values, head, 0));
            if (text && strlen(text) > size)
                abort();
        }
    }
    data_free(&values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        const char *name;
        void (*run)(const uint8_t *data, size_t size);
    } targets[] = {
        {"detection", fuzz_detection}, {"cache", fuzz_cache},
        {"columns", fuzz_columns},     {"log", fuzz_log},
        {"query", fuzz_query},         {"symbols", fuzz_symbols},
        {"records", fuzz_records},     {"core", fuzz_core},
        {"unmarshal", fuzz_unmarshal},
    };
    const char *name = getenv("FUZZ_TARGET");
    if (!name)
        abort();
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (strcmp(targets[i].name, name) == 0) {
            targets[i].run(data, size);
            return 0;
        }
    }
    fuzz_format(name, data, size);
    return 0;
}
