/* What a file was like when it was read, to tell later what has become of it.
 *
 * A program that is run again usually truncates its trace and writes it anew, so the inode stays
 * and the size soon passes the old one. Only the content tells that from growth. A stamp therefore
 * has a hash of the first bytes, the last bytes and a few stretches between them. */
#ifndef SESSION_STAMP_H
#define SESSION_STAMP_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

enum file_change {
    FILE_UNCHANGED,
    FILE_GROWN,    /* what was read is still there, and more follows */
    FILE_REPLACED, /* by something else, which need not be a profile yet */
    FILE_MISSING,  /* or empty, as when a program has just been started again */
};

/* A zeroed one stands for a pipe, which never changes. */
struct stamp {
    bool is_file;
    bool is_cache; /* a .p file does not grow, so any write replaces it */
    struct stat status;
    uint64_t hash;
};

/* To be taken before the file is read. "-" is standard input. */
struct stamp stamp_take(const char *path);

enum file_change stamp_compare(const struct stamp *stamp, const char *path);

/* Whether the path still leads to the same inode, whatever that now holds. */
bool stamp_is_same_inode(const struct stamp *stamp, const char *path);

#endif
