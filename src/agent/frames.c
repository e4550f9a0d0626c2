/* OCaml code that was compiled with -g carries its own names and lines, even when it is stripped,
 * and the runtime can read them. For all other code the recorder gets a file and an offset, and
 * looks them up by itself. */
#include "agent/frames.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "agent/outlet.h"
#include "agent/runtime.h"

#define TEXT_LIMIT 2048

struct bytes {
    const char *data;
    size_t size;
};

/* ---- OCaml's own debug information ---- */

static size_t text_size(const char *text)
{
    return text ? strnlen(text, TEXT_LIMIT) : 0;
}

/* False if the entry has none. */
static bool send_positions(uintptr_t key, uintptr_t entry)
{
    static struct ocaml_position positions[INLINED_LIMIT]; /* the stack may be nearly full */
    size_t count = runtime_find_positions(entry, positions, INLINED_LIMIT);
    if (count == 0)
        return false;

    size_t words = 2;
    for (size_t i = 0; i < count; i++) {
        words += text_words(text_size(positions[i].function));
        words += text_words(text_size(positions[i].file));
        words += 3;
    }
    if (!outlet_begin(MESSAGE_FRAME, words))
        return true;
    outlet_put(key);
    outlet_put(count);
    for (size_t i = 0; i < count; i++) {
        outlet_put_text(positions[i].function, text_size(positions[i].function));
        outlet_put_text(positions[i].file, text_size(positions[i].file));
        outlet_put(positions[i].line);
        outlet_put(positions[i].first_column);
        outlet_put(positions[i].end_column);
    }
    outlet_end();
    return true;
}

/* ---- A place in a file ---- */

static struct bytes find_id_in_notes(const char *notes, size_t size, size_t alignment)
{
    size_t mask = alignment == 8 ? 7 : 3;
    size_t offset = 0;
    while (offset + sizeof(ElfW(Nhdr)) <= size) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + offset);
        size_t content = (offset + sizeof *note + note->n_namesz + mask) & ~mask;
        offset = (content + note->n_descsz + mask) & ~mask;
        bool is_gnu = note->n_namesz == 4 && content <= size && memcmp(note + 1, "GNU", 4) == 0;
        if (is_gnu && note->n_type == NT_GNU_BUILD_ID && content + note->n_descsz <= size)
            return (struct bytes){notes + content, note->n_descsz < 64 ? note->n_descsz : 64};
    }
    return (struct bytes){0};
}

/* With it, the recorder notices a file that was rebuilt since it was loaded. */
static struct bytes find_build_id(const struct dl_find_object *object)
{
    const char *start = object->dlfo_map_start;
    const ElfW(Ehdr) *header = object->dlfo_map_start;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return (struct bytes){0};
    if (header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > (size_t)getpagesize())
        return (struct bytes){0};
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(start + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type != PT_NOTE)
            continue;
        size_t offset = object->dlfo_link_map->l_addr + segments[i].p_vaddr - (uintptr_t)start;
        struct bytes id =
            find_id_in_notes(start + offset, segments[i].p_memsz, segments[i].p_align);
        if (id.size)
            return id;
    }
    return (struct bytes){0};
}

static struct bytes find_path(const char *name)
{
    static char path[PATH_MAX + 1 + TEXT_LIMIT];
    size_t size = 0;
    int saved_errno = errno;
    if (name[0] && name[0] != '/' && getcwd(path, PATH_MAX)) {
        size = strlen(path);
        path[size++] = '/';
    }
    errno = saved_errno;
    memcpy(path + size, name, text_size(name));
    return (struct bytes){path, size + text_size(name)};
}

static void send_place(uintptr_t key, uintptr_t address)
{
    struct dl_find_object object;
    uint64_t offset = 0;
    struct bytes path = {0};
    struct bytes id = {0};
    if (address && _dl_find_object(pointer_at(address - 1), &object) == 0) {
        offset = address - object.dlfo_link_map->l_addr;
        path = find_path(object.dlfo_link_map->l_name);
        id = find_build_id(&object);
    }
    if (!outlet_begin(MESSAGE_FRAME, 3 + text_words(path.size) + text_words(id.size)))
        return;
    outlet_put(key);
    outlet_put(0);
    outlet_put(offset);
    outlet_put_text(path.data, path.size);
    outlet_put_text(id.data, id.size);
    outlet_end();
}

void frames_describe_address(uintptr_t address)
{
    uintptr_t entry = runtime_entry_of_address(address);
    if (!entry || !send_positions(address, entry))
        send_place(address, address);
}

void frames_describe_entry(uintptr_t entry)
{
    if (!send_positions(entry, entry))
        send_place(entry, runtime_address_of_entry(entry));
}
