#include "session/session.h"

#include <assert.h>
#include <string.h>

#include "base/output.h"
#include "base/system.h"
#include "base/text.h"
#include "cache/cache.h"
#include "heap/memory/core.h"
#include "heap/moment.h"
#include "read/formats.h"
#include "read/open.h"
#include "session/store.h"
#include "symbols/symbols.h"

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool stat_regular(const char *path, struct stat *status)
{
    return !is_standard_input(path) && stat(path, status) == 0 && S_ISREG(status->st_mode);
}

static bool copy_input(struct input *input, FILE *out, struct error *err)
{
    for (;;) {
        size_t size;
        const uint8_t *bytes = input_peek(input, 1, &size);
        if (size == 0)
            break;
        if (fwrite(bytes, 1, size, out) != size)
            return error_errno(err, "cannot write a temporary file");
        input_skip(input, size);
    }
    if (fflush(out) != 0)
        return error_errno(err, "cannot write a temporary file");
    return input_state(input, err) == INPUT_SOUND;
}

/* A cache that is compressed or comes through a pipe is opened from a copy. */
static struct profile *open_cache(const char *path, struct input *input, struct error *err)
{
    if (input_is_seekable(input) && !is_standard_input(path))
        return cache_open(path, err);
    FILE *copy = output_open_scratch(err);
    if (!copy)
        return NULL;
    struct profile *profile = NULL;
    if (copy_input(input, copy, err))
        profile = cache_open_descriptor(fileno(copy), session_path_name(path), err);
    fclose(copy);
    return profile;
}

static bool check_processed(struct input *input, const struct read_options *options,
                            struct error *err)
{
    const struct reader *reader = formats_choose(input, options, err);
    if (!reader)
        return false;
    if (!reader->is_processed)
        return error_set(err, "-p wants a .p file, but this is a raw %s profile: leave out -p",
                         reader->name);
    return true;
}

static void close_bookmark(struct bookmark **bookmark)
{
    if (*bookmark)
        (*bookmark)->close(*bookmark);
    *bookmark = NULL;
}

/* Goes on from the bookmark that the options have, if they have one. */
static struct profile *read_input(struct input *input, const struct read_options *options,
                                  struct error *err)
{
    if (options->bookmark && *options->bookmark)
        return read_profile_further(input, *options->bookmark, err);
    return read_profile(input, options, err);
}

/* Reads a file, and keeps the result if the file stood still meanwhile. One that grew is a trace
 * in the making, and was read as far as it went. */
static struct profile *read_file(const char *path, const struct stat *before, struct input *input,
                                 const struct session_options *options, struct error *err)
{
    struct profile *profile = read_input(input, &options->read, err);
    struct stat after;
    if (!profile || !stat_regular(path, &after) || after.st_ino != before->st_ino ||
        after.st_size > before->st_size)
        return profile;
    if (!system_same_write_time(&after, before)) {
        error_set(err, "the file changed while it was being read");
        profile_free(profile);
        return NULL;
    }
    if (!options->no_cache)
        store_keep(before, &options->read, profile);
    return profile;
}

static struct profile *open_profile(const struct source *source,
                                    const struct session_options *options,
                                    struct progress *progress, struct error *err)
{
    struct moment_options moment = {source->executables.items, source->executables.count,
                                    options->source_dirs.items, options->source_dirs.count};
    if (source->pid)
        return moment_read_process(source->pid, &moment, err);
    const char *path = source->path;
    struct stat file;
    bool is_file = stat_regular(path, &file);
    struct input *input = input_open(path, progress, err);
    if (!input)
        return NULL;
    size_t available;
    const uint8_t *head = input_peek(input, CORE_HEAD_SIZE, &available);
    struct profile *profile = NULL;
    if (cache_probe(head, available)) {
        profile = open_cache(path, input, err);
    } else if (core_probe(head, available) && !options->read.format) {
        if (options->processed)
            (void)error_set(err, "-p wants a .p file, but this is a core file: leave out -p");
        else
            profile = moment_read_core(input, &moment, err);
    } else if (!options->processed || check_processed(input, &options->read, err)) {
        if (is_file && !options->no_cache)
            profile = store_find(&file, &options->read);
        if (!profile)
            profile = is_file ? read_file(path, &file, input, options, err)
                              : read_profile(input, &options->read, err);
    }
    input_close(input);
    return profile;
}

/* `bookmark` is as in struct read_options. */
static bool open_source(const struct source *source, struct session_options options,
                        struct bookmark **bookmark, struct profile **profile, struct error *err)
{
    options.read.open_scratch = cache_create_scratch;
    options.read.bookmark = bookmark;
    struct progress bar, *progress = options.show_progress ? &bar : NULL;
    progress_start(progress, "Reading");
    *profile = open_profile(source, &options, progress, err);
    progress_end(progress);
    if (!*profile)
        return error_prefix(err, "%s", session_path_name(source->path));
    /* A profile with holders has its names already. A core's -e has served for reading it. */
    if (!source->executables.count || (*profile)->traits.has_holders)
        return true;
    return symbols_apply(*profile, source->executables.items, source->executables.count, err);
}

/* The base is a copy of `base`, or else what the options name. */
static bool open_sides(struct session *session, struct profile *base, struct error *err)
{
    const struct session_options *options = &session->options;
    struct bookmark **bookmark = NULL;
    if (options->follows) {
        session->stamp = stamp_take(options->main.path);
        bookmark = &session->bookmark;
    }
    if (!open_source(&options->main, *options, bookmark, &session->profile, err))
        return false;
    if (base) {
        session->base = cache_copy(base, err); /* project_find() renames files in it */
        if (!session->base)
            return false;
    } else if (options->base.path &&
               !open_source(&options->base, *options, NULL, &session->base, err)) {
        return false;
    }
    if (!project_find(&session->project, options, session->profile, session->base, err))
        return false;
    session->engine = engine_new(session->profile, session->base, err);
    if (!session->engine)
        return false;
    engine_set_user_code(session->engine, &session->project.user_code);
    return true;
}

const char *session_path_name(const char *path)
{
    return is_standard_input(path) ? "standard input" : path;
}

/* Takes over the bookmark, which may be NULL. */
static struct session *open_session(const struct session_options *options, struct profile *base,
                                    struct bookmark *bookmark, struct error *err)
{
    struct session *session = calloc(1, sizeof *session);
    if (!session) {
        close_bookmark(&bookmark);
        error_memory(err);
        return NULL;
    }
    session->options = *options;
    session->bookmark = bookmark;
    session->name = text_base_name(session_path_name(options->main.path));
    if (options->base.path)
        session->base_name = text_base_name(session_path_name(options->base.path));
    else if (base)
        session->base_name = "the run before";
    if (!open_sides(session, base, err)) {
        session_close(session);
        return NULL;
    }
    return session;
}

struct session *session_open(const struct session_options *options, struct error *err)
{
    return open_session(options, NULL, NULL, err);
}

void session_close(struct session *session)
{
    if (!session)
        return;
    engine_free(session->engine);
    project_free(&session->project);
    profile_free(session->profile);
    profile_free(session->base);
    close_bookmark(&session->bookmark);
    free(session);
}

/* ---- A file that changes ---- */

enum file_change session_file_change(const struct session *session)
{
    return stamp_compare(&session->stamp, session->options.main.path);
}

bool session_has_grown(const struct session *session)
{
    const struct stamp *stamp = &session->stamp;
    if (!stamp->is_file || stamp->is_cache)
        return false;
    struct stat now;
    return stat_regular(session->options.main.path, &now) && now.st_size > stamp->status.st_size;
}

static bool check_not_replaced(const struct session *session, struct error *err)
{
    enum file_change change = session_file_change(session);
    if (change == FILE_REPLACED || change == FILE_MISSING)
        return error_set(err, "%s: the file was replaced", session->options.main.path);
    return true;
}

struct session *session_follow(struct session *session, struct error *err)
{
    assert(session->options.follows && session->stamp.is_file);
    if (!check_not_replaced(session, err))
        return NULL;
    struct session_options options = session->options;
    options.show_progress = false;
    options.no_cache = true;
    struct bookmark *bookmark = session->bookmark;
    session->bookmark = NULL;
    struct session *next = open_session(&options, session->base, bookmark, err);
    if (!next)
        return NULL;
    next->options.no_cache = session->options.no_cache;
    /* The program may have been started again while its file was read. */
    if (!check_not_replaced(session, err)) {
        session_close(next);
        return NULL;
    }
    return next;
}

struct session *session_replace(struct session *session, bool compare, struct error *err)
{
    assert(session->stamp.is_file);
    struct session_options options = session->options;
    options.show_progress = false;
    if (!compare) {
        /* Standard input cannot be read twice. */
        bool keeps_base = options.base.path && is_standard_input(options.base.path);
        return open_session(&options, keeps_base ? session->base : NULL, NULL, err);
    }
    if (!session_is_intact(session)) {
        (void)error_request(err, "%s was overwritten, so the run before is lost", session->name);
        return NULL;
    }
    options.base = (struct source){0};
    return open_session(&options, session->profile, NULL, err);
}

bool session_is_intact(const struct session *session)
{
    const struct stamp *stamp = &session->stamp;
    if (!stamp->is_cache || !stamp_is_same_inode(stamp, session->options.main.path))
        return true;
    return session_file_change(session) == FILE_UNCHANGED;
}
