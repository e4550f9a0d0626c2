/* Built twice, with two values of NAME, to be loaded at the same address one after the other. */
#include <stdlib.h>

#ifndef NAME
#define NAME grab_inside
#endif

#define SIZE 10000000

long grab(void);
static void *volatile sink;

static __attribute__((noinline)) void NAME(void)
{
    sink = malloc(SIZE);
}

long grab(void)
{
    NAME();
    return SIZE;
}
