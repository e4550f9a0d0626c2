#include "heap/names/glossary.h"

#include "heap/names/entry_code.h"
#include "lang/ocaml.h"

#define LINKING_SECONDS 2 /* by which dune may write a .cmt after the executable */

/* What is gathered for one unit. */
struct research {
    struct glossary *glossary;
    const struct ocaml_heap *heap;
    const struct unit *unit;
    definition_list from_code, from_cmt;
    definition_list *result;
};

static bool find_project(struct glossary *glossary, const struct program *program,
                         struct error *err)
{
    if (glossary->has_project)
        return true;
    glossary->has_project = true;
    for (size_t i = 0; i < glossary->folder_count; i++)
        if (!build_files_add_folder(&glossary->project, glossary->folders[i], err))
            return false;
    for (size_t i = 0; i < program->files.count; i++)
        if (!build_files_add_project(&glossary->project, program->files.items[i]->path, err))
            return false;
    return true;
}

static bool find_libraries(struct glossary *glossary, const struct program *program,
                           struct error *err)
{
    if (glossary->has_libraries)
        return true;
    glossary->has_libraries = true;
    return build_files_add_libraries(&glossary->libraries, program->runtime->path, err);
}

/* ---- Whether a .cmt is of this build. Its digest only vouches for the interface. ---- */

static bool agrees_with_code(const struct research *research)
{
    for (size_t i = 0; i < research->from_code.count; i++) {
        const struct definition *traced = &research->from_code.items[i];
        uint64_t index = (traced->address - research->unit->block) / WORD;
        if (traced->names_only_module || index >= research->from_cmt.count)
            continue;
        if (traced->name != research->from_cmt.items[index].name)
            return false;
    }
    return true;
}

/* The project may have been built again since the process started. */
static bool is_newer_than_program(const struct research *research, const char *path)
{
    struct stat status;
    time_t linked = research->unit->file->binary.status.st_mtime;
    return stat(path, &status) != 0 || status.st_mtime - LINKING_SECONDS > linked;
}

/* With flambda, each value has a block of its own, and the module's has only the exports. */
static bool has_only_one_block(const struct research *research)
{
    const struct dump *dump = research->heap->dump;
    uint64_t roots = research->unit->roots;
    return dump_word(dump, roots) == research->unit->block && dump_field(dump, roots, 1) == 0;
}

/* ---- The files ---- */

static bool read_cmt(struct research *research, struct typed_files *files, const char *cmi_path,
                     bool is_installed, struct error *err)
{
    struct buffer path = {0};
    buffer_printf(&path, "%.*st", (int)strlen(cmi_path) - 1, cmi_path);
    size_t count = header_size(dump_word(research->heap->dump, research->unit->block - WORD));
    bool ok = true;
    if (has_only_one_block(research) &&
        (is_installed || !is_newer_than_program(research, buffer_text(&path))))
        ok = typed_files_list_fields(files, buffer_text(&path), count, &research->from_cmt, err);
    if (!agrees_with_code(research))
        research->from_cmt.count = 0;
    buffer_free(&path);
    return ok;
}

/* An interface can be in several folders, of which only one has the .cmt beside it. */
static bool read_files(struct research *research, const struct build_files *found,
                       bool is_installed, struct error *err)
{
    struct buffer module = {0};
    ocaml_name_from_path(&module, research->unit->name);
    struct typed_files files = {
        .unit = research->unit,
        .module = buffer_text(&module),
        .digest = digests_find(&research->glossary->digests, research->unit->name),
        .version = research->heap->program->version,
        .names = &research->glossary->names,
    };
    bool ok = true;
    uint32_t index = files.digest ? build_files_find(found, research->unit->name) : NO_BUILD_FILE;
    for (; ok && index != NO_BUILD_FILE && research->from_cmt.count == 0;
         index = found->list.items[index].namesake) {
        const char *path = names_text(&found->paths, found->list.items[index].path);
        if (!typed_files_open(&files, path))
            continue;
        if (research->result->count == 0)
            ok = typed_files_list_exports(&files, research->result, err);
        ok = ok && read_cmt(research, &files, path, is_installed, err);
        typed_files_close(&files);
    }
    buffer_free(&module);
    return ok;
}

static bool do_research(struct research *research, bool searches_libraries, struct error *err)
{
    struct glossary *glossary = research->glossary;
    const struct program *program = research->heap->program;
    definition_list *result = research->result;
    result->count = 0;
    if (!digests_update(&glossary->digests, program))
        return error_memory(err);
    if (!entry_code_read(&research->from_code, research->unit, research->heap, &glossary->names,
                         err))
        return false;
    if (!find_project(glossary, program, err) ||
        !read_files(research, &glossary->project, false, err))
        return false;
    if (searches_libraries && result->count == 0) {
        if (!find_libraries(glossary, program, err) ||
            !read_files(research, &glossary->libraries, true, err))
            return false;
    }
    if (!array_append(result, research->from_code.items, research->from_code.count) ||
        !array_append(result, research->from_cmt.items, research->from_cmt.count))
        return error_memory(err);
    return true;
}

const definition_list *glossary_look_up(struct glossary *glossary, const struct ocaml_heap *heap,
                                        uint32_t unit, bool matters, struct error *err)
{
    while (glossary->entries.count <= unit) {
        if (!array_push(&glossary->entries, (struct glossary_entry){0})) {
            (void)error_memory(err);
            return NULL;
        }
    }
    struct glossary_entry *entry = &glossary->entries.items[unit];
    if (entry->is_read && (entry->has_searched_libraries || !matters))
        return &entry->definitions;

    struct research research = {glossary, heap, &heap->program->units.items[unit],
                                .result = &entry->definitions};
    entry->is_read = do_research(&research, matters, err);
    entry->has_searched_libraries = matters;
    array_free(&research.from_code);
    array_free(&research.from_cmt);
    return entry->is_read ? &entry->definitions : NULL;
}

void glossary_free(struct glossary *glossary)
{
    for (size_t i = 0; i < glossary->entries.count; i++)
        array_free(&glossary->entries.items[i].definitions);
    array_free(&glossary->entries);
    names_free(&glossary->names);
    digests_free(&glossary->digests);
    build_files_free(&glossary->project);
    build_files_free(&glossary->libraries);
}
