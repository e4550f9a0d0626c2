/* An entry is named FILE-STATE-CONTENT.p, in hashes: of the device and inode; of the size, times,
 * reader options and program; and of the entry's own bytes. The first finds what an entry
 * replaces, and the last tells a corrupt entry before any part of it is trusted. */
#include "session/store.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/output.h"
#include "base/system.h"
#include "base/text.h"
#include "base/units.h"
#include "cache/cache.h"
#include "config.h"
#include "model/log/log.h"

#define DEFAULT_SIZE_LIMIT INT64_C(1000000000)
#define HASH_SIZE ((size_t)17) /* in a name, with its hyphen */
#define NAME_SIZE (3 * HASH_SIZE + 1)

struct entry {
    char name[NAME_SIZE + 1];
    int64_t size;
    struct timespec used;
};

struct store {
    struct buffer path; /* of the folder */
    DIR *folder;
    ARRAY(struct entry) entries;
    char prefix[2 * HASH_SIZE + 1]; /* of the entry that is wanted */
};

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

static bool find_folder(struct buffer *path)
{
    const char *cache_home = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache_home && cache_home[0] == '/')
        buffer_printf(path, "%s/profview/", cache_home);
    else if (home && home[0] == '/')
        buffer_printf(path, "%s/.cache/profview/", home);
    return path->size && !path->failed;
}

static void name_entry(struct store *store, const struct stat *file,
                       const struct read_options *options)
{
    /* A rebuilt program may read differently under the same version number. Packages can
     * give every build the same time of writing, but not the same time of change. */
    struct stat program = {0};
    char path[PATH_MAX];
    if (system_program_path(path))
        stat(path, &program);
    struct timespec written = system_write_time(file);
    struct timespec changed = system_change_time(file);
    struct timespec installed = system_change_time(&program);
    char place[64], state[512];
    snprintf(place, sizeof place, "%ju %ju", (uintmax_t)file->st_dev, (uintmax_t)file->st_ino);
    snprintf(state, sizeof state, "%jd %jd.%ld %jd.%ld %.100s %.100s %s %jd.%ld",
             (intmax_t)file->st_size, (intmax_t)written.tv_sec, written.tv_nsec,
             (intmax_t)changed.tv_sec, changed.tv_nsec, options->format ? options->format : "-",
             options->cpu ? options->cpu : "-", PACKAGE_VERSION, (intmax_t)installed.tv_sec,
             installed.tv_nsec);
    snprintf(store->prefix, sizeof store->prefix, "%016" PRIx64 "-%016" PRIx64 "-",
             hash_bytes(place, strlen(place)), hash_bytes(state, strlen(state)));
}

static bool list_entries(struct store *store)
{
    for (struct dirent *found; (found = readdir(store->folder));) {
        struct stat status;
        if (strlen(found->d_name) != NAME_SIZE || !text_ends_with(found->d_name, ".p") ||
            fstatat(dirfd(store->folder), found->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        struct entry entry = {.size = status.st_size, .used = system_write_time(&status)};
        memcpy(entry.name, found->d_name, sizeof entry.name);
        if (!array_push(&store->entries, entry))
            return false;
    }
    return true;
}

static bool open_store(struct store *store, const struct stat *file,
                       const struct read_options *options, bool create)
{
    *store = (struct store){0};
    name_entry(store, file, options);
    if (!find_folder(&store->path))
        return false;
    if (create)
        make_folders(store->path.data);
    store->folder = opendir(store->path.data);
    return store->folder && list_entries(store);
}

static void close_store(struct store *store)
{
    if (store->folder)
        closedir(store->folder);
    buffer_free(&store->path);
    array_free(&store->entries);
}

/* The entry that a file's content makes. False if it cannot be read. */
static bool entry_for(const struct store *store, int fd, struct entry *entry)
{
    *entry = (struct entry){0};
    uint8_t piece[1 << 16];
    uint64_t hash = 0;
    ssize_t size;
    while ((size = pread(fd, piece, sizeof piece, entry->size)) > 0) {
        hash = hash_number(hash) + hash_bytes(piece, size);
        entry->size += size;
    }
    snprintf(entry->name, sizeof entry->name, "%s%016" PRIx64 ".p", store->prefix, hash);
    return size == 0;
}

static struct profile *open_entry(const struct store *store, const struct entry *entry)
{
    int fd = openat(dirfd(store->folder), entry->name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct profile *profile = NULL;
    struct entry found;
    struct error ignored;
    if (entry_for(store, fd, &found) && strcmp(found.name, entry->name) == 0)
        profile = cache_open_descriptor(fd, "the automatic cache", &ignored);
    if (profile)
        futimens(fd, NULL);
    close(fd);
    return profile;
}

struct profile *store_find(const struct stat *file, const struct read_options *options)
{
    struct store store;
    struct profile *profile = NULL;
    bool opened = open_store(&store, file, options, false);
    for (size_t i = 0; opened && !profile && i < store.entries.count; i++)
        if (text_starts_with(store.entries.items[i].name, store.prefix))
            profile = open_entry(&store, &store.entries.items[i]);
    close_store(&store);
    return profile;
}

static int newest_first(const void *left, const void *right)
{
    struct timespec a = ((const struct entry *)left)->used, b = ((const struct entry *)right)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec < b.tv_sec) - (a.tv_sec > b.tv_sec)
                                : (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

/* Drops older entries for the same file, and the least recently used beyond `room` bytes. */
static void make_room(struct store *store, int64_t room)
{
    if (store->entries.count)
        qsort(store->entries.items, store->entries.count, sizeof(struct entry), newest_first);
    for (size_t i = 0; i < store->entries.count; i++) {
        const struct entry *entry = &store->entries.items[i];
        bool replaced = strncmp(entry->name, store->prefix, HASH_SIZE) == 0;
        if (replaced || (room -= entry->size) < 0)
            unlinkat(dirfd(store->folder), entry->name, 0);
    }
}

static int64_t size_limit(void)
{
    const char *setting = getenv("PROFVIEW_CACHE_LIMIT");
    int64_t limit;
    if (!setting || !units_parse_bytes(setting, &limit))
        return DEFAULT_SIZE_LIMIT;
    return limit;
}

/* Writes the profile to the output, and gives that the name that follows from its content. */
static bool fill_entry(struct store *store, struct profile *profile, struct output *output)
{
    struct error ignored;
    struct entry entry;
    int fd = fileno(output->file);
    if (!cache_write(profile, fd, output->path, &ignored) || !entry_for(store, fd, &entry))
        return false;
    if (entry.size > size_limit())
        return false;
    make_room(store, size_limit() - entry.size);
    buffer_puts(&store->path, entry.name + strlen(store->prefix));
    return !store->path.failed && output_rename(output, store->path.data, &ignored);
}

static void write_entry(struct store *store, struct profile *profile)
{
    struct error ignored;
    struct output output;
    buffer_puts(&store->path, store->prefix);
    if (store->path.failed || !output_open(&output, store->path.data, &ignored))
        return;
    if (fill_entry(store, profile, &output))
        output_commit(&output, &ignored);
    else
        output_abandon(&output);
}

void store_keep(const struct stat *file, const struct read_options *options,
                struct profile *profile)
{
    if (profile->log && profile->log->store->size > size_limit())
        return;
    struct store store;
    if (open_store(&store, file, options, true))
        write_entry(&store, profile);
    close_store(&store);
}
