/* Each function passes its call on to the next library that has it. That is the C library, or an
 * allocator such as jemalloc. glibc's other functions, such as strdup and reallocarray, and C++'s
 * new all come through these. */
#include "agent/allocator.h"

#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <stdlib.h>

#include "agent/native.h"

#define CALLER __builtin_return_address(0)
#define OUT_OF_LINE __attribute__((noinline, cold))
#define IN_ONE_CACHE_LINE __attribute__((aligned(64)))

static void free_before_start(void *block);

static struct {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    void (*free)(void *block);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    void *(*valloc)(size_t size);
    void *(*pvalloc)(size_t size);
} next = {.free = free_before_start};

/* The loader allocates before any constructor runs, so this cannot wait for one. A thread's first
 * allocation never takes the short path, which can therefore do without it. */
static void find_next(void)
{
    if (next.malloc)
        return;
    next.calloc = dlsym(RTLD_NEXT, "calloc");
    next.realloc = dlsym(RTLD_NEXT, "realloc");
    next.free = dlsym(RTLD_NEXT, "free");
    next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
    next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
    next.memalign = dlsym(RTLD_NEXT, "memalign");
    next.valloc = dlsym(RTLD_NEXT, "valloc");
    next.pvalloc = dlsym(RTLD_NEXT, "pvalloc");
    next.malloc = dlsym(RTLD_NEXT, "malloc");
}

static void free_before_start(void *block)
{
    find_next();
    next.free(block);
}

bool allocator_is_in_use(void)
{
    find_next();
    struct dl_find_object first, own;
    void *found = dlsym(RTLD_DEFAULT, "malloc");
    if (_dl_find_object(found, &first) != 0 || _dl_find_object(&next, &own) != 0)
        return false;
    if (first.dlfo_link_map == own.dlfo_link_map)
        return true;

    /* An executable that takes the address of malloc has a stub for it, which leads here. */
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    dladdr1(found, &info, (void **)&symbol, RTLD_DL_SYMENT);
    return !symbol || symbol->st_shndx == SHN_UNDEF;
}

static void *count(void *block, size_t size, const void *caller)
{
    if (native_passes_over(size))
        return block;
    return native_allocated(block, size, caller);
}

/* ---- The two that must be fast ---- */

OUT_OF_LINE static void *malloc_slowly(size_t size, const void *caller)
{
    find_next();
    return native_allocated(next.malloc(size), size, caller);
}

EXPORTED IN_ONE_CACHE_LINE void *malloc(size_t size)
{
    if (native_passes_over(size))
        return next.malloc(size);
    return malloc_slowly(size, CALLER);
}

OUT_OF_LINE static void free_slowly(void *block)
{
    native_released(native_withdraw(block));
    next.free(block);
}

EXPORTED IN_ONE_CACHE_LINE void free(void *block)
{
    if (native_may_be_sampled(block))
        free_slowly(block);
    else
        next.free(block);
}

/* ---- The rest ---- */

EXPORTED void *calloc(size_t items, size_t size)
{
    find_next();
    return count(next.calloc(items, size), items * size, CALLER);
}

/* The old block ends, and a new one begins at the line that calls realloc. */
EXPORTED void *realloc(void *old, size_t size)
{
    find_next();
    uint64_t id = native_may_be_sampled(old) ? native_withdraw(old) : 0;
    void *block = next.realloc(old, size);
    if (id && !block && size > 0)
        native_restore(old, id);
    else if (id)
        native_released(id);
    return count(block, size, CALLER);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    find_next();
    int failure = next.posix_memalign(block, alignment, size);
    if (!failure)
        count(*block, size, CALLER);
    return failure;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    find_next();
    return count(next.aligned_alloc(alignment, size), size, CALLER);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    find_next();
    return count(next.memalign(alignment, size), size, CALLER);
}

EXPORTED void *valloc(size_t size)
{
    find_next();
    return count(next.valloc(size), size, CALLER);
}

EXPORTED void *pvalloc(size_t size)
{
    find_next();
    return count(next.pvalloc(size), size, CALLER);
}
