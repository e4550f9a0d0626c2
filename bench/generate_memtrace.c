/* Writes a valid memtrace trace (version 2) of an imaginary program, shaped like the OCaml type
 * checker: deep stacks, many of them new, and blocks that mostly die young. A seed always gives the
 * same bytes. What the trace holds is printed as JSON, to check a reader against.
 *
 * With --steady=1 it is a service instead, which has 2,000 stacks and keeps about 20,000 blocks
 * live for as long as it runs. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "generator.h"

#define SITES 5000 /* numbered from 1; a site's number is its line and its slot in the cache */
#define SITES_PER_FUNCTION 4
#define SITES_PER_FILE 64
#define USUAL_DEPTH 85
#define DEPTH_LIMIT 400
#define YOUNG_LIMIT 40 /* sampled blocks between two minor collections */
#define OLD_LIMIT (1 << 20)

/* A steady stack is the main loop, then one of the handlers, then one of that handler's tasks. */
#define HANDLERS 40
#define TASKS 50
#define LOOP_DEPTH 4
#define HANDLER_DEPTH 6
#define TASK_DEPTH 2
#define STEADY_LIVE 20000

#define SAMPLE_RATE 1e-4
#define START_TIME UINT64_C(1700000000000000)
#define PID 4242
#define HEADER_SIZE 66
#define PACKET_LIMIT 32768
#define EVENT_LIMIT (32 + DEPTH_LIMIT * 11) /* bytes */

enum event_kind {
    EVENT_INFO,
    EVENT_LOCATION,
    EVENT_ALLOC,
    EVENT_PROMOTE,
    EVENT_COLLECT,
    EVENT_SMALL_ALLOC = 100,
};

struct writer {
    FILE *out;
    uint8_t packet[PACKET_LIMIT];
    size_t size;
    uint64_t packet_time, time;
    uint64_t packet_id, next_id;
    bool cached[SITES + 1];
    uint16_t predicted[SITES + 1];
};

struct block {
    uint64_t id, samples;
};

struct totals {
    uint64_t promotions, collections, samples, live_samples;
    uint64_t line_sum; /* over every frame of every sample */
};

struct program {
    uint64_t random;
    bool is_steady;
    uint16_t stack[DEPTH_LIMIT];
    size_t depth;
    struct block young[YOUNG_LIMIT], old[OLD_LIMIT];
    size_t young_count, old_count;
    struct totals totals;
    struct writer writer;
};

/* ---- The format ---- */

static void put(struct writer *writer, uint64_t value, size_t size)
{
    for (; size > 0; size--, value >>= 8)
        writer->packet[writer->size++] = (uint8_t)value;
}

/* Writes over bytes that were put before. */
static void patch(struct writer *writer, size_t offset, uint64_t value, size_t size)
{
    size_t end = writer->size;
    writer->size = offset;
    put(writer, value, size);
    writer->size = end;
}

static void put_vint(struct writer *writer, uint64_t value)
{
    if (value < 253) {
        put(writer, value, 1);
        return;
    }
    unsigned wider = (value > UINT16_MAX) + (value > INT32_MAX);
    put(writer, 253 + wider, 1);
    put(writer, value, 2U << wider);
}

static void put_string(struct writer *writer, const char *text)
{
    size_t size = strlen(text) + 1;
    memcpy(writer->packet + writer->size, text, size);
    writer->size += size;
}

static void flush_packet(struct writer *writer)
{
    size_t size = writer->size;
    writer->size = 0;
    put(writer, 0xC1FC1FC1, 4);
    put(writer, size * 8, 4);
    put(writer, writer->packet_time, 8);
    put(writer, writer->time, 8);
    put(writer, 0, 4);
    put(writer, 2, 2); /* the version */
    put(writer, PID, 8);
    put(writer, 0xFFFF, 4); /* no self-check */
    put(writer, 0, 8);
    put(writer, writer->packet_id, 8);
    put(writer, writer->next_id, 8);
    fwrite(writer->packet, 1, size, writer->out);
    writer->packet_time = writer->time;
    writer->packet_id = writer->next_id;
}

static void start_event(struct writer *writer, unsigned kind)
{
    if (writer->size > PACKET_LIMIT - EVENT_LIMIT)
        flush_packet(writer);
    put(writer, kind << 25 | (writer->time & 0x1FFFFFF), 4);
}

static uint64_t code_of(unsigned site)
{
    return 0x400000 + site * 24;
}

static void write_info(struct writer *writer)
{
    double rate = SAMPLE_RATE;
    uint64_t rate_bits;
    memcpy(&rate_bits, &rate, sizeof rate);
    start_event(writer, EVENT_INFO);
    put(writer, rate_bits, 8);
    put(writer, 64, 1);
    put_string(writer, "generate_memtrace");
    put_string(writer, "localhost");
    put_string(writer, "");
    put(writer, PID, 8);
    put_string(writer, "a generated trace");
    flush_packet(writer);
}

/* Every name is written out, which index 31 announces. */
static void write_locations(struct writer *writer)
{
    for (unsigned site = 1; site <= SITES; site++) {
        char name[64];
        start_event(writer, EVENT_LOCATION);
        put(writer, code_of(site), 8);
        put(writer, 1, 1);
        put(writer, site | 2 << 20 | UINT64_C(30) << 28 | UINT64_C(0x3FF) << 38, 6);
        snprintf(name, sizeof name, "src/unit%u.ml", site / SITES_PER_FILE);
        put_string(writer, name);
        snprintf(name, sizeof name, "App__Unit%u.step%u", site / SITES_PER_FILE,
                 site / SITES_PER_FUNCTION);
        put_string(writer, name);
    }
    flush_packet(writer);
}

/* Returns how many codewords it took. */
static size_t put_codewords(struct writer *writer, const uint16_t *sites, size_t count)
{
    size_t words = 0;
    for (size_t i = 0; i < count; words++) {
        unsigned site = sites[i];
        writer->predicted[i ? sites[i - 1] : 0] = site;
        i++;
        if (!writer->cached[site]) {
            writer->cached[site] = true;
            put(writer, site << 2 | 3, 2);
            put(writer, code_of(site), 8);
            continue;
        }
        unsigned run = 0;
        for (; i < count && run < UINT8_MAX && writer->predicted[sites[i - 1]] == sites[i]; i++)
            run++;
        put(writer, site << 2 | (run < 2 ? run : 2), 2);
        if (run >= 2)
            put(writer, run, 1);
    }
    return words;
}

static void write_alloc(struct writer *writer, uint64_t length, uint64_t samples,
                        const uint16_t *stack, size_t prefix, size_t depth)
{
    bool is_small = length <= 16 && samples == 1 && depth - prefix <= UINT8_MAX;
    start_event(writer, is_small ? EVENT_SMALL_ALLOC + length : EVENT_ALLOC);
    if (!is_small) {
        put_vint(writer, length);
        put_vint(writer, samples);
        put(writer, 0, 1); /* the minor heap */
    }
    put_vint(writer, prefix);
    size_t count_offset = writer->size, count_size = is_small ? 1 : 2;
    put(writer, 0, count_size);
    patch(writer, count_offset, put_codewords(writer, stack + prefix, depth - prefix), count_size);
    writer->next_id++;
}

static void write_fate(struct writer *writer, enum event_kind kind, struct block block)
{
    start_event(writer, kind);
    put_vint(writer, writer->next_id - 1 - block.id);
}

/* ---- The program ---- */

/* A site leads to one of four others. Nearly always, its own caller decides which. */
static uint16_t next_site(struct program *program)
{
    const uint16_t *end = program->stack + program->depth;
    unsigned site = program->depth > 0 ? end[-1] : 0, caller = program->depth > 1 ? end[-2] : 0;
    unsigned chance = random_below(&program->random, 96);
    uint64_t edge = site * 4 + (chance < 4 ? chance : caller % 4);
    return 1 + random_below(&edge, SITES);
}

/* Returns from some calls and makes others. The result is how many frames stayed. */
static size_t move_stack(struct program *program)
{
    uint64_t *random = &program->random;
    size_t returns = random_below(random, random_below(random, 256) == 0 ? DEPTH_LIMIT : 25);
    size_t calls = 1 + random_below(random, program->depth < USUAL_DEPTH ? 28 : 20);
    size_t prefix = program->depth > returns ? program->depth - returns : 0;
    for (program->depth = prefix; calls > 0 && program->depth < DEPTH_LIMIT; calls--) {
        uint16_t site = next_site(program);
        program->stack[program->depth++] = site;
    }
    return prefix;
}

static size_t move_steady_stack(struct program *program)
{
    unsigned task = random_below(&program->random, HANDLERS * TASKS);
    unsigned first_of_handler = 1 + LOOP_DEPTH + task / TASKS * HANDLER_DEPTH;
    unsigned first_of_task = 1 + LOOP_DEPTH + HANDLERS * HANDLER_DEPTH + task * TASK_DEPTH;
    uint16_t stack[LOOP_DEPTH + HANDLER_DEPTH + TASK_DEPTH];
    size_t depth = 0;
    for (unsigned i = 0; i < LOOP_DEPTH; i++)
        stack[depth++] = 1 + i;
    for (unsigned i = 0; i < HANDLER_DEPTH; i++)
        stack[depth++] = first_of_handler + i;
    for (unsigned i = 0; i < TASK_DEPTH; i++)
        stack[depth++] = first_of_task + i;

    size_t prefix = 0;
    while (prefix < program->depth && program->stack[prefix] == stack[prefix])
        prefix++;
    memcpy(program->stack, stack, sizeof stack);
    program->depth = depth;
    return prefix;
}

static void allocate(struct program *program)
{
    uint64_t *random = &program->random;
    struct writer *writer = &program->writer;
    uint64_t length = 1 + random_below(random, random_below(random, 64) == 0 ? 20000 : 8);
    struct block block = {.id = writer->next_id, .samples = 1 + length * SAMPLE_RATE};
    writer->time += random_below(random, 150);
    size_t prefix = program->is_steady ? move_steady_stack(program) : move_stack(program);
    write_alloc(writer, length, block.samples, program->stack, prefix, program->depth);

    program->young[program->young_count++] = block;
    program->totals.samples += block.samples;
    program->totals.live_samples += block.samples;
    for (size_t i = 0; i < program->depth; i++)
        program->totals.line_sum += block.samples * program->stack[i];
}

static void collect(struct program *program, struct block block)
{
    write_fate(&program->writer, EVENT_COLLECT, block);
    program->totals.collections++;
    program->totals.live_samples -= block.samples;
}

/* Promotes one young block in eight, collects the others, and sweeps a few old ones. */
static void collect_garbage(struct program *program)
{
    for (size_t i = 0; i < program->young_count; i++) {
        if (random_below(&program->random, 8) == 0 && program->old_count < OLD_LIMIT) {
            write_fate(&program->writer, EVENT_PROMOTE, program->young[i]);
            program->totals.promotions++;
            program->old[program->old_count++] = program->young[i];
        } else {
            collect(program, program->young[i]);
        }
    }
    program->young_count = 0;
    size_t kept = program->old_count > 2 ? program->old_count - 2 : 0;
    if (program->is_steady)
        kept = STEADY_LIVE;
    while (program->old_count > kept) {
        struct block *block = &program->old[random_below(&program->random, program->old_count)];
        collect(program, *block);
        *block = program->old[--program->old_count];
    }
}

static void run(struct program *program, uint64_t allocations)
{
    struct writer *writer = &program->writer;
    writer->size = HEADER_SIZE;
    writer->time = writer->packet_time = START_TIME;
    write_info(writer);
    write_locations(writer);
    while (writer->next_id < allocations) {
        allocate(program);
        if (program->young_count == YOUNG_LIMIT)
            collect_garbage(program);
    }
    flush_packet(writer);
}

static void print_totals(const struct program *program)
{
    const struct totals *totals = &program->totals;
    printf("{\"sample_rate\": %g, \"duration_us\": %" PRIu64 ", \"alloc_events\": %" PRIu64
           ", \"promote_events\": %" PRIu64 ", \"collect_events\": %" PRIu64
           ", \"total_samples\": %" PRIu64 ", \"live_samples_at_end\": %" PRIu64
           ", \"line_sum\": %" PRIu64 "}\n",
           SAMPLE_RATE, program->writer.time - START_TIME, program->writer.next_id,
           totals->promotions, totals->collections, totals->samples, totals->live_samples,
           totals->line_sum);
}

int main(int argc, char **argv)
{
    uint64_t allocations = 420000, seed = 1, steady = 0;
    const struct generator_option options[] = {
        {"allocations", &allocations}, {"seed", &seed}, {"steady", &steady}, {0}};
    FILE *out = generator_open(argc, argv, options);
    if (!out)
        return EXIT_FAILURE;
    struct program *program = calloc(1, sizeof *program);
    if (!program) {
        perror(argv[0]);
        fclose(out);
        return EXIT_FAILURE;
    }
    program->random = seed;
    program->is_steady = steady;
    program->writer.out = out;
    run(program, allocations);
    print_totals(program);
    free(program);
    return generator_close(out) ? EXIT_SUCCESS : EXIT_FAILURE;
}
