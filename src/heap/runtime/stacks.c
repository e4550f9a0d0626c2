/* A thread that has called C through the runtime has left word of where its frames start, and the
 * frame table then says exactly which slots are live. A thread that was stopped in OCaml code, or
 * in a [@@noalloc] external, has left none:
 *
 *     sp ->  the frame of the running function    any word may be a value: these are guesses
 *            a return address                     the first from which a walk reaches the end
 *            its caller's frame, and so on        exact
 */
#include "heap/runtime/stacks.h"

#define SEARCHED_WORDS 16384 /* for a return address; C frames may come before it */
#define SEARCH_ATTEMPTS 32
#define GUESSED_WORDS 128

/* The words of a fiber, and of the handler at its far end. */
enum {
    FIBER_SP = 0,
    FIBER_HANDLER = 2,
    HANDLER_CLOSURES = 3,
    HANDLER_PARENT = 3,
};

/* The words of a thread's record. */
enum {
    RECORD_DESCRIPTOR = 0,
    RECORD_NEXT = 1,
    /* OCaml 4 */
    RECORD_TOP_OF_STACK = 3,
    RECORD_OLD_LOCAL_ROOTS = 8,
    RECORD_OLD_EXCEPTION = 12,
    /* OCaml 5 */
    RECORD_FIBER = 4,
    RECORD_LOCAL_ROOTS = 6,
    RECORD_EXCEPTION = 9,
    RECORD_REGISTERS = 10,
};

/* Where a walk stands. OCaml 4 stores these three words in this order. */
struct frame_position {
    uint64_t sp; /* just above the return address; 0 at the end */
    uint64_t return_address;
    uint64_t registers; /* where they were saved, if the frame has called the collector */
};

struct walker {
    struct ocaml_heap *heap;
    const struct dump *dump;
    root_list *list;
    uint64_t fiber_end; /* OCaml 5 */
    uint64_t innermost; /* an address in the innermost function that was met */
    bool has_failed;    /* for want of memory */
};

static void add(struct walker *walker, enum root_kind kind, uint64_t value, uint64_t origin)
{
    if (!roots_add(walker->list, kind, value, origin))
        walker->has_failed = true;
}

/* ---- Frames ---- */

/* From the stack pointer that a fiber had when it called C. With frame pointers, one of those comes
 * before the return address. */
static struct frame_position enter_fiber(const struct walker *walker, uint64_t sp,
                                         uint64_t registers)
{
    if (sp == walker->fiber_end)
        return (struct frame_position){0};
    if (!frame_table_find(walker->heap->frames, dump_word(walker->dump, sp)))
        sp += WORD;
    return (struct frame_position){sp + WORD, dump_word(walker->dump, sp), registers};
}

/* Past the C frames of a callback. */
static struct frame_position skip_c_frames(const struct walker *walker, uint64_t sp)
{
    if (walker->heap->program->version->has_domains)
        return enter_fiber(walker, sp + 4 * WORD, dump_field(walker->dump, sp, 3));
    struct frame_position next;
    if (!dump_read(walker->dump, sp + 2 * WORD, &next, sizeof next))
        return (struct frame_position){.sp = sp};
    return next;
}

static void add_slots(struct walker *walker, const struct call_site *site,
                      struct frame_position frame)
{
    for (size_t i = 0; i < site->slot_count && heap_step(walker->heap); i++) {
        uint16_t offset;
        if (!dump_read(walker->dump, site->offsets + sizeof offset * i, &offset, sizeof offset))
            return;
        uint64_t slot = offset & 1 ? frame.registers + WORD * (offset >> 1) : frame.sp + offset;
        add(walker, ROOT_ON_STACK, dump_word(walker->dump, slot), frame.return_address - 1);
    }
}

/* Unless the frames lead to the end of the stack, this is false and adds nothing. */
static bool walk(struct walker *walker, struct frame_position frame)
{
    size_t count_before = walker->list->count;
    uint64_t innermost = frame.sp ? frame.return_address - 1 : 0;
    while (frame.sp) {
        const struct call_site *site = frame_table_find(walker->heap->frames, frame.return_address);
        struct frame_position next = frame;
        if (site && site->returns_to_c) {
            next = skip_c_frames(walker, frame.sp);
        } else if (site) {
            add_slots(walker, site, frame);
            next.sp += site->frame_size;
            next.return_address = dump_word(walker->dump, next.sp - WORD);
        }
        if ((next.sp && next.sp <= frame.sp) || !heap_step(walker->heap)) {
            walker->list->count = count_before;
            return false;
        }
        frame = next;
    }
    if (!walker->innermost)
        walker->innermost = innermost;
    return true;
}

static void walk_resting(struct walker *walker, struct frame_position frame)
{
    if (!walk(walker, frame))
        walker->heap->lost_stacks++;
}

/* ---- A thread that is running ---- */

static void guess_words(struct walker *walker, uint64_t start, size_t count)
{
    for (size_t i = 0; i < count && heap_step(walker->heap); i++)
        add(walker, ROOT_GUESSED, dump_field(walker->dump, start, i), walker->innermost);
}

static void guess_registers(struct walker *walker, const struct thread *thread)
{
    for (size_t i = 0; i < REGISTER_R15; i++) /* which points into the minor heap's free space */
        add(walker, ROOT_GUESSED, thread->registers[i], walker->innermost);
}

static void search_frames(struct walker *walker, const struct thread *thread, uint64_t sp)
{
    bool runs_ocaml = program_is_ocaml_code(walker->heap->program, thread->pc);
    if (runs_ocaml)
        walker->innermost = thread->pc;
    size_t attempts = 0;
    size_t count = 0;
    for (; count < SEARCHED_WORDS; count++) {
        uint64_t word = dump_field(walker->dump, sp, count);
        if (!walker->innermost && program_is_ocaml_code(walker->heap->program, word))
            walker->innermost = word;
        const struct call_site *site = frame_table_find(walker->heap->frames, word);
        if (!site || site->allocates)
            continue;
        struct frame_position frame = {sp + WORD * (count + 1), word, 0};
        if (++attempts > SEARCH_ATTEMPTS || walk(walker, frame))
            break;
    }
    if (count == SEARCHED_WORDS || attempts > SEARCH_ATTEMPTS)
        walker->heap->lost_stacks++;
    /* The return address may be a stale one in the running frame, which then goes on above it. */
    guess_registers(walker, thread);
    guess_words(walker, sp, count + GUESSED_WORDS / 4);
}

/* Each block has the next, a number of tables, their length, and the tables. */
static void add_local_roots(struct walker *walker, uint64_t block)
{
    const struct dump *dump = walker->dump;
    for (; block && heap_step(walker->heap); block = dump_word(dump, block)) {
        uint64_t table_count = dump_field(dump, block, 1);
        uint64_t length = dump_field(dump, block, 2);
        for (uint64_t i = 0; i < table_count && i < 5; i++) {
            uint64_t table = dump_field(dump, block, 3 + i);
            for (uint64_t j = 0; j < length && heap_step(walker->heap); j++)
                add(walker, ROOT_ON_STACK, dump_field(dump, table, j), walker->innermost);
        }
    }
}

/* ---- OCaml 4 ---- */

/* `top` is the address of the word that has the top of the stack, which the position follows. */
static struct frame_position position_after(const struct dump *dump, uint64_t top)
{
    struct frame_position frame = {0};
    (void)dump_read(dump, top + WORD, &frame, sizeof frame);
    return frame;
}

static void add_running_thread(struct walker *walker, uint64_t domain)
{
    const struct ocaml_heap *heap = walker->heap;
    uint64_t top = domain + WORD * heap->program->version->state.top_of_stack;
    struct frame_position frame = position_after(walker->dump, top);
    const struct thread *thread = dump_thread_below(walker->dump, dump_word(walker->dump, top));
    if (!thread) {
        walk_resting(walker, frame);
        return;
    }

    uint64_t sp = thread->registers[REGISTER_SP];
    bool is_intact =
        frame.sp > sp && dump_word(walker->dump, frame.sp - WORD) == frame.return_address;
    bool is_in_c = !program_is_ocaml_code(heap->program, thread->pc);
    if (!is_in_c || !(frame.sp == 0 || is_intact) || !walk(walker, frame)) {
        search_frames(walker, thread, sp);
        return;
    }
    /* In a [@@noalloc] external, the position may be intact and yet be that of an earlier call. */
    if (!thread->is_in_system_call) {
        guess_registers(walker, thread);
        guess_words(walker, frame.sp, frame.sp ? GUESSED_WORDS : 0);
    }
}

static void add_threads_of_4(struct walker *walker)
{
    struct ocaml_heap *heap = walker->heap;
    const struct dump *dump = walker->dump;
    uint64_t domain = heap->domains.items[0];
    add_running_thread(walker, domain);
    add_local_roots(walker, heap_state(heap, domain, local_roots));
    if (heap->thread_records.count == 0)
        return;

    uint64_t first = heap->thread_records.items[0].address;
    uint64_t record = first;
    do {
        walker->innermost = 0;
        if (dump_field(dump, record, RECORD_TOP_OF_STACK) !=
            heap_state(heap, domain, top_of_stack)) {
            walk_resting(walker, position_after(dump, record + WORD * RECORD_TOP_OF_STACK));
            add_local_roots(walker, dump_field(dump, record, RECORD_OLD_LOCAL_ROOTS));
        }
        add(walker, ROOT_ON_STACK, dump_field(dump, record, RECORD_DESCRIPTOR), 0);
        add(walker, ROOT_ON_STACK, dump_field(dump, record, RECORD_OLD_EXCEPTION), 0);
        record = dump_field(dump, record, RECORD_NEXT);
    } while (record && record != first && heap_step(heap));
}

/* ---- OCaml 5, where OCaml code runs on fibers, and C code on the thread's own stack ---- */

static bool is_in_fiber(const struct dump *dump, uint64_t fiber, uint64_t address)
{
    return fiber < address && address <= dump_field(dump, fiber, FIBER_HANDLER);
}

/* Gives the parent. */
static uint64_t add_handler(struct walker *walker)
{
    for (size_t i = 0; i < HANDLER_CLOSURES; i++)
        add(walker, ROOT_ON_STACK, dump_field(walker->dump, walker->fiber_end, i),
            walker->innermost);
    return dump_field(walker->dump, walker->fiber_end, HANDLER_PARENT);
}

static void add_resting_fibers(struct walker *walker, uint64_t fiber, uint64_t registers)
{
    while (fiber && heap_step(walker->heap)) {
        walker->fiber_end = dump_field(walker->dump, fiber, FIBER_HANDLER);
        walk_resting(walker,
                     enter_fiber(walker, dump_field(walker->dump, fiber, FIBER_SP), registers));
        fiber = add_handler(walker);
    }
}

/* The fiber's stack pointer if the thread has not stored that, and otherwise 0. Around the call of
 * a [@@noalloc] external it is kept in rbx, which the callee may have pushed. */
static uint64_t find_unstored_sp(struct walker *walker, const struct thread *thread, uint64_t fiber,
                                 uint64_t c_stack)
{
    const struct program *program = walker->heap->program;
    uint64_t sp = thread->registers[REGISTER_SP];
    if (is_in_fiber(walker->dump, fiber, sp))
        return sp;
    uint64_t caller = sp == c_stack ? thread->pc : dump_word(walker->dump, c_stack - WORD);
    if (!program_is_ocaml_code(program, caller))
        return 0;
    walker->innermost = caller;
    if (is_in_fiber(walker->dump, fiber, thread->registers[REGISTER_BX]))
        return thread->registers[REGISTER_BX];

    /* A frame pointer lies higher in the fiber. */
    uint64_t lowest = 0;
    for (size_t i = 1; i < GUESSED_WORDS && c_stack - WORD * i >= sp; i++) {
        uint64_t word = dump_word(walker->dump, c_stack - WORD * i);
        if (is_in_fiber(walker->dump, fiber, word) && (!lowest || word < lowest))
            lowest = word;
    }
    return lowest;
}

/* Once its OCaml code has returned, a domain no longer notes its C stack. A thread's record names
 * the fiber if the thread has ever yielded, and one that never has is the domain's first. */
static const struct thread *find_thread_outside_ocaml(struct ocaml_heap *heap, uint64_t domain)
{
    uint64_t fiber = heap_state(heap, domain, fiber);
    const struct thread *first = NULL;
    for (size_t i = 0; i < heap->thread_records.count && heap_step(heap); i++) {
        const struct thread_record *record = &heap->thread_records.items[i];
        if (dump_field(heap->dump, record->address, RECORD_FIBER) == fiber)
            return record->thread;
        if (record->domain == domain && (!first || record->thread->id < first->id))
            first = record->thread;
    }
    return first;
}

/* Gives the thread that has the domain, or NULL. */
static const struct thread *add_domain(struct walker *walker, uint64_t domain)
{
    struct ocaml_heap *heap = walker->heap;
    uint64_t fiber = heap_state(heap, domain, fiber);
    uint64_t c_stack = heap_state(heap, domain, c_stack);
    const struct thread *thread = c_stack ? dump_thread_below(walker->dump, c_stack)
                                          : find_thread_outside_ocaml(heap, domain);
    for (size_t i = 0; i < walker->dump->threads.count && heap_step(heap); i++)
        if (is_in_fiber(walker->dump, fiber, walker->dump->threads.items[i].registers[REGISTER_SP]))
            thread = &walker->dump->threads.items[i];

    walker->innermost = 0;
    uint64_t sp = thread ? find_unstored_sp(walker, thread, fiber, c_stack) : 0;
    if (sp) {
        walker->fiber_end = dump_field(walker->dump, fiber, FIBER_HANDLER);
        search_frames(walker, thread, sp);
        fiber = add_handler(walker);
    }
    add_resting_fibers(walker, fiber, heap_state(heap, domain, saved_registers));
    add_local_roots(walker, heap_state(heap, domain, local_roots));
    if (thread && !sp && !thread->is_in_system_call)
        guess_registers(walker, thread);
    return thread;
}

/* How much of a thread's record has been read. */
enum {
    STACK_READ,
    ALL_READ,
};

static void add_ring(struct walker *walker, uint64_t record, struct map *done)
{
    const struct dump *dump = walker->dump;
    for (; record && map_get(done, record) != ALL_READ && heap_step(walker->heap);
         record = dump_field(dump, record, RECORD_NEXT)) {
        walker->innermost = 0;
        if (map_get(done, record) != STACK_READ) {
            add_resting_fibers(walker, dump_field(dump, record, RECORD_FIBER),
                               dump_field(dump, record, RECORD_REGISTERS));
            add_local_roots(walker, dump_field(dump, record, RECORD_LOCAL_ROOTS));
        }
        add(walker, ROOT_ON_STACK, dump_field(dump, record, RECORD_DESCRIPTOR), 0);
        add(walker, ROOT_ON_STACK, dump_field(dump, record, RECORD_EXCEPTION), 0);
        walker->has_failed |= !map_put(done, record, ALL_READ);
    }
}

static void add_threads_of_5(struct walker *walker)
{
    struct ocaml_heap *heap = walker->heap;
    struct map done = {0};
    for (size_t i = 0; i < heap->domains.count; i++) {
        const struct thread *running = add_domain(walker, heap->domains.items[i]);
        for (size_t j = 0; j < heap->thread_records.count && heap_step(heap); j++)
            if (heap->thread_records.items[j].thread == running)
                walker->has_failed |=
                    !map_put(&done, heap->thread_records.items[j].address, STACK_READ);
    }
    for (size_t i = 0; i < heap->thread_records.count; i++)
        add_ring(walker, heap->thread_records.items[i].address, &done);
    map_free(&done);
}

/* ---- The whole ---- */

bool stacks_add_threads(root_list *list, struct ocaml_heap *heap)
{
    struct walker walker = {.heap = heap, .dump = heap->dump, .list = list};
    if (heap->program->version->has_domains)
        add_threads_of_5(&walker);
    else
        add_threads_of_4(&walker);
    return !walker.has_failed;
}

/* The field is the fiber's address plus 1, so that it looks like an integer. */
bool stacks_add_continuation(root_list *list, struct ocaml_heap *heap, uint64_t field)
{
    struct walker walker = {.heap = heap, .dump = heap->dump, .list = list};
    add_resting_fibers(&walker, field - 1, 0);
    return !walker.has_failed;
}
