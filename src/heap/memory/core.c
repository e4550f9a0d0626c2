#include "heap/memory/core.h"

#include <inttypes.h>

#include "heap/memory/elf_format.h"

#define NOTES_LIMIT (256 << 20)
#define SEGMENT_LIMIT 1000000
/* Room is made in pieces, so only for bytes that turn out to be there. */
#define PIECE_SIZE ((uint64_t)64 << 20)

/* In the note about a thread. */
#define THREAD_ID_AT 32
#define THREAD_STATE_AT 112

struct core {
    struct input *input;
    struct dump *dump;
    ARRAY(Elf64_Phdr) segments;
    uint64_t program_headers; /* the address of the executable's */
};

bool core_probe(const uint8_t *head, size_t size)
{
    if (size < CORE_HEAD_SIZE || memcmp(head, ELFMAG, SELFMAG) != 0)
        return false;
    bool is_big = head[EI_DATA] == ELFDATA2MSB;
    return head[EI_NIDENT + is_big] == ET_CORE && head[EI_NIDENT + !is_big] == 0;
}

static bool cut_short(const struct core *core, struct error *err)
{
    if (input_state(core->input, err) != INPUT_SOUND)
        return false;
    return error_set(err,
                     "byte %" PRIu64 ": the core is cut short, and part of a heap would give wrong "
                     "holders; check `ulimit -c` and the free space, and make it again",
                     input_offset(core->input));
}

static bool go_to(struct core *core, uint64_t offset, struct error *err)
{
    uint64_t now = input_offset(core->input);
    if (offset < now || offset > INT64_MAX)
        return error_set(err, "byte %" PRIu64 ": the parts of the core overlap", now);
    return input_skip(core->input, offset - now) == offset - now || cut_short(core, err);
}

static bool take(struct core *core, void *out, size_t size, struct error *err)
{
    return input_read(core->input, out, size) == size || cut_short(core, err);
}

/* ---- The list of segments ---- */

static int by_offset(const void *left, const void *right)
{
    const Elf64_Phdr *a = left;
    const Elf64_Phdr *b = right;
    return (a->p_offset > b->p_offset) - (a->p_offset < b->p_offset);
}

static bool read_segments(struct core *core, struct error *err)
{
    Elf64_Ehdr head;
    if (!take(core, &head, sizeof head, err))
        return false;
    if (head.e_ident[EI_CLASS] != ELFCLASS64)
        return error_set(err, "this is the core of a 32-bit program; holders need x86-64");
    if (head.e_machine != EM_X86_64)
        return error_set(err, "this is a core of %s; holders need x86-64",
                         head.e_machine == EM_AARCH64 ? "AArch64" : "another machine");
    if (head.e_phentsize != sizeof(Elf64_Phdr))
        return error_set(err, "byte %zu: the core's header is damaged",
                         offsetof(Elf64_Ehdr, e_phentsize));
    if (!go_to(core, head.e_phoff, err))
        return false;

    /* With very many segments their number is elsewhere, but their list ends where the first of
     * them starts. */
    size_t count = head.e_phnum == PN_XNUM ? SEGMENT_LIMIT : head.e_phnum;
    uint64_t list_end = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        Elf64_Phdr segment;
        if (head.e_phnum == PN_XNUM && input_offset(core->input) + sizeof segment > list_end)
            break;
        if (!take(core, &segment, sizeof segment, err))
            return false;
        if (segment.p_filesz == 0)
            continue;
        if (segment.p_offset < list_end)
            list_end = segment.p_offset;
        bool is_memory = segment.p_type == PT_LOAD && (segment.p_flags & PF_R);
        if ((is_memory || segment.p_type == PT_NOTE) && !array_push(&core->segments, segment))
            return error_memory(err);
    }
    if (core->segments.count > 0)
        qsort(core->segments.items, core->segments.count, sizeof(Elf64_Phdr), by_offset);
    return true;
}

static bool read_memory(struct core *core, const Elf64_Phdr *segment, struct error *err)
{
    struct dump *dump = core->dump;
    uint64_t start = segment->p_vaddr;
    uint64_t size = segment->p_filesz;
    uint64_t least = dump->regions.count ? dump->regions.items[dump->regions.count - 1].end : 0;
    if (start < least || start % WORD || size % WORD || size > UINT64_MAX - start)
        return error_set(err, "byte %" PRIu64 ": a part of the core has an impossible address",
                         segment->p_offset);
    for (uint64_t done = 0; done < size; done += PIECE_SIZE) {
        uint64_t piece = size - done < PIECE_SIZE ? size - done : PIECE_SIZE;
        if (!dump_reserve(dump, dump->size + WORD + piece, err))
            return false;
        void *room = dump_add_region(dump, start + done, piece);
        if (!room)
            return error_memory(err);
        if (!take(core, room, piece, err))
            return false;
    }
    return true;
}

/* ---- Notes ---- */

static uint64_t word_at(const uint8_t *bytes, size_t index)
{
    uint64_t word;
    memcpy(&word, bytes + WORD * index, sizeof word);
    return word;
}

static bool read_thread(struct core *core, const uint8_t *note, size_t size, struct error *err)
{
    uint64_t state[THREAD_STATE_WORDS];
    if (size < THREAD_STATE_AT + sizeof state)
        return error_set(err, "the core's note about a thread is damaged");
    int32_t id;
    memcpy(&id, note + THREAD_ID_AT, sizeof id);
    memcpy(state, note + THREAD_STATE_AT, sizeof state);
    return array_push(&core->dump->threads, thread_from_state(id, state)) || error_memory(err);
}

/* The note has a count and a page size; a start, an end and an offset for each mapping; and then
 * their paths. */
static bool read_files(struct core *core, const uint8_t *note, size_t size, struct error *err)
{
    size_t words = size / WORD;
    if (words < 2 || word_at(note, 0) > (words - 2) / 3)
        return error_set(err, "the core's list of files is damaged");
    size_t count = word_at(note, 0);
    const char *path = (const char *)note + WORD * (2 + 3 * count);
    for (size_t i = 0; i < count; i++) {
        const char *end = memchr(path, '\0', (const char *)note + size - path);
        if (!end)
            return error_set(err, "the core's list of files is damaged");
        bool is_start = word_at(note, 2 + 3 * i + 2) == 0;
        if (is_start && !dump_add_file(core->dump, word_at(note, 2 + 3 * i), path, false, err))
            return false;
        path = end + 1;
    }
    return true;
}

static bool read_note(struct core *core, uint32_t type, const uint8_t *note, size_t size,
                      struct error *err)
{
    if (type == NT_PRSTATUS)
        return read_thread(core, note, size, err);
    if (type == NT_FILE)
        return read_files(core, note, size, err);
    for (size_t i = 0; type == NT_AUXV && i + 1 < size / WORD; i += 2)
        if (word_at(note, i) == AT_PHDR)
            core->program_headers = word_at(note, i + 1);
    return true;
}

static uint64_t padded(uint32_t size)
{
    return ((uint64_t)size + 3) / 4 * 4;
}

static bool read_notes(struct core *core, const Elf64_Phdr *segment, struct error *err)
{
    size_t size = segment->p_filesz;
    if (size > NOTES_LIMIT)
        return error_set(err, "byte %" PRIu64 ": the core's notes are past the limit of 256 MiB",
                         segment->p_offset);
    size_t available;
    const uint8_t *bytes = input_peek(core->input, size, &available);
    if (available < size) {
        input_skip(core->input, available);
        return cut_short(core, err);
    }
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
        Elf64_Nhdr head;
        memcpy(&head, bytes + at, sizeof head);
        const uint8_t *name = bytes + at + sizeof head;
        uint64_t start = at + sizeof head + padded(head.n_namesz);
        if (start + head.n_descsz > size)
            return error_set(err, "byte %" PRIu64 ": a note of the core is damaged",
                             segment->p_offset + at);
        bool is_linux = head.n_namesz == sizeof "CORE" && memcmp(name, "CORE", sizeof "CORE") == 0;
        if (is_linux && !read_note(core, head.n_type, bytes + start, head.n_descsz, err))
            return error_prefix(err, "byte %" PRIu64, segment->p_offset + at);
        at = start + padded(head.n_descsz);
    }
    return true;
}

/* ---- The whole ---- */

/* It is the last file that starts at or before its own program headers. */
static bool find_executable(struct core *core, struct error *err)
{
    struct mapped_file *found = NULL;
    for (size_t i = 0; i < core->dump->files.count; i++) {
        struct mapped_file *file = &core->dump->files.items[i];
        if (file->start <= core->program_headers && (!found || file->start > found->start))
            found = file;
    }
    if (!found || core->dump->threads.count == 0)
        return error_set(err, "the core does not list its threads and its files");
    found->is_executable = true;
    return true;
}

bool core_read(struct input *input, struct dump *dump, struct error *err)
{
    struct core core = {.input = input, .dump = dump};
    bool ok = read_segments(&core, err);
    for (size_t i = 0; ok && i < core.segments.count; i++) {
        const Elf64_Phdr *segment = &core.segments.items[i];
        ok = go_to(&core, segment->p_offset, err);
        if (ok && segment->p_type == PT_NOTE)
            ok = read_notes(&core, segment, err);
        else if (ok)
            ok = read_memory(&core, segment, err);
    }
    array_free(&core.segments);
    return ok && find_executable(&core, err);
}
