#include "session/sources.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "lang/dune.h"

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

/* Whether the dune project around a source file builds it into some other code than `module`. */
static bool belongs_to_other_code(const char *path, const char *module)
{
    char root[PATH_MAX];
    snprintf(root, sizeof root, "%s", path);
    for (char *slash = strrchr(root, '/'); slash && slash != root; slash = strrchr(root, '/')) {
        *slash = '\0';
        if (dune_is_root(root))
            return dune_claim(root, path + strlen(root) + 1, module) == DUNE_OTHER_CODE;
    }
    return false;
}

/* `origin` is NULL for a file that is not OCaml. */
static char *find_in(const text_list *folders, const char *name, const struct origin *origin)
{
    for (size_t i = 0; i < folders->count; i++) {
        char *path = resolve(folders->items[i], name);
        if (!path)
            continue;
        if (!origin || !origin->module || !belongs_to_other_code(path, origin->module))
            return path;
        free(path);
    }
    return NULL;
}

static char *find_form(const struct session *session, const char *name, const struct origin *origin)
{
    const struct project *project = &session->project;
    char *path = find_in(&project->source_dirs, name, origin);
    /* The profile may have led to a root, so only the program's own sources are taken from one. */
    if (!path && origin && (origin->is_own || origin->is_vendored))
        path = find_in(&project->roots, name, origin);
    if (path || session->options.source_dirs.count)
        return path;

    char here[PATH_MAX];
    if (!realpath(".", here))
        return NULL;
    const char *folder = here;
    return find_in(&(text_list){.items = &folder, .count = 1}, name, origin);
}

char *sources_find(const struct session *session, const char *file, struct error *err)
{
    if (!sources_check_name(session, file, err))
        return NULL;
    const struct origins *origins = &session->project.origins;
    const struct origin *origin = origins_find(origins, file);
    for (const char *rest = file; rest; rest = without_first_directory(rest)) {
        char *path = find_form(session, rest, origin);
        if (!path)
            continue;
        /* A shorter name that is one of the user's files is not the library's. */
        const struct origin *other = origins_find(origins, rest);
        bool is_library = origin && !origin->is_own;
        if (!is_library || !other || !other->is_own)
            return path;
        free(path);
    }
    if (origin && origin->module && !origin->is_own)
        error_request(err, "%s is a file of the library %s; give its sources with --source-dir",
                      file, origin->module);
    else
        error_request(
            err, "%s is not in the source directories; give its directory with --source-dir", file);
    return NULL;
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

/* The viewers look for LFs. In a file where most lines have one, a CR alone is a stray byte. */
static void mend_line_ends(struct buffer *text)
{
    size_t returns = 0;
    size_t feeds = 0;
    for (size_t i = 0; i < text->size; i++) {
        returns += text->data[i] == '\r' && text->data[i + 1] != '\n';
        feeds += text->data[i] == '\n';
    }
    if (returns <= feeds)
        return;
    for (size_t i = 0; i < text->size; i++)
        if (text->data[i] == '\r' && text->data[i + 1] != '\n')
            text->data[i] = '\n';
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
    mend_line_ends(out);
    return ok;
}
