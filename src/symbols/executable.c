/* Symbols and source lines from ELF files, through libbfd. */
#include "config.h" /* bfd.h refuses to come first */

#include "symbols/executable.h"

#include <string.h>

bool executable_probe(const uint8_t *head, size_t size)
{
    return size >= EXECUTABLE_HEAD_SIZE && memcmp(head, "\177ELF", 4) == 0;
}

#ifdef HAVE_BFD

#include <bfd.h>
#include <stdarg.h>
#include <stdio.h>

#define DEBUG_DIRECTORY "/usr/lib/debug"

struct executable {
    bfd *file;
    /* For looking up lines. Given symbols, libbfd would scan them all for each address that has no
     * line; given NULL, it cannot read compressed sections. */
    asymbol *no_symbols[1];
};

/* A libbfd built for the host alone does not know other machines, so ask the header. */
static bool is_arm(const uint8_t *head)
{
    enum {
        BYTE_ORDER_AT = 5,
        BIG = 2,
        MACHINE_AT = 18,
        ARM = 40
    };
    bool big = head[BYTE_ORDER_AT] == BIG;
    return head[MACHINE_AT + big] == ARM && head[MACHINE_AT + !big] == 0;
}

/* libbfd would print its complaints, with the file's own bytes in them. */
static void ignore_complaint(const char *format, va_list arguments)
{
    (void)format;
    (void)arguments;
}

static bool bfd_failure(struct error *err)
{
    return error_set(err, "cannot read the executable: %s", bfd_errmsg(bfd_get_error()));
}

static bfd *open_file(const char *path, struct error *err)
{
    bfd *file = bfd_openr(path, NULL);
    if (file) {
        file->flags |= BFD_DECOMPRESS;
        /* Where several targets of a multi-architecture library claim a file, any of them does. */
        char **targets = NULL;
        bool ok =
            bfd_check_format_matches(file, bfd_object, &targets) ||
            (targets && bfd_find_target(targets[0], file) && bfd_check_format(file, bfd_object));
        free(targets);
        if (ok)
            return file;
    }
    bfd_failure(err);
    if (file)
        bfd_close(file);
    return NULL;
}

static bool has_symbols(bfd *file)
{
    return bfd_get_symtab_upper_bound(file) > (long)sizeof(void *);
}

/* Takes a stripped file's symbols from a separate debug file instead, if that has any. Takes over
 * the path, which is NULL if libbfd found no such file. */
static void use_debug_file(struct executable *executable, char *path)
{
    struct error ignored;
    bfd *debug = path ? open_file(path, &ignored) : NULL;
    free(path);
    if (!debug)
        return;
    if (!has_symbols(debug)) {
        bfd_close(debug);
        return;
    }
    bfd_close(executable->file);
    executable->file = debug;
}

/* The public interface gives an ELF symbol's size only in print, after a tab, as objdump shows it.
 * `scratch` is a stream that writes to `*text`. */
static bool read_size(bfd *file, asymbol *symbol, FILE *scratch, char *const *text, uint64_t *size)
{
    rewind(scratch);
    bfd_print_symbol(file, scratch, symbol, bfd_print_symbol_all);
    if (fputc('\0', scratch) == EOF || fflush(scratch) != 0)
        return false;
    const char *tab = strchr(*text, '\t');
    *size = tab ? strtoull(tab + 1, NULL, 16) : 0;
    return true;
}

static bool is_in_code(const asymbol *symbol)
{
    return (symbol->section->flags & SEC_CODE) && symbol->name[0] &&
           !(symbol->flags & (BSF_SECTION_SYM | BSF_FILE));
}

static enum symbol_kind kind_of(const asymbol *symbol)
{
    if ((symbol->flags & BSF_OBJECT) || symbol->value >= bfd_section_size(symbol->section))
        return SYMBOL_BOUNDARY;
    if (!(symbol->flags & BSF_FUNCTION))
        return SYMBOL_LABEL;
    if (symbol->flags & BSF_WEAK)
        return SYMBOL_WEAK_FUNCTION;
    return symbol->flags & BSF_GLOBAL ? SYMBOL_FUNCTION : SYMBOL_LOCAL_FUNCTION;
}

/* libbfd extends the sign of some 32-bit machines' addresses, and profiles do not. */
static uint64_t plain_address(bfd *file, bfd_vma address)
{
    return bfd_get_arch_size(file) == 32 ? (uint32_t)address : address;
}

/* Exports leave gaps, which a symbol without a size would seem to fill. */
static bool add_symbols(struct image *image, asymbol **symbols, long count, bool are_exports,
                        struct error *err)
{
    bfd *file = image->executable->file;
    char *text = NULL;
    size_t text_size;
    FILE *scratch = open_memstream(&text, &text_size);
    if (!scratch)
        return error_memory(err);
    bool ok = true;
    for (long i = 0; ok && i < count; i++) {
        asymbol *symbol = symbols[i];
        uint64_t size;
        if (!is_in_code(symbol))
            continue;
        if (!read_size(file, symbol, scratch, &text, &size))
            ok = error_memory(err);
        else if (size > 0 || !are_exports)
            ok = image_add_symbol(image, symbol->name, kind_of(symbol),
                                  plain_address(file, bfd_asymbol_value(symbol)), size, err);
    }
    fclose(scratch);
    free(text);
    return ok;
}

static bool read_symbols(struct image *image, bool are_exports, struct error *err)
{
    bfd *file = image->executable->file;
    long size =
        are_exports ? bfd_get_dynamic_symtab_upper_bound(file) : bfd_get_symtab_upper_bound(file);
    if (size < 0)
        return bfd_failure(err);
    asymbol **symbols = array_new((size_t)size, 1);
    if (!symbols)
        return error_memory(err);
    long count = are_exports ? bfd_canonicalize_dynamic_symtab(file, symbols)
                             : bfd_canonicalize_symtab(file, symbols);
    bool ok = count < 0 ? bfd_failure(err) : add_symbols(image, symbols, count, are_exports, err);
    free(symbols);
    return ok;
}

/* No label reaches past its section. */
static bool add_section_ends(struct image *image, struct error *err)
{
    bfd *file = image->executable->file;
    for (asection *section = file->sections; section; section = section->next) {
        uint64_t end = plain_address(file, bfd_section_vma(section)) + bfd_section_size(section);
        if ((section->flags & SEC_CODE) &&
            !image_add_symbol(image, "", SYMBOL_BOUNDARY, end, 0, err))
            return false;
    }
    return true;
}

bool executable_read(struct image *image, const char *path, const uint8_t *head, struct error *err)
{
    if (bfd_init() != BFD_INIT_MAGIC)
        return error_set(err, "this libbfd is not the one that profview was built with");
    bfd_set_error_handler(ignore_complaint);
    struct executable *executable = image->executable = calloc(1, sizeof *executable);
    if (!executable)
        return error_memory(err);
    if (!(executable->file = open_file(path, err)))
        return false;
    flagword flags = bfd_get_file_flags(executable->file);
    if (!(flags & (EXEC_P | DYNAMIC)))
        return error_set(err, "an object file, not a linked executable");
    if (!has_symbols(executable->file))
        use_debug_file(executable,
                       bfd_follow_build_id_debuglink(executable->file, DEBUG_DIRECTORY));
    if (!has_symbols(executable->file))
        use_debug_file(executable, bfd_follow_gnu_debuglink(executable->file, DEBUG_DIRECTORY));
    image->linkage = flags & DYNAMIC ? LINKED_MOVABLE : LINKED_FIXED;
    image->has_thumb = is_arm(head);
    return read_symbols(image, false, err) && add_section_ends(image, err);
}

bool executable_read_exports(struct image *image, struct error *err)
{
    if (!read_symbols(image, true, err))
        return false;
    image_finish(image);
    return true;
}

bool executable_has_build_id(const struct executable *executable, const void *id, size_t size)
{
    const struct bfd_build_id *own = executable->file->build_id;
    if (!own)
        return size == 0;
    return own->size == size && memcmp(own->data, id, size) == 0;
}

void executable_close(struct executable *executable)
{
    if (executable && executable->file)
        bfd_close(executable->file);
    free(executable);
}

bool executable_find_line(struct executable *executable, uint64_t address, struct source_line *line)
{
    bfd *file = executable->file;
    *line = (struct source_line){0};
    for (asection *section = file->sections; section; section = section->next) {
        uint64_t offset = address - plain_address(file, bfd_section_vma(section));
        if ((section->flags & SEC_CODE) && offset < bfd_section_size(section))
            return bfd_find_nearest_line(file, section, executable->no_symbols, offset, &line->file,
                                         &line->function, &line->line);
    }
    return false;
}

bool executable_find_outer_line(struct executable *executable, struct source_line *line)
{
    return bfd_find_inliner_info(executable->file, &line->file, &line->function, &line->line);
}

#else

bool executable_read(struct image *image, const char *path, const uint8_t *head, struct error *err)
{
    (void)image, (void)path, (void)head;
    return error_set(err, "this profview was built without libbfd, and cannot read executables: "
                          "give -e the output of \"nm -S\" instead");
}

bool executable_read_exports(struct image *image, struct error *err)
{
    (void)image, (void)err;
    return true;
}

bool executable_has_build_id(const struct executable *executable, const void *id, size_t size)
{
    (void)executable, (void)id, (void)size;
    return false;
}

void executable_close(struct executable *executable)
{
    (void)executable;
}

bool executable_find_line(struct executable *executable, uint64_t address, struct source_line *line)
{
    (void)executable, (void)address, (void)line;
    return false;
}

bool executable_find_outer_line(struct executable *executable, struct source_line *line)
{
    (void)executable, (void)line;
    return false;
}

#endif
