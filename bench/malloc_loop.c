/* malloc_loop COUNT: that many small blocks come and go, and nothing else happens. It is the worst
 * case for a recorder. */
#include <stdlib.h>

#define KEPT 1024

int main(int argc, char **argv)
{
    static void *volatile blocks[KEPT];
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    for (long i = 0; i < count; i++) {
        free(blocks[i % KEPT]);
        blocks[i % KEPT] = malloc(16 + i * 7 % 113);
    }
    return count > 0 ? 0 : 2;
}
