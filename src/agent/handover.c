/* The program's calls of the runtime are bound when it is linked, so a preloaded library cannot
 * stand in for them. Instead, the first instructions of the two functions are replaced by a jump to
 * here. The first call puts them back, stops our sampler, and goes on as if nothing had happened.
 *
 * A system that forbids changing code leaves the functions alone. The program then gets an
 * exception from Gc.Memprof.start, unless it is recorded with --no-ocaml. */
#include "agent/handover.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/machine.h"
#include "agent/outlet.h"

#define UNIT 1

FROM_RUNTIME value caml_memprof_stop(value unit);
FROM_RUNTIME void caml_register_global_root(value *root);
FROM_RUNTIME void caml_remove_global_root(value *root);

static uint8_t start_code[JUMP_SIZE], stop_code[JUMP_SIZE];

/* Exchanges the start of a function with these bytes. */
static void swap_code(uintptr_t function, uint8_t code[JUMP_SIZE])
{
    int saved_errno = errno;
    size_t offset = function % (size_t)getpagesize();
    char *page = pointer_at(function - offset);
    if (mprotect(page, offset + JUMP_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0) {
        uint8_t before[JUMP_SIZE];
        memcpy(before, page + offset, JUMP_SIZE);
        memcpy(page + offset, code, JUMP_SIZE);
        memcpy(code, before, JUMP_SIZE);
        __builtin___clear_cache(page + offset, page + offset + JUMP_SIZE);
        mprotect(page, offset + JUMP_SIZE, PROT_READ | PROT_EXEC);
    }
    errno = saved_errno;
}

static void swap_both(void)
{
    swap_code((uintptr_t)caml_memprof_start, start_code);
    swap_code((uintptr_t)caml_memprof_stop, stop_code);
}

static void hand_over(void)
{
    static pthread_once_t restored = PTHREAD_ONCE_INIT;
    static atomic_bool is_stopped;
    pthread_once(&restored, swap_both);
    if (atomic_exchange(&is_stopped, true))
        return;
    caml_memprof_stop(UNIT);

    if (!outlet_lock())
        return;
    if (outlet_begin(MESSAGE_HANDOVER, 1)) {
        outlet_put_time();
        outlet_end();
    }
    outlet_unlock();
}

/* Stopping runs the callbacks that are due, so the collector may move the arguments. */
static value on_start(value rate, value depth, value tracker)
{
    caml_register_global_root(&rate);
    caml_register_global_root(&tracker);
    hand_over();
    caml_remove_global_root(&rate);
    caml_remove_global_root(&tracker);
    return caml_memprof_start(rate, depth, tracker);
}

static value on_stop(value unit)
{
    hand_over();
    return caml_memprof_stop(unit);
}

void handover_prepare(void)
{
    machine_jump(start_code, (uintptr_t)on_start);
    machine_jump(stop_code, (uintptr_t)on_stop);
    swap_both();
}
