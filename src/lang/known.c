#include "lang/known.h"

#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/text.h"

/* Lists of words, each between spaces. One that ends in * stands for all that start so. */

/* These are compiled in their own folder, so their files have none in their names. */
static const char plain_modules[] =
    " Stdlib Std_exit Pervasives Camlinternal* Unix UnixLabels Thread Mutex Condition Str Bigarray"
    " Dynlink Spacetime Z Q Big_int Num Nat Gzip Zip ";

/* Lwt's and Base's modules are spelt out, since people have an Lwt_helpers of their own. */
static const char library_modules[] =
    " Alcotest Angstrom Angstrom_* Asn Astring Async Async_kernel Async_rpc_kernel Async_ssl"
    " Async_unix Atdgen_runtime Awa Backoff Base Base64 Base_bigstring Base_quickcheck BatArray"
    " BatBuffer BatDynArray BatEnum BatHashtbl BatIO BatInnerIO BatList BatMap BatSet BatString"
    " Batteries Bheap Bi_inbuf Bi_io Bi_outbuf Bigarray_compat Bigstringaf Bin_prot Bisect"
    " Bitstring Bos CC* Ca_certs Cairo CalendarLib Camomile* Capnp* Caqti* Checkseum Cmdliner"
    " Cohttp* Conduit* Containers Core Core_kernel Core_thread Core_unix Cryptokit Csexp Cstruct*"
    " Csv Ctypes* Curl Decompress Digestif* Dns Dns_client* Domain_local_await Domain_name"
    " Domainslib Dream Dream_httpaf Dream_pure Duration Easy_format Eio Eio_* Eliom* Eqaf ExtArray"
    " ExtHashtbl ExtLib ExtList ExtString Ezjsonm Ezxmlm Faraday* Fieldslib Fmt Fmt_cli Fmt_tty"
    " Fpath Gen Gluten* Gmap Graph Grpc* H1 H2 H2_* Hex Hmap Hpack Http Httpaf* Httpun*"
    " Incremental Iomux Ipaddr* Irmin* Iter Js_of_ocaml* Jsonaf Jsonm Jsont* Kcas* Ke Logs"
    " Logs_cli Logs_fmt Logs_lwt Logs_threaded Luv Lwd Lwt Lwt_bytes Lwt_condition Lwt_domain"
    " Lwt_eio Lwt_engine Lwt_fmt Lwt_gc Lwt_io Lwt_list Lwt_log Lwt_log_core Lwt_main Lwt_mutex"
    " Lwt_mvar Lwt_pool Lwt_pqueue Lwt_preemptive Lwt_process Lwt_react Lwt_result Lwt_seq"
    " Lwt_sequence Lwt_ssl Lwt_stream Lwt_switch Lwt_sys Lwt_throttle Lwt_timeout Lwt_unix Macaddr"
    " Magic_mime Markup Memtrace MenhirLib Miou* Mirage* Moonpool* Msgpck Mtime* Multipart_form*"
    " Mysql Netchannels Netstring* Notty* OUnit* Ocplib_endian Ocsigen* Omd Opentelemetry* Opium"
    " Optint Otoml PGOCaml* PPrint* Parsexp Pbrt Pcre Pcre2 Pgx* Piaf Picos* Postgresql Ppx*"
    " Prometheus* Psq Ptime* Ptmap QCheck* Re Re2 React Redis Redis_lwt Repr Rresult Saturn*"
    " Sedlexing Sexplib Sexplib0 Sha1 Sha256 Sha512 Soup Sqlite3 Ssl Stdcompat* Stdint Stdio"
    " Stringext Tcpip* Thread_table Tiny_httpd* Tls Tls_* Toml Tyxml* Uri Uri_* Uring Uucp Uuidm"
    " Uunf Uuseg Uutf Websocket* X509 Xmlm Yaml Yojson Zed* Zlib ";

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
    " spacetime* st_stubs.c startup* str.c sys.c unix.c unixsupport.c weak.c amd64.S"
    " arm64.S codefrag.c domain.c dynlink* fiber.c frame_descriptors.c globroots.c interp.c"
    " lf_skiplist.c platform.c shared_heap.c skiplist.c st_posix.h st_pthreads.h sync* ";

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

bool known_file(const char *file)
{
    if (is_compilers_file(file, library_files) || is_compilers_file(file, runtime_files))
        return true;
    if (strstr(file, "/.opam/") || strstr(file, "_opam/"))
        return true;
    if (text_starts_with(file, "src/core/lwt") || text_starts_with(file, "src/unix/lwt_"))
        return true;
    return text_starts_with(file, "lib_eio");
}

/* Whether the file is the module's own and has no folder, as in a program that is built by hand. */
static bool is_bare_file_of(const char *file, const char *module, size_t size)
{
    return file && strncasecmp(file, module, size) == 0 && strcmp(file + size, ".ml") == 0;
}

bool known_function(const char *function, const char *file)
{
    size_t size = strcspn(function, ".");
    if (text_starts_with(function, "caml_") || is_listed(plain_modules, function, size))
        return true;
    return is_listed(library_modules, function, size) && !is_bare_file_of(file, function, size);
}

bool known_native_code(const char *function, const char *file)
{
    static const char *const folders[] = {"/usr/include/", "/usr/lib/",     "/rustc/", "/.cargo/",
                                          "/.rustup/",     "/include/c++/", "/.opam/", "_opam/"};
    static const char *const prefixes[] = {
        "std::",    "__gnu_cxx::", "operator new", "alloc::", "core::", "hashbrown::", "<std::",
        "<alloc::", "<core::",     "<hashbrown::", "__rust",  "__rdl_", "lwt_unix_",
    };
    for (size_t i = 0; file && i < COUNT_OF(folders); i++)
        if (strstr(file, folders[i]))
            return true;
    for (size_t i = 0; function && i < COUNT_OF(prefixes); i++)
        if (text_starts_with(function, prefixes[i]))
            return true;
    return function && strcmp(function, "_start") == 0;
}
