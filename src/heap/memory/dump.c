#include "heap/memory/dump.h"

#include <assert.h>
#include <sys/mman.h>

#include "base/system.h"

#define HUGE_PAGE ((uint64_t)2 << 20)

bool dump_reserve(struct dump *dump, uint64_t size, struct error *err)
{
    if (size >= DUMP_SIZE_LIMIT - 2 * HUGE_PAGE)
        return error_set(err, "the process's memory is past the limit of 32 GiB");
    size_t capacity = ((size + DUMP_SLACK) / HUGE_PAGE + 1) * HUGE_PAGE;
    if (capacity <= dump->capacity)
        return true;
    void *words = system_grow_mapping(dump->words, &dump->capacity, capacity);
    if (!words)
        return error_memory(err);
    dump->words = words;
    if (dump->size == 0)
        dump->size = WORD;
    return true;
}

void *dump_add_region(struct dump *dump, uint64_t start, uint64_t size)
{
    assert(start % WORD == 0 && size % WORD == 0 && size <= dump->capacity - dump->size);
    struct region *last =
        dump->regions.count ? &dump->regions.items[dump->regions.count - 1] : NULL;
    assert(!last || last->end <= start);
    struct region region = {start, start + size, dump->size / WORD};
    if (last && last->end == start)
        last->end += size;
    else if (!array_push(&dump->regions, region))
        return NULL;
    dump->size += size;
    return dump->words + region.place;
}

bool dump_add_file(struct dump *dump, uint64_t start, const char *path, bool is_executable,
                   struct error *err)
{
    if (!array_reserve(&dump->files, 1))
        return error_memory(err);
    char *copy = strdup(path);
    if (!copy)
        return error_memory(err);
    dump->files.items[dump->files.count++] = (struct mapped_file){start, copy, is_executable};
    return true;
}

struct thread thread_from_state(pid_t id, const uint64_t state[THREAD_STATE_WORDS])
{
    enum {
        SYSTEM_CALL = 15,
        PC = 16,
        FS_BASE = 21,
    };
    static const uint8_t word_of_register[REGISTER_COUNT] = {10, 11, 12, 5, 19, 4, 13, 14,
                                                             9,  8,  7,  6, 3,  2, 1,  0};
    struct thread thread = {
        .id = id,
        .pc = state[PC],
        .control_block = state[FS_BASE],
        .is_in_system_call = (int64_t)state[SYSTEM_CALL] >= 0,
    };
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        thread.registers[i] = state[word_of_register[i]];
    return thread;
}

const struct region *regions_find(const struct region *regions, size_t count, uint64_t address)
{
    size_t low = 0;
    size_t high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (regions[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && regions[low].start <= address ? &regions[low] : NULL;
}

bool dump_read(const struct dump *dump, uint64_t address, void *out, size_t size)
{
    if (dump->live_pid)
        return system_read_process(dump->live_pid, address, out, size);
    const struct region *region = regions_find(dump->regions.items, dump->regions.count, address);
    if (!region || size > region->end - address)
        return false;
    memcpy(out, (const char *)(dump->words + region->place) + (address - region->start), size);
    return true;
}

uint64_t dump_word(const struct dump *dump, uint64_t address)
{
    uint64_t word;
    return dump_read(dump, address, &word, sizeof word) ? word : 0;
}

const struct thread *dump_thread_below(const struct dump *dump, uint64_t address)
{
    const struct thread *found = NULL;
    for (size_t i = 0; i < dump->threads.count; i++) {
        const struct thread *thread = &dump->threads.items[i];
        uint64_t sp = thread->registers[REGISTER_SP];
        if (sp <= address && (!found || sp > found->registers[REGISTER_SP]))
            found = thread;
    }
    return found;
}

void dump_forget_memory(struct dump *dump)
{
    dump->regions.count = 0;
    dump->size = dump->words ? WORD : 0;
}

void dump_forget_files(struct dump *dump)
{
    for (size_t i = 0; i < dump->files.count; i++)
        free(dump->files.items[i].path);
    dump->files.count = 0;
}

void dump_free(struct dump *dump)
{
    dump_forget_files(dump);
    if (dump->words)
        munmap(dump->words, dump->capacity);
    array_free(&dump->regions);
    array_free(&dump->threads);
    array_free(&dump->files);
    *dump = (struct dump){0};
}
