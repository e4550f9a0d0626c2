/* A program for test_header.py, in the C that is also C++. Its clock moves only in work(), so that
 * the times are known, and wraps on the way. */
#include <stdint.h>
#include <stdio.h>

static uint32_t now = UINT32_MAX - 1000;

#define PROFILE_CLOCK() now
#define PROFILE_OUTPUT(text) fputs(text, stdout)
#include "../../data/include/profview_profile.h"

static void work(uint32_t microseconds)
{
    now += microseconds;
}

static int step(int round)
{
    PROFILE_FUNCTION();
    work(100);
    if (round % 2)
        return 1;
    PROFILE_SCOPE_COLOR("even \"rounds\" \\STATE\\", "gold");
    work(400);
    return 0;
}

int main(void)
{
    PROFILE_FUNCTION();
    puts("booting");
    for (int round = 0; round < 5; round++)
        step(round);
    work(7);
    return 0;
}
