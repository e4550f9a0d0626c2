/* The unwinder is libgcc's, linked into the agent so that it shares no state with the program's. */
#include "agent/unwind.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include "agent/outlet.h"
#include "agent/runtime.h"

#define ROOM_NEEDED ((uintptr_t)12 << 10)
#define PROBE_STEP ((uintptr_t)4 << 10) /* no guard page is smaller */
#define NEARBY ((uintptr_t)64 << 10)

/* So many frames from malloc or free, a function of the runtime no longer explains the call. */
#define MANAGER_REACH 12
#define COLLECTOR_REACH 20

/* ---- Room on the stack ---- */

/* The kernel reads the mask before it rejects the command, and so changes nothing. */
static bool is_readable(uintptr_t address)
{
    return syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) == 0 || errno != EFAULT;
}

/* OCaml 4 turns an overflow into an exception only in OCaml code. One in here would be a crash. */
bool unwind_has_room(void)
{
    static THREAD_LOCAL uintptr_t known_low; /* the stack is known to reach down to here */
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    uintptr_t low = here - ROOM_NEEDED;
    if (low >= known_low && low - known_low < NEARBY)
        return true;
    for (uintptr_t address = here - PROBE_STEP; address >= low; address -= PROBE_STEP)
        if (!is_readable(address))
            return false;
    known_low = low;
    return true;
}

/* ---- Code in no file ---- */

/* When libgcc has no table for an address, it reads the code there, to see whether it returns from
 * a signal handler. A wrong table in some library's assembly can make that address anything, and
 * the program would crash. So the linker sends the look-up here, where such an address gets the
 * table of this function. A walk ends when it meets that. */
static __attribute__((noinline)) void unknown_code(void)
{
    __asm__ volatile("");
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
const void *__real__Unwind_Find_FDE(void *address, void *bases);
const void *__wrap__Unwind_Find_FDE(void *address, void *bases);

const void *__wrap__Unwind_Find_FDE(void *address, void *bases)
{
    const void *table = __real__Unwind_Find_FDE(address, bases);
    struct dl_find_object object;
    if (table || _dl_find_object(address, &object) == 0)
        return table;
    return __real__Unwind_Find_FDE(pointer_at((uintptr_t)unknown_code), bases);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* ---- Walks ---- */

struct walk {
    uintptr_t caller;
    struct native_stack *stack;
    bool may_be_runtime, is_runtime;
};

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *argument)
{
    struct walk *walk = argument;
    struct native_stack *stack = walk->stack;
    uintptr_t address = _Unwind_GetIP(context);
    uintptr_t function = _Unwind_GetRegionStart(context);
    if (stack->depth == 0 && address != walk->caller)
        return _URC_NO_REASON; /* the agent's own */
    if (address == 0)
        return _URC_END_OF_STACK;
    if (stack->depth == NATIVE_DEPTH_LIMIT) {
        stack->is_cut = true;
        return _URC_END_OF_STACK;
    }
    if (function == (uintptr_t)unknown_code) {
        stack->frames[stack->depth++] = KEY_UNKNOWN_CODE;
        return _URC_END_OF_STACK;
    }
    stack->frames[stack->depth++] = address;

    if (!walk->may_be_runtime)
        return _URC_NO_REASON;
    walk->is_runtime = runtime_manages_memory_in(function);
    if (stack->depth == MANAGER_REACH || runtime_changes_language_in(function))
        walk->may_be_runtime = false;
    return walk->is_runtime ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool unwind_allocation(uintptr_t caller, struct native_stack *stack)
{
    stack->depth = 0;
    stack->is_cut = false;
    struct walk walk = {caller, stack, .may_be_runtime = runtime != NULL};
    _Unwind_Backtrace(take_frame, &walk);
    if (stack->depth == 0)
        stack->frames[stack->depth++] = caller;
    return !walk.is_runtime;
}

struct search {
    size_t depth;
    bool is_found;
};

static _Unwind_Reason_Code look_at_frame(struct _Unwind_Context *context, void *argument)
{
    struct search *search = argument;
    uintptr_t function = _Unwind_GetRegionStart(context);
    search->is_found = runtime_manages_memory_in(function);
    if (search->is_found || function == (uintptr_t)unknown_code)
        return _URC_END_OF_STACK;
    return ++search->depth < COLLECTOR_REACH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

bool unwind_finds_collector(void)
{
    struct search search = {0};
    _Unwind_Backtrace(look_at_frame, &search);
    return search.is_found;
}
