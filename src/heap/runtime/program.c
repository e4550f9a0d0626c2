#include "heap/runtime/program.h"

#include "base/text.h"
#include "lang/ocaml.h"

#define ROOTS_SUFFIX "gc_roots"
#define DELETED " (deleted)" /* Linux adds this to a path */

/* ---- Units ---- */

static const struct binary_symbol *find_part(const struct binary *binary, const char *start,
                                             size_t size, const char *suffix)
{
    struct buffer name = {0};
    buffer_append(&name, start, size);
    buffer_puts(&name, suffix);
    const struct binary_symbol *symbol = binary_find(binary, buffer_text(&name));
    buffer_free(&name);
    return symbol;
}

/* The symbol is "camlShop__gc_roots", or from OCaml 5.1 "camlShop.gc_roots". */
static bool add_unit(struct program *program, const struct loaded_file *file,
                     const struct binary_symbol *roots)
{
    const char *symbol = roots->name;
    size_t prefix_size = strlen(symbol) - strlen(ROOTS_SUFFIX);
    size_t module_size = prefix_size - (symbol[prefix_size - 1] == '_' ? 2 : 1);
    size_t skipped = strlen("caml");
    if (module_size <= skipped)
        return true;
    const struct binary_symbol *block = find_part(&file->binary, symbol, module_size, "");
    const struct binary_symbol *entry = find_part(&file->binary, symbol, prefix_size, "entry");
    if (!array_reserve(&program->units, 1))
        return false;
    struct unit unit = {
        .file = file,
        .name = strndup(symbol + skipped, module_size - skipped),
        .roots = file->bias + roots->start,
        .block = block ? file->bias + block->start : 0,
        .entry = entry ? file->bias + entry->start : 0,
        .entry_size = entry ? entry->size : 0,
    };
    if (!unit.name)
        return false;
    program->units.items[program->units.count++] = unit;
    return true;
}

static bool lists_roots(const struct binary_symbol *symbol)
{
    return !symbol->is_function && ocaml_is_compiled_symbol(symbol->name) &&
           text_ends_with(symbol->name, ROOTS_SUFFIX);
}

/* ---- Files ---- */

static void free_file(struct loaded_file *file)
{
    binary_close(&file->binary);
    free(file->path);
    free(file);
}

static bool try_path(struct loaded_file *file, const struct dump *dump, uint64_t start,
                     const char *path, struct error *err)
{
    binary_close(&file->binary);
    if (!binary_open(&file->binary, path, err))
        return error_prefix(err, "%s", path);
    if (!binary_matches(&file->binary, dump, start))
        return error_set(err, "%s is not the build of %s that the process ran", path,
                         text_base_name(file->path));
    file->bias = start - file->binary.first_address;
    return true;
}

static bool open_file(struct loaded_file *file, const struct dump *dump,
                      const struct mapped_file *mapped, const struct file_places *places,
                      struct error *err)
{
    if (mapped->is_executable && places->candidate_count > 0)
        return try_path(file, dump, mapped->start, places->candidates[0], err);
    for (size_t i = 1; i < places->candidate_count; i++) {
        const char *path = places->candidates[i];
        if (strcmp(text_base_name(path), text_base_name(file->path)) == 0)
            return try_path(file, dump, mapped->start, path, err);
    }

    struct buffer path = {0};
    buffer_printf(&path, "%s%s", places->root, file->path);
    bool ok = try_path(file, dump, mapped->start, buffer_text(&path), err);
    buffer_free(&path);
    if (!ok && mapped->is_executable)
        return error_prefix(err, "give the program with -e");
    return ok;
}

/* Takes over the file, and keeps it if it has anything of OCaml. */
static bool adopt_file(struct program *program, struct loaded_file *file, struct error *err)
{
    const struct binary *binary = &file->binary;
    const struct runtime_version *version = program->version ? NULL : versions_find(binary);
    bool has_units = false;
    for (size_t i = 0; i < binary->symbols.count; i++)
        has_units |= lists_roots(&binary->symbols.items[i]);
    if (!version && !has_units) {
        free_file(file);
        return true;
    }
    if (!array_push(&program->files, file)) {
        free_file(file);
        return error_memory(err);
    }
    if (version) {
        program->version = version;
        program->runtime = file;
    }
    for (size_t i = 0; i < binary->symbols.count; i++) {
        const struct binary_symbol *symbol = &binary->symbols.items[i];
        if (lists_roots(symbol) && !add_unit(program, file, symbol))
            return error_memory(err);
    }
    return true;
}

/* It stays the same when the file is deleted. */
static uint64_t key_of(const struct mapped_file *mapped)
{
    size_t size = strlen(mapped->path);
    if (text_ends_with(mapped->path, DELETED))
        size -= strlen(DELETED);
    return hash_bytes(mapped->path, size) + mapped->start;
}

static bool add_file(struct program *program, const struct dump *dump,
                     const struct mapped_file *mapped, const struct file_places *places,
                     struct error *err)
{
    uint64_t key = key_of(mapped);
    if (map_get(&program->seen_files, key) != MAP_NONE)
        return true;
    struct loaded_file *file = calloc(1, sizeof *file);
    if (!file)
        return error_memory(err);
    size_t size = strlen(mapped->path);
    if (text_ends_with(mapped->path, DELETED))
        size -= strlen(DELETED);
    file->binary.fd = -1;
    file->path = strndup(mapped->path, size);
    if (mapped->is_executable && !program->executable)
        program->executable = strndup(mapped->path, size);
    if (!file->path || !map_put(&program->seen_files, key, 0)) {
        free_file(file);
        return error_memory(err);
    }

    if (open_file(file, dump, mapped, places, err))
        return adopt_file(program, file, err);
    if (text_ends_with(file->path, ".cmxs") && program->lost_plugin.size == 0)
        buffer_puts(&program->lost_plugin, err->message);
    free_file(file);
    return !mapped->is_executable;
}

bool program_update(struct program *program, const struct dump *dump,
                    const struct file_places *places, struct error *err)
{
    /* The executable comes first, since its modules were linked first. */
    for (size_t i = 0; i < dump->files.count; i++) {
        const struct mapped_file *mapped = &dump->files.items[i];
        if (mapped->is_executable && !add_file(program, dump, mapped, places, err))
            return false;
    }
    for (size_t i = 0; i < dump->files.count; i++)
        if (!add_file(program, dump, &dump->files.items[i], places, err))
            return false;

    if (!program->version)
        return error_set(err, "the program has no OCaml runtime, or it is linked statically and "
                              "stripped; holders are found only in OCaml's heap");
    if (program->version->refusal)
        return error_set(err, "the program is OCaml %s: %s", program->version->name,
                         program->version->refusal);
    if (program->units.count == 0)
        return error_set(err, "the program does not export its modules' symbols: do not strip it, "
                              "or link it with -Wl,-E");
    return true;
}

bool program_is_replaced(const struct program *program, const struct dump *dump)
{
    for (size_t i = 0; program->executable && i < dump->files.count; i++) {
        const struct mapped_file *mapped = &dump->files.items[i];
        if (mapped->is_executable && map_get(&program->seen_files, key_of(mapped)) == MAP_NONE)
            return true;
    }
    for (size_t i = 0; i < program->files.count; i++) {
        const struct loaded_file *file = program->files.items[i];
        if (!binary_matches(&file->binary, dump, file->bias + file->binary.first_address))
            return true;
    }
    return false;
}

void program_free(struct program *program)
{
    for (size_t i = 0; i < program->files.count; i++)
        free_file(program->files.items[i]);
    for (size_t i = 0; i < program->units.count; i++)
        free(program->units.items[i].name);
    array_free(&program->files);
    array_free(&program->units);
    map_free(&program->seen_files);
    buffer_free(&program->lost_plugin);
    free(program->executable);
    *program = (struct program){0};
}

/* ---- Addresses ---- */

struct span_of_code program_span(const struct program *program, const char *name)
{
    const struct binary_symbol *symbol = binary_find(&program->runtime->binary, name);
    if (!symbol)
        return (struct span_of_code){0, 0};
    uint64_t start = program->runtime->bias + symbol->start;
    return (struct span_of_code){start, start + symbol->size};
}

uint64_t program_address(const struct program *program, const char *name)
{
    return program_span(program, name).start;
}

const struct loaded_file *program_file_at(const struct program *program, uint64_t address)
{
    for (size_t i = 0; i < program->files.count; i++) {
        const struct loaded_file *file = program->files.items[i];
        if (binary_segment_at(&file->binary, address - file->bias))
            return file;
    }
    return NULL;
}

const char *program_function_at(const struct program *program, uint64_t address,
                                struct span_of_code *span)
{
    const struct loaded_file *file = program_file_at(program, address);
    if (!file)
        return NULL;
    const struct binary_symbol *symbol = binary_symbol_at(&file->binary, address - file->bias);
    if (!symbol || !symbol->is_function)
        return NULL;
    uint64_t start = file->bias + symbol->start;
    if (span)
        *span = (struct span_of_code){start, start + symbol->size};
    return symbol->name;
}

bool program_is_ocaml_code(const struct program *program, uint64_t address)
{
    const char *symbol = program_function_at(program, address, NULL);
    return symbol && (ocaml_is_compiled_symbol(symbol) || ocaml_is_generated_symbol(symbol));
}

size_t program_read(const struct program *program, uint64_t address, void *out, size_t size)
{
    const struct loaded_file *file = program_file_at(program, address);
    return file ? binary_read(&file->binary, address - file->bias, out, size) : 0;
}
