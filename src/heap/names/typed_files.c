/* Without flambda, a unit's block has the exported values first, in the order of the signature.
 * Then come its other top-level values, in the order of definition, and then everything that is
 * defined inside its submodules.
 *
 * The numbers below are the tags and fields of the compiler's Types and Typedtree, which are the
 * same from 4.12 to 5.3 as far as they are used here. */
#include "heap/names/typed_files.h"

#include <limits.h>

#include "base/ascii.h"
#include "read/open.h"

#define MAGIC_SIZE 12
#define FILE_LIMIT (256 << 20)
#define MEMBER_LIMIT 100000

enum {
    SIG_VALUE = 0,
    SIG_EXTENSION = 2,
    SIG_MODULE = 3,
    SIG_CLASS = 5,
};

enum {
    STR_VALUE = 1,
    STR_PRIMITIVE = 2,
    STR_EXTENSIONS = 4,
    STR_EXCEPTION = 5,
    STR_MODULE = 6,
    STR_RECURSIVE_MODULES = 7,
    STR_OPEN = 9,
    STR_CLASSES = 10,
    STR_INCLUDE = 12,
};

enum {
    PATTERN_VARIABLE = 0,
    PATTERN_ALIAS = 1,
    PATTERN_TUPLE = 3,
    PATTERN_CONSTRUCTOR = 4,
    PATTERN_VARIANT = 5,
    PATTERN_RECORD = 6,
    PATTERN_ARRAY = 7,
    PATTERN_LAZY = 8,
    PATTERN_OR = 11,
};

enum {
    CMT_ANNOTATIONS = 1,
    CMT_IMPORTS = 10,
    CMT_DIGEST = 11,
    IMPLEMENTATION = 1,
    MODULE_IS_STRUCTURE = 1,
    TYPE_IS_SIGNATURE = 1,
};

/* A name that a structure or a signature binds. */
struct binding {
    datum identifier, location;
    int kind;       /* as a signature's item */
    name_id module; /* in which it is */
    bool has_field; /* an external or an alias of a module has none */
    bool is_hidden; /* it comes from `open struct`, or from a submodule */
};

typedef ARRAY(struct binding) binding_list;

static datum field(const struct typed_files *files, datum value, size_t index)
{
    return datum_field(&files->data, value, index);
}

static const char *name_of(const struct typed_files *files, const struct binding *binding)
{
    const char *name = datum_text(&files->data, field(files, binding->identifier, 0));
    return name ? name : "_";
}

/* 0 on failure. */
static name_id join_names(struct typed_files *files, const struct binding *binding,
                          struct error *err)
{
    const char *name = name_of(files, binding);
    bool is_operator = (unsigned char)name[0] < 0x80 && !ascii_is_letter(name[0]) && name[0] != '_';
    struct buffer path = {0};
    buffer_printf(&path, is_operator ? "%s.(%.200s)" : "%s.%.200s",
                  names_text(files->names, binding->module), name);
    size_t size = path.size < NAME_LIMIT ? path.size : NAME_LIMIT;
    name_id joined = names_add(files->names, buffer_text(&path), size, err);
    buffer_free(&path);
    return joined;
}

static bool define(struct typed_files *files, const struct binding *binding,
                   struct definition definition, definition_list *list, struct error *err)
{
    datum start = field(files, binding->location, 0);
    const char *file = datum_text(&files->data, field(files, start, 0));
    int32_t line = datum_integer(field(files, start, 1));
    definition.name = join_names(files, binding, err);
    if (!definition.name)
        return false;
    if (file && line > 0 && strlen(file) < PATH_MAX && strcmp(file, "_none_") != 0) {
        definition.file = names_add_text(files->names, file, err);
        definition.line = line;
        if (!definition.file)
            return false;
    }
    return array_push(list, definition) || error_memory(err);
}

/* ---- Files ---- */

/* Reads the values of the part that has this letter in its magic number. A .cmt may start with a
 * copy of the .cmi, which has three values. */
static bool read_values(struct data *data, const uint8_t *at, const uint8_t *end, char letter,
                        datum values[3])
{
    while (end - at > MAGIC_SIZE && memcmp(at, "Caml1999", 8) == 0) {
        char found = (char)at[8];
        at += MAGIC_SIZE;
        for (size_t i = 0; i < (found == 'I' ? 3 : 1); i++)
            if (!data_read(data, &at, end, &values[i]))
                return false;
        if (found == letter)
            return true;
    }
    return false;
}

static bool read_file(struct data *data, const char *path, char letter, datum values[3])
{
    struct error ignored;
    struct input *input = input_open(path, NULL, &ignored);
    if (!input)
        return false;
    size_t size;
    const uint8_t *bytes = input_peek(input, FILE_LIMIT, &size);
    bool ok = read_values(data, bytes, bytes + size, letter, values);
    input_close(input);
    return ok;
}

static bool is_right_digest(const struct typed_files *files, datum option)
{
    datum digest = field(files, option, 0);
    const char *bytes = datum_text(&files->data, digest);
    return bytes && datum_size(&files->data, digest) == DIGEST_SIZE &&
           memcmp(bytes, files->digest, DIGEST_SIZE) == 0;
}

/* From a list of modules, each with its digest. */
static bool lists_right_digest(struct typed_files *files, datum list)
{
    for (datum import; datum_pop(&files->data, &list, &import);)
        if (is_right_digest(files, field(files, import, 1)))
            return true;
    return false;
}

bool typed_files_open(struct typed_files *files, const char *cmi_path)
{
    datum values[3];
    bool is_right = read_file(&files->data, cmi_path, 'I', values) &&
                    is_right_digest(files, field(files, field(files, values[1], 0), 1));
    if (is_right)
        files->signature = field(files, values[0], 1);
    else
        data_free(&files->data);
    return is_right;
}

void typed_files_close(struct typed_files *files)
{
    data_free(&files->data);
}

/* ---- Signatures ---- */

/* Takes items off a signature, up to one that is a value at run time. */
static bool next_item(struct typed_files *files, datum *signature, struct binding *binding,
                      datum *item)
{
    while (datum_pop(&files->data, signature, item)) {
        binding->kind = datum_tag(&files->data, *item);
        binding->identifier = field(files, *item, 0);
        binding->location = VALUE_NIL;
        binding->has_field = true;
        if (binding->kind == SIG_VALUE) {
            datum description = field(files, *item, 1);
            binding->has_field = field(files, description, 1) == VALUE_NIL;
            binding->location = field(files, description, 2);
            return true;
        }
        if (binding->kind == SIG_MODULE) {
            binding->has_field = field(files, *item, 1) == VALUE_NIL;
            binding->location = field(files, field(files, *item, 2), 2);
            return true;
        }
        if (binding->kind == SIG_EXTENSION || binding->kind == SIG_CLASS)
            return true;
    }
    return false;
}

struct exported_module {
    datum signature;
    uint32_t definition;
};

bool typed_files_list_exports(struct typed_files *files, definition_list *list, struct error *err)
{
    ARRAY(struct exported_module) modules = {0};
    struct binding binding = {.module = names_add_text(files->names, files->module, err)};
    struct exported_module current = {files->signature, NO_DEFINITION};
    bool ok = binding.module != 0;
    while (ok) {
        datum item;
        for (uint32_t index = 0; ok && next_item(files, &current.signature, &binding, &item);) {
            if (!binding.has_field)
                continue;
            struct definition definition = {.module = current.definition, .field = index};
            if (current.definition == NO_DEFINITION)
                definition.address = files->unit->block + WORD * index;
            index++;
            datum type = field(files, field(files, item, 2), 0);
            struct exported_module inner = {field(files, type, 0), list->count};
            ok = define(files, &binding, definition, list, err);
            if (ok && binding.kind == SIG_MODULE &&
                datum_tag(&files->data, type) == TYPE_IS_SIGNATURE)
                ok = array_push(&modules, inner) || error_memory(err);
        }
        if (!ok || modules.count == 0 || list->count > MEMBER_LIMIT)
            break;
        current = modules.items[--modules.count];
        binding.module = list->items[current.definition].name;
    }
    array_free(&modules);
    return ok;
}

/* ---- What a structure's item binds. Each is false when memory runs out. ---- */

static bool bind(binding_list *list, struct binding binding, int kind, datum identifier,
                 datum location)
{
    binding.kind = kind;
    binding.identifier = identifier;
    binding.location = location;
    return array_push(list, binding);
}

/* Still to be looked at: a pattern, a list of them, or the name of an alias. */
struct pattern_work {
    enum {
        WORK_PATTERN,
        WORK_LIST,
        WORK_RECORD,
        WORK_ALIAS,
    } kind;
    datum value;
};

static struct pattern_work parts_of(const struct typed_files *files, datum pattern)
{
    switch (datum_tag(&files->data, pattern)) {
    case PATTERN_ALIAS:
    case PATTERN_LAZY:
    case PATTERN_OR:
        return (struct pattern_work){WORK_PATTERN, field(files, pattern, 0)};
    case PATTERN_TUPLE:
    case PATTERN_ARRAY:
        return (struct pattern_work){WORK_LIST, field(files, pattern, 0)};
    case PATTERN_CONSTRUCTOR:
        return (struct pattern_work){WORK_LIST, field(files, pattern, 2)};
    case PATTERN_VARIANT:
        return (struct pattern_work){WORK_PATTERN, field(files, field(files, pattern, 1), 0)};
    case PATTERN_RECORD:
        return (struct pattern_work){WORK_RECORD, field(files, pattern, 0)};
    default:
        return (struct pattern_work){WORK_LIST, VALUE_NIL};
    }
}

static bool bind_pattern(struct typed_files *files, datum whole, struct binding binding,
                         binding_list *list)
{
    ARRAY(struct pattern_work) stack = {0};
    bool ok = array_push(&stack, (struct pattern_work){WORK_PATTERN, whole});
    while (ok && stack.count > 0 && files->data.steps_left > 0) {
        files->data.steps_left--;
        struct pattern_work work = stack.items[--stack.count];
        datum pattern = work.value;
        if (work.kind == WORK_ALIAS) {
            datum location = field(files, field(files, pattern, 2), 1);
            ok = bind(list, binding, SIG_VALUE, field(files, pattern, 1), location);
            continue;
        }
        if (work.kind != WORK_PATTERN) {
            if (!datum_pop(&files->data, &work.value, &pattern))
                continue;
            stack.items[stack.count++] = work;
        }
        if (work.kind == WORK_RECORD)
            pattern = field(files, pattern, 2);

        pattern = field(files, pattern, 0);
        int tag = datum_tag(&files->data, pattern);
        datum location = field(files, field(files, pattern, 1), 1);
        if (tag == PATTERN_VARIABLE)
            ok = bind(list, binding, SIG_VALUE, field(files, pattern, 0), location);
        if (tag == PATTERN_ALIAS)
            ok = array_push(&stack, (struct pattern_work){WORK_ALIAS, pattern});
        ok = ok && array_push(&stack, parts_of(files, pattern));
    }
    array_free(&stack);
    return ok;
}

/* From its end, since 5.2 added a field near its start. */
static datum module_field(const struct typed_files *files, datum module, size_t from_end)
{
    return field(files, module, datum_size(&files->data, module) - from_end);
}

static bool bind_module(struct typed_files *files, datum module, struct binding binding,
                        binding_list *list)
{
    datum option = field(files, module, 0);
    if (option == VALUE_NIL)
        return true;
    binding.has_field = module_field(files, module, 4) == VALUE_NIL;
    return bind(list, binding, SIG_MODULE, field(files, option, 0), module_field(files, module, 1));
}

/* What is included is defined elsewhere, so it takes the place of the `include`. */
static bool bind_signature(struct typed_files *files, datum signature, datum location,
                           struct binding binding, binding_list *list)
{
    for (datum item; next_item(files, &signature, &binding, &item);)
        if (!bind(list, binding, binding.kind, binding.identifier, location))
            return false;
    return true;
}

static bool bind_part(struct typed_files *files, int kind, datum part, struct binding binding,
                      binding_list *list)
{
    switch (kind) {
    case STR_VALUE:
        return bind_pattern(files, field(files, part, 0), binding, list);
    case STR_EXTENSIONS:
        return bind(list, binding, SIG_EXTENSION, field(files, part, 0), field(files, part, 4));
    case STR_RECURSIVE_MODULES:
        return bind_module(files, part, binding, list);
    default:
        return bind(list, binding, SIG_CLASS, field(files, field(files, part, 0), 3), VALUE_NIL);
    }
}

static bool bind_item(struct typed_files *files, datum item, struct binding binding,
                      binding_list *list)
{
    datum description = field(files, item, 0);
    datum content = field(files, description, 0);
    int kind = datum_tag(&files->data, description);
    datum parts = content;
    switch (kind) {
    case STR_PRIMITIVE:
        binding.has_field = false;
        return bind(list, binding, SIG_VALUE, field(files, content, 0), VALUE_NIL);
    case STR_EXCEPTION:
        return bind_part(files, STR_EXTENSIONS, field(files, content, 0), binding, list);
    case STR_MODULE:
        return bind_module(files, content, binding, list);
    case STR_OPEN:
    case STR_INCLUDE:
        binding.is_hidden |= kind == STR_OPEN;
        return bind_signature(files, field(files, content, 1), field(files, item, 1), binding,
                              list);
    case STR_VALUE:
        parts = field(files, description, 1);
        break;
    case STR_EXTENSIONS:
        parts = field(files, content, 3);
        break;
    case STR_RECURSIVE_MODULES:
    case STR_CLASSES:
        break;
    default:
        return true;
    }
    for (datum part; datum_pop(&files->data, &parts, &part);)
        if (!bind_part(files, kind, part, binding, list))
            return false;
    return true;
}

/* ---- Structures ---- */

struct structure {
    datum items;
    name_id module;
};

/* The items of a structure that is written inside this one, if they get fields of their own. */
static bool find_inner(struct typed_files *files, datum item, struct structure *inner,
                       struct error *err)
{
    datum description = field(files, item, 0);
    datum content = field(files, description, 0);
    int kind = datum_tag(&files->data, description);
    inner->items = VALUE_NIL;
    if (kind != STR_MODULE && kind != STR_OPEN && kind != STR_INCLUDE)
        return true;

    datum expression =
        kind == STR_MODULE ? module_field(files, content, 3) : field(files, content, 0);
    datum form = field(files, expression, 0);
    bool is_constrained = datum_size(&files->data, form) == 4;
    if (is_constrained && kind != STR_OPEN)
        form = field(files, field(files, form, 0), 0);
    if (kind == STR_INCLUDE && !is_constrained && !files->version->flattens_includes)
        return true;
    if (datum_tag(&files->data, form) != MODULE_IS_STRUCTURE)
        return true;
    inner->items = field(files, field(files, form, 0), 0);
    if (kind != STR_MODULE)
        return true;
    struct binding binding = {field(files, field(files, content, 0), 0), .module = inner->module};
    inner->module = join_names(files, &binding, err);
    return inner->module != 0;
}

static bool bind_all(struct typed_files *files, struct structure top, binding_list *list,
                     struct error *err)
{
    datum item;
    for (datum items = top.items; datum_pop(&files->data, &items, &item);)
        if (!bind_item(files, item, (struct binding){.module = top.module, .has_field = true},
                       list))
            return error_memory(err);

    ARRAY(struct structure) stack = {0};
    bool ok = array_push(&stack, top) || error_memory(err);
    while (ok && stack.count > 0) {
        struct structure *current = &stack.items[stack.count - 1];
        if (!datum_pop(&files->data, &current->items, &item)) {
            stack.count--;
            continue;
        }
        struct binding binding = {.module = current->module, .has_field = true, .is_hidden = true};
        struct structure inner = {.module = current->module};
        if (stack.count > 1 && !bind_item(files, item, binding, list))
            ok = error_memory(err);
        ok = ok && find_inner(files, item, &inner, err);
        ok = ok && (array_push(&stack, inner) || error_memory(err));
    }
    array_free(&stack);
    return ok;
}

/* Each export is the last binding of its name. Those then lose their fields. */
static bool order_fields(struct typed_files *files, binding_list *bindings, binding_list *fields)
{
    struct map last_of_name = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < bindings->count; i++) {
        const struct binding *binding = &bindings->items[i];
        const char *name = name_of(files, binding);
        if (!binding->is_hidden)
            ok = map_put(&last_of_name, hash_bytes(name, strlen(name)) + binding->kind, i);
    }

    struct binding export = {0};
    datum signature = files->signature;
    for (datum item; ok && next_item(files, &signature, &export, &item);) {
        const char *name = name_of(files, &export);
        uint32_t index = map_get(&last_of_name, hash_bytes(name, strlen(name)) + export.kind);
        if (!export.has_field || index == MAP_NONE)
            continue;
        ok = array_push(fields, bindings->items[index]);
        bindings->items[index].has_field = false;
    }
    for (size_t i = 0; ok && i < bindings->count; i++)
        if (bindings->items[i].has_field)
            ok = array_push(fields, bindings->items[i]);
    map_free(&last_of_name);
    return ok;
}

bool typed_files_list_fields(struct typed_files *files, const char *cmt_path, size_t field_count,
                             definition_list *list, struct error *err)
{
    datum values[3];
    if (!read_file(&files->data, cmt_path, 'T', values))
        return true;
    datum annotations = field(files, values[0], CMT_ANNOTATIONS);
    if (datum_tag(&files->data, annotations) != IMPLEMENTATION)
        return true;
    if (!is_right_digest(files, field(files, values[0], CMT_DIGEST)) &&
        !lists_right_digest(files, field(files, values[0], CMT_IMPORTS)))
        return true;

    struct structure top = {field(files, field(files, annotations, 0), 0),
                            names_add_text(files->names, files->module, err)};
    binding_list bindings = {0};
    binding_list fields = {0};
    bool ok = top.module && bind_all(files, top, &bindings, err);
    ok = ok && (order_fields(files, &bindings, &fields) || error_memory(err));

    /* A unit that calls methods has one more field, for their cache. */
    bool fits = fields.count == field_count || fields.count + 1 == field_count;
    for (size_t i = 0; ok && fits && i < fields.count; i++) {
        struct definition definition = {.address = files->unit->block + WORD * i,
                                        .module = NO_DEFINITION};
        ok = define(files, &fields.items[i], definition, list, err);
    }
    array_free(&bindings);
    array_free(&fields);
    return ok;
}
