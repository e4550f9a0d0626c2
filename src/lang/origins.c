#include "lang/origins.h"

#include <string.h>
#include <strings.h>

#include "base/ascii.h"
#include "base/text.h"
#include "lang/ocaml.h"

static bool has_ocaml_files(const struct profile *profile, const struct frame *frame)
{
    return profile->traits.runs_ocaml && !(frame->flags & FRAME_FOREIGN);
}

/* A holder may be named after another module than that of its file, which has been included. */
static const char *value_at(const struct profile *profile, const struct position *position)
{
    const char *name = profile_name(profile, position->function);
    const char *file = profile_name(profile, position->file);
    if (!name || !ocaml_is_source_file(file))
        return NULL;
    const char *module = text_base_name(file);
    size_t size = strcspn(module, ".");
    for (const char *part = name; *part; part += strspn(part, ".")) {
        size_t part_size = strcspn(part, ".,");
        if (part_size == size && strncasecmp(part, module, size) == 0)
            return name;
        if (part[part_size] != '.')
            break;
        part += part_size;
    }
    return NULL;
}

/* The function that was written at a position, if that is known. A symbol names the function that
 * was compiled, into which other files' code may have been copied. */
static const char *function_at(const struct profile *profile, const struct frame *frame,
                               size_t place)
{
    const struct position *position = frame_position(profile, frame, place);
    if (frame->flags & FRAME_HOLDER)
        return value_at(profile, position);
    if (position->function)
        return profile_name(profile, position->function);
    const char *symbol = profile_name(profile, frame->symbol);
    if (place + 1 < frame->position_count || !symbol || !ocaml_is_compiled_symbol(symbol))
        return NULL;
    if (!ocaml_symbol_is_from_file(symbol, profile_name(profile, position->file)))
        return NULL;
    return profile_name(profile, frame->name);
}

/* The origin of a position that has a file, added if it is new. NULL on failure. */
static struct origin *origin_at(struct origins *origins, const struct profile *profile,
                                const struct frame *frame, size_t place, struct error *err)
{
    const struct position *position = frame_position(profile, frame, place);
    name_id file = names_add_text(&origins->texts, profile_name(profile, position->file), err);
    if (!file)
        return NULL;
    const char *function = function_at(profile, frame, place);
    name_id module = 0;
    if (function && ascii_is_upper(function[0])) {
        module = names_add(&origins->texts, function, strcspn(function, ".,"), err);
        if (!module)
            return NULL;
    }

    uint64_t key = (uint64_t)file << 32 | module;
    uint32_t index = map_get(&origins->by_texts, key);
    if (index != MAP_NONE)
        return &origins->list.items[index];
    index = origins->list.count;
    struct origin origin = {
        .file = names_text(&origins->texts, file),
        .module = names_text(&origins->texts, module),
        .name = names_text(&origins->texts, file),
    };
    if (!array_push(&origins->list, origin) || !map_put(&origins->by_texts, key, index)) {
        (void)error_memory(err);
        return NULL;
    }
    return &origins->list.items[index];
}

bool origins_add(struct origins *origins, const struct profile *profile, struct error *err)
{
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        if (!has_ocaml_files(profile, frame))
            continue;
        const char *symbol = profile_name(profile, frame->symbol);
        for (size_t place = 0; place < frame->position_count; place++) {
            if (!frame_position(profile, frame, place)->file)
                continue;
            struct origin *origin = origin_at(origins, profile, frame, place, err);
            if (!origin)
                return false;
            bool is_compiled = place + 1 == frame->position_count && origin->module;
            if (is_compiled && symbol && ocaml_is_in_dune_executable(symbol))
                origin->in_executable = true;
        }
    }
    return true;
}

static bool put_library_in_front(struct origins *origins, struct origin *origin, struct error *err)
{
    struct buffer name = {0};
    buffer_printf(&name, "%c%s/%s", ascii_to_lower(origin->module[0]), origin->module + 1,
                  origin->file);
    if (name.failed) {
        buffer_free(&name);
        return error_memory(err);
    }
    size_t size = name.size < NAME_LIMIT ? name.size : NAME_LIMIT;
    origin->name = names_text(&origins->texts, names_add(&origins->texts, name.data, size, err));
    buffer_free(&name);
    return origin->name != NULL;
}

/* Of the origins that share a file's name. */
struct namesakes {
    size_t count; /* of those whose module is known */
    bool has_keeper;
};

bool origins_tell_apart(struct origins *origins, struct error *err)
{
    struct namesakes *of_file = array_new(origins->texts.texts.count + 1, sizeof *of_file);
    if (!of_file)
        return error_memory(err);
    for (size_t i = 0; i < origins->list.count; i++)
        if (origins->list.items[i].module)
            of_file[names_find(&origins->texts, origins->list.items[i].file)].count++;

    bool ok = true;
    for (size_t i = 0; ok && i < origins->list.count; i++) {
        struct origin *origin = &origins->list.items[i];
        struct namesakes *namesakes = &of_file[names_find(&origins->texts, origin->file)];
        if (!origin->module || namesakes->count == 1)
            continue;
        origins->has_namesakes = true;
        if (origin->is_own && !namesakes->has_keeper)
            namesakes->has_keeper = true;
        else
            ok = put_library_in_front(origins, origin, err);
    }
    free(of_file);
    return ok;
}

bool origins_rename(struct origins *origins, struct profile *profile, struct error *err)
{
    if (!origins->has_namesakes)
        return true;
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        if (!has_ocaml_files(profile, frame))
            continue;
        for (size_t place = 0; place < frame->position_count; place++) {
            struct position *position = &profile->positions.items[frame->first_position + place];
            if (!position->file)
                continue;
            const struct origin *origin = origin_at(origins, profile, frame, place, err);
            if (!origin)
                return false;
            if (origin->name == origin->file)
                continue;
            name_id name = names_add_text(&profile->names, origin->name, err);
            if (!name)
                return false;
            position->file = name;
        }
    }
    return true;
}

const struct origin *origins_find(const struct origins *origins, const char *name)
{
    const struct origin *found = NULL;
    for (size_t i = 0; i < origins->list.count; i++) {
        const struct origin *origin = &origins->list.items[i];
        if (strcmp(origin->name, name) == 0 && (!found || origin->module))
            found = origin;
    }
    return found;
}

void origins_free(struct origins *origins)
{
    array_free(&origins->list);
    names_free(&origins->texts);
    map_free(&origins->by_texts);
}
