#include "lang/library.h"

#include "lang/known.h"

enum verdict {
    NOT_JUDGED,
    OF_LIBRARY,
    OF_USER,
};

/* Many places share a name, and each name is tested once. */
struct judge {
    const struct profile *profile;
    const struct user_code *user_code;
    /* For each name. */
    uint8_t *verdicts;
    bool *is_own_file;
};

static bool is_known_file(struct judge *judge, name_id file)
{
    if (judge->verdicts[file] == NOT_JUDGED)
        judge->verdicts[file] =
            known_file(profile_name(judge->profile, file)) ? OF_LIBRARY : OF_USER;
    return judge->verdicts[file] == OF_LIBRARY;
}

static bool is_known_function(struct judge *judge, name_id function, const char *file)
{
    if (judge->verdicts[function] == NOT_JUDGED)
        judge->verdicts[function] =
            known_function(profile_name(judge->profile, function), file) ? OF_LIBRARY : OF_USER;
    return judge->verdicts[function] == OF_LIBRARY;
}

static bool is_library(struct judge *judge, const struct frame *frame, size_t place)
{
    const struct position *position = frame_position(judge->profile, frame, place);
    name_id function = profile_function_at(judge->profile, frame, place);
    name_id file = position ? position->file : 0;

    /* A root is the answer even if it is a library's, and the steps below it are no code. */
    if (frame->flags & FRAME_HOLDER)
        return !(frame->flags & FRAME_ROOT);
    if (frame->flags & FRAME_SYSTEM)
        return true;
    if ((frame->flags & FRAME_FOREIGN) && (frame->flags & FRAME_RECORDED))
        return known_native_code(profile_name(judge->profile, function),
                                 profile_name(judge->profile, file));
    /* The user's C stubs are often named caml_something too, so C goes by its file. */
    if (frame->flags & FRAME_FOREIGN)
        return !file || is_known_file(judge, file);
    if (!file)
        return !function || is_known_function(judge, function, NULL);

    const char *file_name = profile_name(judge->profile, file);
    if (judge->is_own_file[file])
        return false;
    if (judge->user_code->lists_all_files)
        return true;
    if (function && is_known_function(judge, function, file_name))
        return true;
    /* A name from the compiler's debug information is whole, and settles it. One made from a symbol
     * lacks "Stdlib." before OCaml 4.07, so the file is asked too. */
    if (position->function)
        return false;
    return is_known_file(judge, file);
}

bool library_mark(const struct profile *profile, const struct user_code *user_code, uint8_t *flags,
                  struct error *err)
{
    if (!profile->traits.runs_ocaml && !profile->traits.watches_process)
        return true;
    size_t name_count = profile->names.texts.count + 1;
    struct judge judge = {
        .profile = profile,
        .user_code = user_code,
        .verdicts = array_new(name_count, sizeof *judge.verdicts),
        .is_own_file = array_new(name_count, sizeof *judge.is_own_file),
    };
    if (!judge.verdicts || !judge.is_own_file) {
        free(judge.verdicts);
        free(judge.is_own_file);
        return error_memory(err);
    }
    for (size_t i = 0; i < user_code->own_files.texts.count; i++)
        judge.is_own_file[names_find(&profile->names, user_code->own_files.texts.items[i])] = true;
    for (size_t i = 0; i < profile->frames.count; i++)
        for (size_t place = 0; place < frame_places(&profile->frames.items[i]); place++)
            *flags++ |= is_library(&judge, &profile->frames.items[i], place);
    free(judge.verdicts);
    free(judge.is_own_file);
    return true;
}
