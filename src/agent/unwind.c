/* The unwinder is libgcc's, linked into the agent so that it shares no state with the program's. */
#include "agent/unwind.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include "agent/frame_rules.h"
#include "agent/outlet.h"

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

/* ---- The slow way up, which knows every kind of frame ---- */

struct visit {
    frame_visitor *visitor;
    void *context;
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *argument)
{
    const struct visit *visit = argument;
    uintptr_t address = _Unwind_GetIP(frame);
    uintptr_t function = _Unwind_GetRegionStart(frame);
    if (address == 0)
        return _URC_END_OF_STACK;
    if (function == (uintptr_t)unknown_code) {
        visit->visitor(visit->context, KEY_UNKNOWN_CODE, FUNCTION_PLAIN);
        return _URC_END_OF_STACK;
    }
    bool goes_on = visit->visitor(visit->context, address, runtime_role_of(function));
    return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void walk_slowly(frame_visitor *visitor, void *context)
{
    _Unwind_Backtrace(visit_frame, &(struct visit){visitor, context});
}

/* ---- The stack of an allocation ---- */

struct walk {
    uintptr_t caller;
    struct native_stack *stack;
    bool may_be_runtime, is_runtime;
};

static struct walk start_walk(uintptr_t caller, struct native_stack *stack)
{
    stack->depth = 0;
    stack->is_cut = false;
    return (struct walk){caller, stack, .may_be_runtime = true};
}

static bool take_frame(void *context, uintptr_t address, enum function_role role)
{
    struct walk *walk = context;
    struct native_stack *stack = walk->stack;
    if (stack->depth == 0 && address != walk->caller)
        return true; /* the agent's own */
    stack->is_cut = stack->depth == NATIVE_DEPTH_LIMIT;
    if (stack->is_cut)
        return false;
    stack->frames[stack->depth++] = address;

    walk->is_runtime = walk->may_be_runtime && role == FUNCTION_MANAGES_MEMORY;
    if (stack->depth == MANAGER_REACH || role == FUNCTION_CHANGES_LANGUAGE)
        walk->may_be_runtime = false;
    return !walk->is_runtime;
}

bool unwind_allocation(uintptr_t caller, struct native_stack *stack)
{
    struct walk walk = start_walk(caller, stack);
    if (!frame_rules_walk(take_frame, &walk)) {
        walk = start_walk(caller, stack);
        walk_slowly(take_frame, &walk);
    }
    if (stack->depth == 0)
        stack->frames[stack->depth++] = caller;
    return !walk.is_runtime;
}

/* ---- Who frees ---- */

struct search {
    size_t depth;
    bool is_found;
};

static bool look_at_frame(void *context, uintptr_t address, enum function_role role)
{
    (void)address;
    struct search *search = context;
    search->is_found = role == FUNCTION_MANAGES_MEMORY;
    return !search->is_found && ++search->depth < COLLECTOR_REACH;
}

bool unwind_finds_collector(void)
{
    struct search search = {0};
    if (!frame_rules_walk(look_at_frame, &search)) {
        search = (struct search){0};
        walk_slowly(look_at_frame, &search);
    }
    return search.is_found;
}
