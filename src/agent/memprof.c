/* When the agent is loaded, the runtime does not exist yet. So it borrows the hook that is called
 * on leaving a blocking section. That first happens while Stdlib opens its channels: before any of
 * the program's modules has run, and at a point where allocating is allowed.
 *
 * The sampler wants a record of five OCaml closures. These are static data, coloured black so that
 * the collector leaves them alone, and their code calls the C functions below. Those never allocate
 * in OCaml's heap. They must use little stack, since OCaml 4 only makes sure of 4 kB. */
#include "agent/memprof.h"

#include "agent/events.h"
#include "agent/gauges.h"
#include "agent/handover.h"
#include "agent/machine.h"
#include "agent/runtime.h"

/* The runtime copies each sample's stack, so its depth is limited to this many frames for each word
 * between two samples. Otherwise deep recursion would take quadratic time. */
#define FRAMES_PER_WORD 5
#define LEAST_DEPTH 200

#define BLACK_HEADER(words, tag) ((value)(words) << 10 | 3 << 8 | (tag))
#define CLOSURE_TAG 247
#define DOUBLE_TAG 253
#define ARITY_1_NO_ENVIRONMENT ((value)1 << 56 | 2 << 1 | 1)
#define NONE 1 /* and also () */
#define SOURCE_CUSTOM 2

#define FROM_CLOSURE __attribute__((used))

FROM_RUNTIME void (*caml_leave_blocking_section_hook)(void);
FROM_RUNTIME value caml_ml_domain_id(value unit);

static void (*runtime_hook)(void);
static size_t depth_limit;

static struct {
    value header;
    double number;
} boxed_rate = {BLACK_HEADER(1, DOUBLE_TAG), 0};

static value tagged(uint64_t number)
{
    return number << 1 | 1;
}

static uint64_t untagged(value number)
{
    return number >> 1;
}

/* The runtime reads the cell at once, so one for each thread is enough. */
static value some(value content)
{
    static THREAD_LOCAL value cell[2];
    cell[0] = BLACK_HEADER(1, 0);
    cell[1] = content;
    return (value)&cell[1];
}

/* ---- The callbacks ---- */

struct allocation {
    value samples, words, source;
    const value *backtrace;
};

static value take_allocation(const struct allocation *allocation, enum block_origin origin)
{
    /* This stands for a custom block's outside memory, which is counted where malloc gave it. */
    if (runtime->has_source && untagged(allocation->source) == SOURCE_CUSTOM)
        return NONE;

    size_t depth = allocation->backtrace[-1] >> 10;
    struct sample sample = {
        .origin = origin,
        .size = untagged(allocation->words),
        .samples = untagged(allocation->samples),
        .domain = caml_ml_domain_id ? untagged(caml_ml_domain_id(NONE)) : 0,
        .frames = allocation->backtrace,
        .depth = depth < depth_limit ? depth : depth_limit,
        .is_cut = depth > depth_limit,
    };
    if (!outlet_lock())
        return NONE;
    uint64_t id = events_allocate(&sample);
    outlet_unlock();
    return id ? some(tagged(id)) : NONE;
}

static void take_event(enum message_kind kind, value id)
{
    if (!outlet_lock())
        return;
    events_befall(kind, untagged(id));
    outlet_unlock();
}

FROM_CLOSURE static value on_minor_allocation(const struct allocation *allocation)
{
    return take_allocation(allocation, ORIGIN_MINOR);
}

/* A large block may have made the heap grow, with no collection to tell of it. */
FROM_CLOSURE static value on_major_allocation(const struct allocation *allocation)
{
    gauges_update();
    return take_allocation(allocation, ORIGIN_MAJOR);
}

FROM_CLOSURE static value on_promotion(value id)
{
    take_event(MESSAGE_PROMOTION, id);
    return some(id);
}

FROM_CLOSURE static value on_minor_death(value id)
{
    take_event(MESSAGE_RELEASE, id);
    return NONE;
}

/* Gc.full_major and Gc.compact call none of the collector's hooks when they end. */
FROM_CLOSURE static value on_major_death(value id)
{
    gauges_update();
    take_event(MESSAGE_RELEASE, id);
    return NONE;
}

#define CALLBACKS(ROW)                                                                             \
    ROW(on_minor_allocation)                                                                       \
    ROW(on_major_allocation)                                                                       \
    ROW(on_promotion)                                                                              \
    ROW(on_minor_death)                                                                            \
    ROW(on_major_death)

struct closure {
    value header;
    const char *code;
    value information;
};

#define AS_CLOSURE(function)                                                                       \
    __asm__(CLOSURE_CODE(function##_code, function));                                              \
    extern const char function##_code[] __attribute__((visibility("hidden")));                     \
    static struct closure function##_closure = {BLACK_HEADER(2, CLOSURE_TAG), function##_code,     \
                                                ARITY_1_NO_ENVIRONMENT};
CALLBACKS(AS_CLOSURE)

#define AS_FIELD(function) &function##_closure.code,
static struct {
    value header;
    const void *closures[5];
} tracker = {BLACK_HEADER(5, 0), {CALLBACKS(AS_FIELD)}};

/* ---- Starting ---- */

static void on_runtime_ready(void)
{
    caml_leave_blocking_section_hook = runtime_hook;
    runtime_hook();
    runtime_note_start();
    gauges_update();
    struct channel *channel = outlet_channel();
    if (channel) {
        channel->samples_ocaml = boxed_rate.number > 0;
        channel->has_heap = true;
    }
    if (boxed_rate.number == 0)
        return;

    /* One frame more than is kept shows that a stack was cut. */
    caml_memprof_start((value)&boxed_rate.number, tagged(depth_limit + 1), (value)tracker.closures);
    handover_prepare();
}

void memprof_await_runtime(double rate)
{
    boxed_rate.number = rate;
    depth_limit = STACK_DEPTH_LIMIT;
    if (rate * STACK_DEPTH_LIMIT > FRAMES_PER_WORD)
        depth_limit = (size_t)(FRAMES_PER_WORD / rate);
    if (depth_limit < LEAST_DEPTH)
        depth_limit = LEAST_DEPTH;
    runtime_hook = caml_leave_blocking_section_hook;
    caml_leave_blocking_section_hook = on_runtime_ready;
}
