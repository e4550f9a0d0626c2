#include "session/stamp.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "base/system.h"
#include "cache/cache.h"

#define STRETCH_SIZE 4096
#define STRETCH_COUNT 16

/* Looks first, since opening a named pipe would wake its writer. -1 for anything but a file. */
static int open_regular(const char *path, struct stat *status)
{
    if (strcmp(path, "-") == 0 || stat(path, status) != 0 || !S_ISREG(status->st_mode))
        return -1;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return -1;
    if (fstat(fd, status) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}

/* Of stretches at even steps through the first `size` bytes. What cannot be read counts as none. */
static uint64_t hash_stretches(int fd, off_t size)
{
    off_t length = size < STRETCH_SIZE ? size : STRETCH_SIZE;
    off_t last_start = size - length;
    uint64_t hash = 0;
    for (int i = 0; i < STRETCH_COUNT; i++) {
        uint8_t bytes[STRETCH_SIZE];
        off_t start = last_start * i / (STRETCH_COUNT - 1);
        ssize_t got = pread(fd, bytes, (size_t)length, start);
        hash = hash_number(hash) ^ hash_bytes(bytes, got < 0 ? 0 : (size_t)got);
    }
    return hash;
}

struct stamp stamp_take(const char *path)
{
    struct stamp stamp = {0};
    int fd = open_regular(path, &stamp.status);
    if (fd < 0)
        return (struct stamp){0};
    uint8_t head[16];
    ssize_t got = pread(fd, head, sizeof head, 0);
    stamp.is_file = stamp.status.st_size > 0; /* files under /proc claim to be empty */
    stamp.is_cache = got > 0 && cache_probe(head, (size_t)got);
    stamp.hash = hash_stretches(fd, stamp.status.st_size);
    close(fd);
    return stamp;
}

static bool is_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static enum file_change compare_open_file(const struct stamp *stamp, int fd, const struct stat *now)
{
    const struct stat *then = &stamp->status;
    if (now->st_size == 0)
        return FILE_MISSING;
    if (!is_same_inode(now, then) || now->st_size < then->st_size)
        return FILE_REPLACED;

    bool has_grown = now->st_size > then->st_size;
    bool was_written = has_grown || !system_same_write_time(now, then);
    if (stamp->is_cache && was_written)
        return FILE_REPLACED;
    if (hash_stretches(fd, then->st_size) != stamp->hash)
        return FILE_REPLACED;
    return has_grown ? FILE_GROWN : FILE_UNCHANGED;
}

enum file_change stamp_compare(const struct stamp *stamp, const char *path)
{
    if (!stamp->is_file)
        return FILE_UNCHANGED;
    struct stat now;
    int fd = open_regular(path, &now);
    if (fd < 0)
        return FILE_MISSING;
    enum file_change change = compare_open_file(stamp, fd, &now);
    close(fd);
    return change;
}

bool stamp_is_same_inode(const struct stamp *stamp, const char *path)
{
    struct stat now;
    return stamp->is_file && stat(path, &now) == 0 && is_same_inode(&now, &stamp->status);
}
