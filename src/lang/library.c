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
    for (const char *entry = list + 1, *end; (end = strchr(entry, ' ')); entry = end + 1) {
        size_t length = end - entry - (end[-1] == '*');
        if ((end[-1] == '*' ? size >= length : size == length) && memcmp(entry, word, length) == 0)
            return true;
    }
    return false;
}

/* The compiler's own files are compiled in their directory, and so mostly have none in their name.
 * A user's "lib/list.ml" is not among them. */
static bool is_compilers_file(const char *file, const char *list)
{
    const char *base = text_base_name(file), *directory = base > file ? base - 1 : base;
    while (directory > file && directory[-1] != '/')
        directory--;
    return is_listed(list, base, strlen(base)) &&
           (base == file || is_listed(compiler_directories, directory, base - 1 - directory));
}

static bool is_library_file(const char *file)
{
    const char *base = text_base_name(file);
    return is_compilers_file(file, library_files) || strcmp(base, "lwt.ml") == 0 ||
           text_starts_with(base, "lwt_") || text_starts_with(base, "eio_") ||
           strstr(file, "/.opam/") || strstr(file, "_opam/");
}

struct judge {
    const struct profile *profile;
    uint8_t
        *verdicts; /* for each name: 0 until it is judged, then 1 plus whether it is a library's */
};

static bool is_library_function(const char *function)
{
    return text_starts_with(function, "caml_") ||
           is_listed(modules, function, strcspn(function, "."));
}

static bool is_runtime_or_library_file(const char *file)
{
    return is_library_file(file) || is_compilers_file(file, runtime_files);
}

static bool judge_name(struct judge *judge, name_id name, bool (*test)(const char *))
{
    if (name && !judge->verdicts[name])
        judge->verdicts[name] = 1 + test(profile_name(judge->profile, name));
    return judge->verdicts[name] == 2;
}

static bool is_library(struct judge *judge, const struct frame *frame, size_t place)
{
    const struct position *position = frame_position(judge->profile, frame, place);
    name_id function = profile_function_at(judge->profile, frame, place);
    name_id file = position ? position->file : 0;
    if (!file && (!function || frame->flags & FRAME_FOREIGN))
        return true;
    /* Stubs are often named caml_something, so C goes by its file. */
    if (!(frame->flags & FRAME_FOREIGN) && judge_name(judge, function, is_library_function))
        return true;
    /* A name from the compiler's debug information is whole, and settles it. One made from a symbol
     * lacks "Stdlib." before OCaml 4.07. */
    bool settled = position && position->function && !(frame->flags & FRAME_FOREIGN);
    return !settled && judge_name(judge, file, is_runtime_or_library_file);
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
