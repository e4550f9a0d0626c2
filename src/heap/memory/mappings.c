#include "heap/memory/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/parallel.h"
#include "heap/memory/proc.h"

#define PAGE_SIZE ((uint64_t)4096)
#define PAGES_AT_ONCE 8192
#define PAGE_IS_IN_USE (UINT64_C(3) << 62) /* it is resident, or swapped out */
#define SMALLEST_GAP (16 * PAGE_SIZE)
#define PIECE_WORDS ((size_t)1 << 18)

/* ---- The list ---- */

/* The mappings of one file follow each other: its start, its code, its constants and its data. */
struct listing {
    mapping_list *list;
    struct dump *dump;
    char executable[PATH_MAX];
    uint64_t inode, file_start;
    bool has_code;
    struct mapping constants; /* the latest that can only be read */
};

static bool take_line(struct listing *listing, char *line, struct error *err)
{
    char *at;
    struct mapping mapping = {.start = strtoull(line, &at, 16)};
    mapping.end = strtoull(at + 1, &at, 16);
    const char *rights = at + 1;
    if (strlen(rights) < sizeof "rwxp")
        return true;
    uint64_t offset = strtoull(rights + strlen("rwxp"), &at, 16);
    at += 1 + strcspn(at + 1, " ");
    uint64_t inode = strtoull(at, &at, 10);
    char *path = at + strspn(at, " ");
    path[strcspn(path, "\n")] = '\0';
    bool is_private_data = rights[0] == 'r' && rights[1] == 'w' && rights[3] == 'p';
    if (inode == 0 || strncmp(path, "/anon_hugepage", strlen("/anon_hugepage")) == 0)
        return !is_private_data || array_push(listing->list, mapping) || error_memory(err);

    mapping.is_of_file = true;
    if (inode != listing->inode) {
        listing->inode = inode;
        listing->file_start = mapping.start - offset;
        listing->has_code = false;
    }
    if (rights[2] == 'x' && !listing->has_code) {
        listing->has_code = true;
        bool is_executable = strcmp(path, listing->executable) == 0;
        if (!dump_add_file(listing->dump, listing->file_start, path, is_executable, err))
            return false;
    }
    if (strncmp(rights, "r--p", 4) == 0)
        listing->constants = mapping;
    if (!is_private_data || !listing->has_code)
        return true;
    /* The constants that the loader filled in come just before the data. */
    if (listing->constants.end == mapping.start && !array_push(listing->list, listing->constants))
        return error_memory(err);
    return array_push(listing->list, mapping) || error_memory(err);
}

bool mappings_list(mapping_list *list, struct dump *dump, struct error *err)
{
    struct listing listing = {.list = list, .dump = dump};
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/exe", (int)dump->live_pid);
    if (readlink(path, listing.executable, sizeof listing.executable - 1) < 0)
        return proc_refusal(dump->live_pid, err);
    snprintf(path, sizeof path, "/proc/%d/maps", (int)dump->live_pid);
    FILE *maps = fopen(path, "re");
    if (!maps)
        return proc_refusal(dump->live_pid, err);

    list->count = 0;
    dump_forget_files(dump);
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    while (ok && getline(&line, &capacity, maps) > 0)
        ok = take_line(&listing, line, err);
    free(line);
    fclose(maps);
    return ok;
}

/* ---- The plan ---- */

static bool add_region(struct dump *dump, uint64_t start, uint64_t end, struct error *err)
{
    if (start == end)
        return true;
    if (!dump_reserve(dump, dump->size + WORD + end - start, err))
        return false;
    return dump_add_region(dump, start, end - start) || error_memory(err);
}

/* Most of a thread's stack, and the end of a large heap, was never touched. */
static bool add_touched_pages(struct dump *dump, const struct mapping *mapping, int page_map,
                              struct error *err)
{
    uint64_t start = mapping->start;
    uint64_t end = start;
    for (uint64_t at = mapping->start; at < mapping->end;) {
        uint64_t pages[PAGES_AT_ONCE];
        size_t count = (mapping->end - at) / PAGE_SIZE;
        if (count > PAGES_AT_ONCE)
            count = PAGES_AT_ONCE;
        size_t size = count * sizeof *pages;
        if (pread(page_map, pages, size, (off_t)(at / PAGE_SIZE * sizeof *pages)) != (ssize_t)size)
            memset(pages, 0xFF, size);
        for (size_t i = 0; i < count; i++, at += PAGE_SIZE) {
            if (!(pages[i] & PAGE_IS_IN_USE))
                continue;
            if (at - end >= SMALLEST_GAP) {
                if (!add_region(dump, start, end, err))
                    return false;
                start = at;
            }
            end = at + PAGE_SIZE;
        }
    }
    return add_region(dump, start, end, err);
}

bool mappings_plan_copy(const mapping_list *list, struct dump *dump, struct error *err)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/pagemap", (int)dump->live_pid);
    int page_map = open(path, O_RDONLY | O_CLOEXEC);
    dump_forget_memory(dump);
    bool ok = true;
    uint64_t done = 0;
    for (size_t i = 0; ok && i < list->count; i++) {
        const struct mapping *mapping = &list->items[i];
        if (mapping->start < done) /* a thread that was left asleep has woken and changed them */
            continue;
        done = mapping->end;
        if (mapping->is_of_file)
            ok = add_region(dump, mapping->start, mapping->end, err);
        else
            ok = add_touched_pages(dump, mapping, page_map, err);
    }
    if (page_map >= 0)
        close(page_map);
    return ok;
}

/* ---- The copy ---- */

struct copying {
    struct dump *dump;
    size_t first, end;
};

/* A guard page, or a device's, must not cost its neighbours. */
static void copy_by_page(const struct dump *dump, uint64_t address, char *out, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t part = PAGE_SIZE - (address + done) % PAGE_SIZE;
        if (part > size - done)
            part = size - done;
        if (!dump_read(dump, address + done, out + done, part))
            memset(out + done, 0, part);
        done += part;
    }
}

static bool copy_piece(void *context, size_t index, struct error *err)
{
    const struct copying *copying = context;
    const struct dump *dump = copying->dump;
    size_t place = copying->first + index * PIECE_WORDS;
    size_t end = place + PIECE_WORDS < copying->end ? place + PIECE_WORDS : copying->end;
    for (size_t i = 0; i < dump->regions.count && place < end; i++) {
        const struct region *region = &dump->regions.items[i];
        size_t region_end = region->place + (region->end - region->start) / WORD;
        if (region_end <= place)
            continue;
        size_t size = WORD * ((region_end < end ? region_end : end) - place);
        uint64_t address = region->start + WORD * (place - region->place);
        errno = 0;
        if (!dump_read(dump, address, dump->words + place, size)) {
            if (errno == ESRCH || errno == EPERM)
                return proc_refusal(dump->live_pid, err);
            copy_by_page(dump, address, (char *)(dump->words + place), size);
        }
        place += size / WORD;
    }
    return true;
}

bool mappings_copy(struct dump *dump, size_t first, size_t end, struct error *err)
{
    struct copying copying = {dump, first, end};
    return parallel_run(copy_piece, &copying, (end - first + PIECE_WORDS - 1) / PIECE_WORDS, err);
}
