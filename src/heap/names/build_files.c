#include "heap/names/build_files.h"

#include <fts.h>

#include "base/ascii.h"
#include "base/text.h"

#define SUFFIX ".cmi"
#define BUILD_FOLDER "/_build/"

/* The folder of an executable may be /tmp, or a home. */
struct reach {
    short depth;
    size_t entries;
};

static const struct reach nearby = {3, 20000};
static const struct reach whole = {32, 1000000};

static uint64_t key_of(const char *name, size_t size)
{
    return hash_bytes(name + 1, size - 1) + ascii_to_lower(name[0]);
}

static bool add_file(struct build_files *files, const FTSENT *entry, struct error *err)
{
    if (entry->fts_namelen <= strlen(SUFFIX) || names_find(&files->paths, entry->fts_path))
        return true;
    uint64_t key = key_of(entry->fts_name, entry->fts_namelen - strlen(SUFFIX));
    struct build_file file = {names_add_text(&files->paths, entry->fts_path, err),
                              map_get(&files->last_of_name, key)};
    if (!file.path)
        return false;
    if (!map_put(&files->last_of_name, key, files->list.count) || !array_push(&files->list, file))
        return error_memory(err);
    return true;
}

static bool add_tree(struct build_files *files, const char *start, size_t size, const char *rest,
                     struct reach reach, struct error *err)
{
    struct buffer folder = {0};
    buffer_append(&folder, start, size);
    buffer_puts(&folder, rest);
    char *folders[] = {folder.data, NULL};
    int options = FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT;
    FTS *walk = folder.size > 0 && !folder.failed ? fts_open(folders, options, NULL) : NULL;
    bool ok = true;
    for (FTSENT *entry; ok && walk && reach.entries-- > 0 && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D && entry->fts_level >= reach.depth)
            fts_set(walk, entry, FTS_SKIP);
        if (text_ends_with(entry->fts_name, SUFFIX))
            ok = add_file(files, entry, err);
    }
    if (walk)
        fts_close(walk);
    buffer_free(&folder);
    return ok;
}

bool build_files_add_project(struct build_files *files, const char *executable, struct error *err)
{
    const char *build = strstr(executable, BUILD_FOLDER);
    if (!build)
        return add_tree(files, executable, text_base_name(executable) - executable, "", nearby,
                        err);
    const char *context = build + strlen(BUILD_FOLDER);
    return add_tree(files, executable, context + strcspn(context, "/") - executable, "", whole,
                    err);
}

bool build_files_add_libraries(struct build_files *files, const char *executable, struct error *err)
{
    static const struct {
        const char *variable, *rest;
    } places[] = {
        {"OCAMLLIB", ""},
        {"OPAM_SWITCH_PREFIX", "/lib"},
        {"CONDA_PREFIX", "/lib/ocaml"},
        {NULL, "/usr/lib/ocaml"},
        {NULL, "/usr/lib64/ocaml"},
        {NULL, "/usr/lib/x86_64-linux-gnu/ocaml"},
        {NULL, "/usr/local/lib/ocaml"},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *start = places[i].variable ? getenv(places[i].variable) : "";
        if (start && !add_tree(files, start, strlen(start), places[i].rest, whole, err))
            return false;
    }
    const char *name = text_base_name(executable);
    size_t folder_size = name - executable;
    if (folder_size < strlen("/bin/") || !text_starts_with(name - strlen("/bin/"), "/bin/"))
        return true;
    if (text_starts_with(executable, "/usr/bin/"))
        return true;
    return add_tree(files, executable, folder_size - strlen("bin/"), "lib/ocaml", whole, err);
}

bool build_files_add_folder(struct build_files *files, const char *folder, struct error *err)
{
    return add_tree(files, folder, strlen(folder), "", nearby, err) &&
           add_tree(files, folder, strlen(folder), BUILD_FOLDER "default", whole, err);
}

uint32_t build_files_find(const struct build_files *files, const char *unit)
{
    return map_get(&files->last_of_name, key_of(unit, strlen(unit)));
}

void build_files_free(struct build_files *files)
{
    names_free(&files->paths);
    array_free(&files->list);
    map_free(&files->last_of_name);
}
