/* A VFS in which the name of a database is the number of its descriptor. Temporary files, and all
 * that is not about files, are left to SQLite's own. */
#include "cache/descriptor.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define VFS_NAME "profview-descriptor"

struct descriptor_file {
    sqlite3_file base;
    int fd;
    int write_errno; /* why a write failed, or 0 */
};

static int fd_of(sqlite3_file *file)
{
    return ((struct descriptor_file *)file)->fd;
}

static int file_read(sqlite3_file *file, void *data, int size, sqlite3_int64 offset)
{
    ssize_t got = pread(fd_of(file), data, size, offset);
    if (got < 0)
        return SQLITE_IOERR_READ;
    if (got == size)
        return SQLITE_OK;
    memset((char *)data + got, 0, size - got);
    return SQLITE_IOERR_SHORT_READ;
}

static int file_write(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
    for (ssize_t done = 0; done < size;) {
        ssize_t put = pwrite(fd_of(file), (const char *)data + done, size - done, offset + done);
        if (put <= 0) {
            ((struct descriptor_file *)file)->write_errno = errno;
            return SQLITE_IOERR_WRITE;
        }
        done += put;
    }
    return SQLITE_OK;
}

static int file_truncate(sqlite3_file *file, sqlite3_int64 size)
{
    return ftruncate(fd_of(file), size) == 0 ? SQLITE_OK : SQLITE_IOERR_TRUNCATE;
}

static int file_size(sqlite3_file *file, sqlite3_int64 *size)
{
    struct stat status;
    if (fstat(fd_of(file), &status) != 0)
        return SQLITE_IOERR_FSTAT;
    *size = status.st_size;
    return SQLITE_OK;
}

static int do_nothing(sqlite3_file *file)
{
    (void)file;
    return 0;
}

static int do_nothing_with(sqlite3_file *file, int how)
{
    (void)file, (void)how;
    return SQLITE_OK;
}

static int file_is_reserved(sqlite3_file *file, int *answer)
{
    (void)file;
    *answer = 0;
    return SQLITE_OK;
}

static int file_control(sqlite3_file *file, int operation, void *argument)
{
    if (operation != SQLITE_FCNTL_LAST_ERRNO)
        return SQLITE_NOTFOUND;
    *(int *)argument = ((struct descriptor_file *)file)->write_errno;
    return SQLITE_OK;
}

static const sqlite3_io_methods methods = {
    .iVersion = 1,
    .xClose = do_nothing,
    .xRead = file_read,
    .xWrite = file_write,
    .xTruncate = file_truncate,
    .xSync = do_nothing_with,
    .xFileSize = file_size,
    .xLock = do_nothing_with,
    .xUnlock = do_nothing_with,
    .xCheckReservedLock = file_is_reserved,
    .xFileControl = file_control,
    .xSectorSize = do_nothing,
    .xDeviceCharacteristics = do_nothing,
};

static int vfs_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                    int *out_flags)
{
    (void)vfs;
    if (!name) {
        sqlite3_vfs *usual = sqlite3_vfs_find(NULL);
        return usual->xOpen(usual, name, file, flags, out_flags);
    }
    if (!(flags & SQLITE_OPEN_MAIN_DB))
        return SQLITE_CANTOPEN;
    int fd = (int)strtol(name, NULL, 10);
    *(struct descriptor_file *)file = (struct descriptor_file){.base = {&methods}, .fd = fd};
    if (out_flags)
        *out_flags = flags;
    return SQLITE_OK;
}

static int vfs_access(sqlite3_vfs *vfs, const char *name, int how, int *answer)
{
    (void)vfs, (void)name, (void)how;
    *answer = 0;
    return SQLITE_OK;
}

static int vfs_full_name(sqlite3_vfs *vfs, const char *name, int size, char *full)
{
    (void)vfs;
    snprintf(full, size, "%s", name);
    return SQLITE_OK;
}

static int register_vfs(void)
{
    static sqlite3_vfs vfs;
    const sqlite3_vfs *usual = sqlite3_vfs_find(NULL);
    if (!usual)
        return SQLITE_NOMEM;
    if (sqlite3_vfs_find(VFS_NAME))
        return SQLITE_OK;
    vfs = *usual;
    vfs.zName = VFS_NAME;
    vfs.xOpen = vfs_open;
    vfs.xAccess = vfs_access;
    vfs.xFullPathname = vfs_full_name;
    return sqlite3_vfs_register(&vfs, false);
}

int descriptor_open_database(int fd, bool writes, sqlite3 **db)
{
    static pthread_mutex_t registering = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&registering);
    int status = register_vfs();
    pthread_mutex_unlock(&registering);
    *db = NULL;
    if (status != SQLITE_OK)
        return status;

    /* "immutable" also makes SQLite read a file that claims to have a write-ahead log. */
    char uri[64];
    snprintf(uri, sizeof uri, "file:%d?immutable=%d", fd, !writes);
    int access = writes ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    return sqlite3_open_v2(uri, db, access | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, VFS_NAME);
}
