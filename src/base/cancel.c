#include "base/cancel.h"

#include <time.h>

#define QUESTION_INTERVAL 5 /* milliseconds; asking may take a system call */

#ifndef CLOCK_MONOTONIC_COARSE
#define CLOCK_MONOTONIC_COARSE CLOCK_MONOTONIC
#endif

static _Thread_local struct cancel *current;

struct cancel *cancel_use(struct cancel *cancel)
{
    struct cancel *before = current;
    current = cancel;
    return before;
}

struct cancel *cancel_current(void)
{
    return current;
}

static void ask_if_due(struct cancel *cancel)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    int64_t now = (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (now < cancel->next_question)
        return;
    cancel->next_question = now + QUESTION_INTERVAL;
    if (cancel->is_unwanted(cancel->context))
        cancel->called_off = true;
}

bool cancel_check(struct error *err)
{
    struct cancel *cancel = current;
    if (!cancel)
        return true;
    if (!cancel->called_off)
        ask_if_due(cancel);
    if (cancel->called_off)
        return error_set(err, "the work was called off");
    return true;
}
