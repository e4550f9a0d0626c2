#include "record/catalog.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "base/text.h"
#include "lang/known.h"
#include "lang/lang.h"
#include "lang/ocaml.h"
#include "symbols/executable.h"

#define DUNE_BUILD_FOLDER "/_build/"
#define DUNE_MAPPED_ROOT "/workspace_root/"

/* ---- Names ---- */

static name_id add_text(struct catalog *catalog, const char *text, size_t size, struct error *err)
{
    return names_add(&catalog->store->names, text, size < NAME_LIMIT ? size : NAME_LIMIT, err);
}

static name_id add_readable(struct catalog *catalog, const char *raw,
                            void make_readable(struct buffer *, const char *), struct error *err)
{
    buffer_clear(&catalog->text);
    make_readable(&catalog->text, raw);
    if (catalog->text.failed)
        return error_memory(err);
    return add_text(catalog, buffer_text(&catalog->text), catalog->text.size, err);
}

/* A C compiler gives whole paths. OCaml's files are named from the project's root, and so are these
 * where that can be told. */
static const char *shorten_path(const struct catalog *catalog, const char *path)
{
    const char *build = strstr(path, DUNE_BUILD_FOLDER);
    const char *after_context = build ? strchr(build + strlen(DUNE_BUILD_FOLDER), '/') : NULL;
    size_t directory_size = strlen(catalog->directory);
    if (after_context && !known_native_code(NULL, path))
        path = after_context + 1;
    else if (text_starts_with(path, DUNE_MAPPED_ROOT))
        path += strlen(DUNE_MAPPED_ROOT);
    else if (text_starts_with(path, catalog->directory) && path[directory_size] == '/')
        path += directory_size + 1;
    while (text_starts_with(path, "./"))
        path += 2;
    return path;
}

static uint32_t add_frame(struct catalog *catalog, struct frame frame, struct error *err)
{
    return profile_add_frame(catalog->store, frame, catalog->positions.items,
                             catalog->positions.count, err);
}

/* ---- A frame that OCaml's runtime has named ---- */

static int32_t take_place(struct message *message, int32_t unknown)
{
    uint64_t number = message_take(message);
    return number < INT32_MAX ? (int32_t)number : unknown;
}

static uint32_t add_ocaml_frame(struct catalog *catalog, size_t count, struct message *message,
                                struct error *err)
{
    struct frame frame = {0};
    for (size_t i = 0; i < count; i++) {
        struct message_text function = message_take_text(message);
        struct message_text file = message_take_text(message);
        struct position position = {.file = add_text(catalog, file.bytes, file.size, err)};
        position.line = take_place(message, 0);
        position.first_column = take_place(message, NO_COLUMN);
        position.end_column = take_place(message, NO_COLUMN);
        frame.symbol = add_text(catalog, function.bytes, function.size, err);
        if (!frame.symbol || !position.file)
            return NO_FRAME;
        const char *raw = profile_name(catalog->store, frame.symbol);
        position.function = add_readable(catalog, raw, ocaml_name_from_path, err);
        if (!position.function)
            return NO_FRAME;
        frame.name = position.function;
        if (!array_push(&catalog->positions, position)) {
            (void)error_memory(err);
            return NO_FRAME;
        }
    }
    return add_frame(catalog, frame, err);
}

/* ---- A frame at an offset in a file ---- */

static bool push_line(struct catalog *catalog, struct source_line line, struct error *err)
{
    const char *path = shorten_path(catalog, line.file);
    struct position position = {
        .file = add_text(catalog, path, strlen(path), err),
        .line = line.line < INT32_MAX ? (int32_t)line.line : 0,
        .first_column = NO_COLUMN,
        .end_column = NO_COLUMN,
    };
    if (!position.file)
        return false;
    if (line.function) {
        position.function = add_readable(catalog, line.function, lang_readable_name, err);
        if (!position.function)
            return false;
    }
    return array_push(&catalog->positions, position) || error_memory(err);
}

/* Sets `*is_runtime` if the compiled function's file is one of OCaml's own. */
static bool find_lines(struct catalog *catalog, struct executable *executable, uint64_t address,
                       bool *is_runtime, struct error *err)
{
    struct source_line line;
    bool is_found = executable_find_line(executable, address, &line);
    while (is_found && line.file && catalog->positions.count < INLINED_LIMIT) {
        *is_runtime = known_file(line.file) || strstr(line.file, "/otherlibs/");
        if (!push_line(catalog, line, err))
            return false;
        is_found = executable_find_outer_line(executable, &line);
    }
    return true;
}

static bool is_c_library(const char *path)
{
    const char *name = text_base_name(path);
    return text_starts_with(name, "libc.so") || text_starts_with(name, "ld-linux");
}

static bool is_system_library(const char *path)
{
    if (text_starts_with(path, "/lib") || text_starts_with(path, "/usr/lib"))
        return true;
    return is_c_library(path) || text_starts_with(text_base_name(path), "libstdc++");
}

static bool name_by_symbol(struct catalog *catalog, const char *symbol, struct frame *frame,
                           struct error *err)
{
    frame->symbol = add_text(catalog, symbol, strlen(symbol), err);
    frame->name = add_readable(catalog, symbol, lang_readable_name, err);
    /* The outermost takes the frame's name, so that a function has one with or without lines. */
    if (catalog->positions.count > 0)
        catalog->positions.items[catalog->positions.count - 1].function = 0;
    if (ocaml_is_compiled_symbol(symbol))
        frame->flags &= ~FRAME_FOREIGN;
    if (!catalog->runs_ocaml && ocaml_is_heap_allocator(symbol))
        catalog->has_hidden_runtime = true;
    return frame->symbol && frame->name;
}

static bool name_by_offset(struct catalog *catalog, const char *path, uint64_t offset,
                           struct frame *frame, struct error *err)
{
    char name[NAME_MAX + 32];
    snprintf(name, sizeof name, "%.*s+0x%" PRIx64, NAME_MAX, text_base_name(path), offset);
    frame->name = add_text(catalog, name, strlen(name), err);
    return frame->name != 0;
}

static uint32_t add_frame_in_file(struct catalog *catalog, const struct code_file *file,
                                  bool is_executable, uint64_t offset, struct error *err)
{
    uint64_t call = offset - 1; /* the offset is that of a return address */
    const struct image *image = &file->image;
    /* The C library's debug information, where it is installed, takes longer to unpack than many
     * programs take to run. */
    bool is_runtime = true;
    if (image->executable && !is_c_library(file->path) &&
        !find_lines(catalog, image->executable, call, &is_runtime, err))
        return NO_FRAME;

    struct frame frame = {.flags = FRAME_FOREIGN};
    const struct symbol *symbol = image_symbol_at(image, call);
    bool ok = symbol ? name_by_symbol(catalog, names_text(&image->names, symbol->name), &frame, err)
                     : name_by_offset(catalog, file->path, offset, &frame, err);
    if (!ok)
        return NO_FRAME;

    /* C code without lines in an OCaml executable is taken for the runtime's. If it is a stub
     * instead, the OCaml line that calls it is the better answer anyway. */
    bool is_foreign = frame.flags & FRAME_FOREIGN;
    if (is_executable ? catalog->runs_ocaml && is_foreign && is_runtime
                      : is_system_library(file->path))
        frame.flags |= FRAME_SYSTEM;
    return add_frame(catalog, frame, err);
}

static uint32_t add_native_frame(struct catalog *catalog, pid_t pid, struct message *message,
                                 struct error *err)
{
    uint64_t offset = message_take(message);
    struct message_text given_path = message_take_text(message);
    struct message_text build_id = message_take_text(message);
    if (offset == 0)
        return FRAME_OF_UNKNOWN_CODE;

    /* An executable that has been rebuilt can still be reached through its process. */
    bool is_executable = given_path.size == 0;
    char path[PATH_MAX];
    if (is_executable)
        snprintf(path, sizeof path, "/proc/%d/exe", (int)pid);
    else
        snprintf(path, sizeof path, "%.*s", (int)given_path.size, given_path.bytes);
    const struct code_file *file =
        is_executable ? code_files_get(catalog->files, catalog->executable, path, build_id)
                      : code_files_get(catalog->files, path, NULL, build_id);
    if (!file) {
        (void)error_memory(err);
        return NO_FRAME;
    }
    if (file->trouble &&
        !profile_warn(catalog->store, err, "some native code has no names: %s", file->trouble))
        return NO_FRAME;
    return add_frame_in_file(catalog, file, is_executable, offset, err);
}

/* ---- Either ---- */

uint32_t catalog_add_frame(struct catalog *catalog, pid_t pid, struct message *message,
                           struct error *err)
{
    uint64_t hash = hash_bytes(message->at, message_words_left(message) * sizeof *message->at);
    uint32_t frame = map_get(&catalog->by_message, hash);
    if (frame != MAP_NONE)
        return frame;

    catalog->positions.count = 0;
    uint64_t count = message_take(message);
    if (count > INLINED_LIMIT) {
        message->is_unsound = true;
        return FRAME_OF_UNKNOWN_CODE;
    }
    frame = count ? add_ocaml_frame(catalog, count, message, err)
                  : add_native_frame(catalog, pid, message, err);
    if (frame != NO_FRAME && !map_put(&catalog->by_message, hash, frame)) {
        (void)error_memory(err);
        return NO_FRAME;
    }
    return frame;
}

static bool add_stand_in(struct catalog *catalog, const char *name, struct error *err)
{
    struct frame frame = {.name = add_text(catalog, name, strlen(name), err)};
    frame.flags = FRAME_FOREIGN | FRAME_SYSTEM;
    return frame.name && add_frame(catalog, frame, err) != NO_FRAME;
}

static bool fill_catalog(struct catalog *catalog, const char *executable, struct error *err)
{
    catalog->store = profile_new(err);
    if (!catalog->store)
        return false;
    catalog->executable = profile_text(catalog->store, executable, strlen(executable), err);
    if (!catalog->executable)
        return false;
    if (!add_stand_in(catalog, "(code in no file)", err))
        return false;
    return add_stand_in(catalog, "(further callers)", err);
}

struct catalog *catalog_new(struct code_files *files, const char *executable, const char *directory,
                            struct error *err)
{
    struct catalog *catalog = malloc(sizeof *catalog);
    if (!catalog) {
        (void)error_memory(err);
        return NULL;
    }
    *catalog = (struct catalog){.holders = 1, .files = files, .directory = directory};
    if (!fill_catalog(catalog, executable, err)) {
        catalog_release(catalog);
        return NULL;
    }
    return catalog;
}

struct catalog *catalog_hold(struct catalog *catalog)
{
    catalog->holders++;
    return catalog;
}

void catalog_release(struct catalog *catalog)
{
    if (!catalog || --catalog->holders > 0)
        return;
    profile_free(catalog->store);
    map_free(&catalog->by_message);
    array_free(&catalog->positions);
    buffer_free(&catalog->text);
    free(catalog);
}
