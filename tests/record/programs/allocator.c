/* Calls each of malloc's relatives from several threads, and prints what it has allocated and what
 * it still holds. It loads and unloads each library that is named. */
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define THREADS 4
#define ROUNDS 40000

static atomic_long allocated, held;
static void *volatile sink;

static __attribute__((noinline)) void *allocate(int way, size_t size)
{
    void *block = NULL;
    if (way == 0)
        block = malloc(size);
    else if (way == 1)
        block = calloc(size / 64, 64);
    else if (way == 2)
        block = aligned_alloc(64, size);
    else if (way == 3)
        block = memalign(128, size);
    else if (way == 4 && posix_memalign(&block, 256, size) != 0)
        abort();
    else if (way == 5)
        block = valloc(size);
    else if (way == 6)
        block = reallocarray(NULL, size / 64, 64);
    sink = block;
    return block;
}

static void *work(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        size_t size = (size_t)64 * (1 + i % 50);
        void *block = allocate(i % 7, size);
        allocated += (long)size;
        if (i % 3 == 0) {
            size *= 2;
            sink = block = realloc(block, size);
            allocated += (long)size;
        }
        if (i % 4 == 0)
            held += (long)size;
        else
            free(block);
    }
    return unused;
}

static void use_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    long (*function)(void) = library ? (long (*)(void))dlsym(library, "grab") : NULL;
    if (!function)
        abort();
    long size = function();
    allocated += size;
    held += size;
    dlclose(library);
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 1; i < argc; i++)
        use_library(argv[i]);
    printf("{\"allocated\": %ld, \"held\": %ld}\n", allocated, held);
    return 0;
}
