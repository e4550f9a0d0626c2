#include "session/sources.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define SOURCE_SIZE_LIMIT (16 << 20)

static bool names_file(const struct profile *profile, const char *file)
{
    name_id name = profile ? names_find(&profile->names, file) : 0;
    for (size_t i = 0; name && i < profile->positions.count; i++)
        if (profile->positions.items[i].file == name)
            return true;
    return false;
}

bool sources_check_name(const struct session *session, const char *file, struct error *err)
{
    if (!names_file(session->profile, file) && !names_file(session->base, file))
        return error_request(err, "the profile names no file %s", file);
    return true;
}

static bool lies_inside(const char *path, const char *root)
{
    return text_starts_with(path, root) && (path[strlen(root)] == '/' || strcmp(root, "/") == 0);
}

/* The real path of root/rest, if that is a regular file inside the root, which is real. */
static char *resolve(const char *root, const char *rest)
{
    struct buffer joined = {0};
    buffer_printf(&joined, "%s/%s", root, rest);
    char *path = joined.failed ? NULL : realpath(joined.data, NULL);
    buffer_free(&joined);
    struct stat status;
    if (path && lies_inside(path, root) && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        return path;
    free(path);
    return NULL;
}

/* The next shorter form of a path, or NULL. */
static const char *without_first_directory(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

char *sources_find(const struct session *session, const char *file, struct error *err)
{
    static const char *const here[] = {"."};
    struct path_list dirs = session->options.source_dirs;
    if (!dirs.count)
        dirs = (struct path_list){here, 1};
    if (!sources_check_name(session, file, err))
        return NULL;
    char *path = NULL;
    for (const char *rest = file; rest && !path; rest = without_first_directory(rest)) {
        for (size_t i = 0; i < dirs.count && !path; i++) {
            char *root = realpath(dirs.items[i], NULL);
            path = root ? resolve(root, rest) : NULL;
            free(root);
        }
    }
    if (!path)
        error_request(
            err, "%s is not in the source directories; give its directory with --source-dir", file);
    return path;
}

static bool read_all(int fd, const char *file, struct buffer *out, struct error *err)
{
    char piece[16384];
    ssize_t got;
    for (size_t size = 0; (got = read(fd, piece, sizeof piece)) > 0;) {
        if ((size += got) > SOURCE_SIZE_LIMIT)
            return error_set(err, "%s is past the limit of 16 MiB for a source file", file);
        buffer_append(out, piece, got);
    }
    return got < 0 ? error_errno(err, "%s", file) : !out->failed || error_memory(err);
}

bool sources_read(const struct session *session, const char *file, struct buffer *out,
                  struct error *err)
{
    char *path = sources_find(session, file, err);
    if (!path)
        return false;
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool ok = fd < 0 ? error_errno(err, "%s", file) : read_all(fd, file, out, err);
    if (fd >= 0)
        close(fd);
    free(path);
    return ok;
}
