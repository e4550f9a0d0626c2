#include "lang/library.h"

#include <string.h>

#include "base/text.h"

/* Lists of words, each between spaces. One that ends in * stands for all that start so. */
static const char modules[] =
    " Stdlib Std_exit Pervasives Camlinternal* Unix UnixLabels Thread Str Bigarray Dynlink"
    " Spacetime Memtrace Base Base_* Core Core_kernel Core_unix Sexplib0 Sexplib Stdio"
    " Lwt Lwt_* Async Async_* Eio Eio_* ";

static const char library_files[] =
    " arg.ml array.ml arrayLabels.ml atomic.ml bigarray.ml bool.ml buffer.ml bytes.ml"
    " bytesLabels.ml callback.ml camlinternal* char.ml complex.ml condition.ml digest.ml domain.ml"
    " dynarray.ml effect.ml either.ml ephemeron.ml filename.ml float.ml format.ml fun.ml gc.ml"
    " genlex.ml hashtbl.ml in_channel.ml int.ml int32.ml int64.ml lazy.ml lexing.ml list.ml"
    " listLabels.ml map.ml marshal.ml moreLabels.ml mutex.ml nativeint.ml obj.ml oo.ml option.ml"
    " out_channel.ml parsing.ml pervasives.ml printexc.ml printf.ml queue.ml random.ml result.ml"
    " scanf.ml semaphore.ml seq.ml set.ml sort.ml spacetime.ml stack.ml stdLabels.ml std_exit.ml"
    " stdlib.ml str.ml stream.ml string.ml stringLabels.ml sys.ml* thread.ml uchar.ml unit.ml"
    " unix.ml unixLabels.ml weak.ml ";

static const char runtime_files[] =
    " alloc.c array.c backtrace* bigarray.c callback.c compact.c compare.c custom.c extern.c fail*"
    " finalise.c floats.c freelist.c gc_ctrl.c hash.c intern.c ints.c io.c lexing.c main.c"
    " major_gc.c md5.c memory.c memprof.c minor_gc.c misc.c obj.c parsing.c roots* signals*"
    " spacetime* st_stubs.c startup* str.c sys.c unix.c unixsupport.c weak.c amd64.S ";

/* The directory that holds a file of the compiler's own. */
static const char compiler_directories[] = " stdlib ocaml runtime asmrun byterun unix systhreads ";

static bool is_listed(const char *list, const char *word, size_t size)
{
    const char *entry = list + 1;
    while (*entry) {
        size_t length = strcspn(entry, " ");
        bool is_prefix = entry[length - 1] == '*';
        if (is_prefix && size >= length - 1 && memcmp(entry, word, length - 1) == 0)
            return true;
        if (size == length && memcmp(entry, word, length) == 0)
            return true;
        entry += length + 1;
    }
    return false;
}

/* The compiler's own files are compiled in their directory, and so mostly have none in their name.
 * A user's "lib/list.ml" is not among them. */
static bool is_compilers_file(const char *file, const char *list)
{
    const char *base = text_base_name(file);
    if (!is_listed(list, base, strlen(base)))
        return false;
    if (base == file)
        return true;
    const char *slash = base - 1;
    const char *directory = slash;
    while (directory > file && directory[-1] != '/')
        directory--;
    return is_listed(compiler_directories, directory, slash - directory);
}

static bool is_library_file(const char *file)
{
    if (is_compilers_file(file, library_files) || is_compilers_file(file, runtime_files))
        return true;
    if (strstr(file, "/.opam/") || strstr(file, "_opam/"))
        return true;
    const char *base = text_base_name(file);
    return strcmp(base, "lwt.ml") == 0 || text_starts_with(base, "lwt_") ||
           text_starts_with(base, "eio_");
}

static bool is_library_function(const char *function)
{
    if (text_starts_with(function, "caml_"))
        return true;
    return is_listed(modules, function, strcspn(function, "."));
}

enum verdict {
    NOT_JUDGED,
    OF_LIBRARY,
    OF_USER,
};

struct judge {
    const struct profile *profile;
    uint8_t *verdicts; /* for each name */
};

/* Many places share a name, and each name is tested once. */
static bool judge_name(struct judge *judge, name_id name, bool (*test)(const char *))
{
    if (!name)
        return false;
    if (judge->verdicts[name] == NOT_JUDGED)
        judge->verdicts[name] = test(profile_name(judge->profile, name)) ? OF_LIBRARY : OF_USER;
    return judge->verdicts[name] == OF_LIBRARY;
}

static bool is_library(struct judge *judge, const struct frame *frame, size_t place)
{
    const struct position *position = frame_position(judge->profile, frame, place);
    name_id function = profile_function_at(judge->profile, frame, place);
    name_id file = position ? position->file : 0;

    /* The user's C stubs are often named caml_something too, so C goes by its file. */
    if (frame->flags & FRAME_FOREIGN)
        return !file || judge_name(judge, file, is_library_file);
    if (!file && !function)
        return true;
    if (judge_name(judge, function, is_library_function))
        return true;
    /* A name from the compiler's debug information is whole, and settles it. One made from a symbol
     * lacks "Stdlib." before OCaml 4.07, so the file is asked too. */
    if (position && position->function)
        return false;
    return judge_name(judge, file, is_library_file);
}

bool library_mark(const struct profile *profile, uint8_t *flags, struct error *err)
{
    if (!profile->traits.runs_ocaml)
        return true;
    struct judge judge = {profile, array_new(profile->names.texts.count + 1, 1)};
    if (!judge.verdicts)
        return error_memory(err);
    for (size_t i = 0; i < profile->frames.count; i++)
        for (size_t place = 0; place < frame_places(&profile->frames.items[i]); place++)
            *flags++ |= is_library(&judge, &profile->frames.items[i], place);
    free(judge.verdicts);
    return true;
}
