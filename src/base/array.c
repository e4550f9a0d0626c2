#include "base/array.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)
#define SMALL_PAGE ((size_t)4096)
#define FEW_PAGES (32 * SMALL_PAGE)
#define HEADER_ROOM ((size_t)64) /* at least what the allocator adds to a mapping */

#ifndef MADV_HUGEPAGE
#define MADV_HUGEPAGE MADV_NORMAL
#endif
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE MADV_NORMAL
#endif

/* Linux aligns a mapping of whole huge pages, and only aligned ones stay whole when they move. */
static size_t fill_huge_pages(size_t size)
{
    return size < HUGE_PAGE ? size : ((size + HEADER_ROOM - 1) | (HUGE_PAGE - 1)) + 1 - HEADER_ROOM;
}

/* Whole pages, the allocator's header included: advice for a part would split the mapping in two,
 * and realloc() would then have to copy it. */
static void advise(void *memory, size_t size, int advice)
{
    size_t before = (uintptr_t)memory % SMALL_PAGE;
    madvise((char *)memory - before, size + before, advice);
}

static void prefer_huge_pages(void *memory, size_t size)
{
    if (size >= HUGE_PAGE)
        advise(memory, size, MADV_HUGEPAGE);
}

/* The start of an array is never a huge page, for the allocator has touched it. Small pages are
 * cheaper all at once than one by one; most of all where each is read before it is written, which
 * interrupts the other cores. */
static void fetch_small_pages(void *memory, size_t size)
{
    if (size >= FEW_PAGES)
        advise(memory, size < HUGE_PAGE ? size : HUGE_PAGE - HEADER_ROOM, MADV_POPULATE_WRITE);
}

void *array_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size)
{
    size_t most = PTRDIFF_MAX / item_size / 2;
    if (extra > most || count > most - extra)
        return items;
    size_t wanted = *capacity < 8 ? 8 : *capacity * 2;
    if (wanted < count + extra)
        wanted = count + extra;
    size_t size = fill_huge_pages(wanted * item_size);
    void *grown = realloc(items, size);
    if (!grown)
        return items;
    prefer_huge_pages(grown, size);
    *capacity = wanted;
    return grown;
}

void *array_new(size_t count, size_t item_size)
{
    if (count > PTRDIFF_MAX / item_size)
        return NULL;
    size_t size = fill_huge_pages(count ? count * item_size : item_size);
    void *items = calloc(1, size);
    if (items) {
        prefer_huge_pages(items, size);
        fetch_small_pages(items, size);
    }
    return items;
}

/* Gathers at the front the items that beat the worst of the best so far, and sorts whenever that
 * has doubled the front. Most items cost one comparison. */
void array_sort_first(void *items, size_t count, size_t first, size_t item_size,
                      int (*compare)(const void *, const void *))
{
    if (!count || !first)
        return;
    char *bytes = items, spare[256];
    size_t front = first < count / 2 ? 2 * first : count;
    qsort(items, front, item_size, compare);
    if (front == count)
        return;
    size_t next = front;
    for (front = first; next < count; next++) {
        char *item = bytes + next * item_size;
        if (compare(item, bytes + (first - 1) * item_size) >= 0)
            continue;
        memcpy(spare, item, item_size);
        memcpy(item, bytes + front * item_size, item_size);
        memcpy(bytes + front * item_size, spare, item_size);
        if (++front == 2 * first) {
            qsort(items, front, item_size, compare);
            front = first;
        }
    }
    qsort(items, front, item_size, compare);
}
