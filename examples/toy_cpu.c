/* Traces a toy CPU with pftrace. The file is both C and C++.
 * SPDX-License-Identifier: MIT
 *
 *     cc toy_cpu.c $(pkg-config --cflags --libs pftrace) -o toy_cpu
 *     ./toy_cpu toy.pftrace
 *
 * Calls become slices, the accumulator a counter, and each byte sent to the serial port a flow
 * from the instruction to the device's own track. */
#include <pftrace.h>

#define CYCLE_NS 250 /* one instruction at 4 MHz */
#define SEND_NS 1000 /* one byte on the serial line */

enum opcode {
    LOAD_X,
    LOOP,
    ADD_X,
    OUT,
    CALL,
    RETURN,
    HALT
};

struct instruction {
    enum opcode opcode;
    unsigned operand;
    const char *label;
};

/* Sends the running sum of 3, 2 and 1. */
static const struct instruction program[] = {
    {LOAD_X, 3, "main"}, /* 0 */
    {CALL, 4, NULL},     /* 1 */
    {LOOP, 1, NULL},     /* 2: takes one from X, and jumps unless that leaves 0 */
    {HALT, 0, NULL},     /* 3 */
    {ADD_X, 0, "sum"},   /* 4 */
    {CALL, 7, NULL},     /* 5 */
    {RETURN, 0, NULL},   /* 6 */
    {OUT, 0, "send"},    /* 7 */
    {RETURN, 0, NULL},   /* 8 */
};

struct machine {
    unsigned pc, a, x, sp, stack[8];
    int64_t now;
    uint64_t bytes_sent;
    struct pftrace *trace;
    pftrace_track cpu, serial, accumulator;
};

static void enter(struct machine *m, unsigned address)
{
    m->pc = address;
    pftrace_begin(m->trace, m->cpu, program[address].label, m->now);
    pftrace_arg_pointer(m->trace, "pc", address);
    pftrace_arg_dict(m->trace, "registers");
    pftrace_arg_uint(m->trace, "a", m->a);
    pftrace_arg_uint(m->trace, "x", m->x);
    pftrace_arg_close(m->trace);
}

static void send_byte(struct machine *m)
{
    uint64_t flow = ++m->bytes_sent;
    pftrace_instant(m->trace, m->cpu, "out", m->now);
    pftrace_flow(m->trace, flow);

    pftrace_begin(m->trace, m->serial, "transmit", m->now + CYCLE_NS);
    pftrace_flow_end(m->trace, flow);
    pftrace_arg_int(m->trace, "byte", m->a);
    pftrace_end(m->trace, m->serial, m->now + CYCLE_NS + SEND_NS);
}

/* Runs one instruction. False once the machine has halted. */
static bool step(struct machine *m)
{
    const struct instruction *instruction = &program[m->pc++];
    m->now += CYCLE_NS;
    switch (instruction->opcode) {
    case LOAD_X:
        m->x = instruction->operand;
        break;
    case LOOP:
        if (--m->x)
            m->pc = instruction->operand;
        break;
    case ADD_X:
        m->a += m->x;
        pftrace_count(m->trace, m->accumulator, m->a, m->now);
        break;
    case OUT:
        send_byte(m);
        break;
    case CALL:
        m->stack[m->sp++] = m->pc;
        enter(m, instruction->operand);
        break;
    case RETURN:
        m->pc = m->stack[--m->sp];
        pftrace_end(m->trace, m->cpu, m->now);
        break;
    case HALT:
        pftrace_end(m->trace, m->cpu, m->now);
        return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    static struct machine machine;
    const char *path = argc > 1 ? argv[1] : "toy.pftrace";
    struct pftrace *trace = machine.trace = pftrace_open(path);
    if (!trace) {
        perror(path);
        return 1;
    }
    pftrace_track process = pftrace_add_process(trace, "Toy computer", 0);
    machine.cpu = pftrace_add_thread(trace, process, "CPU", 0);
    machine.serial = pftrace_add_thread(trace, process, "Serial port", 0);
    machine.accumulator = pftrace_add_counter(trace, process, "Accumulator", NULL);

    enter(&machine, 0);
    while (step(&machine))
        continue;

    /* The first failure is remembered, so this is the only check. */
    if (pftrace_flush(trace) != PFTRACE_OK)
        fprintf(stderr, "%s: %s\n", path, pftrace_error(trace));
    return pftrace_close(trace) == PFTRACE_OK ? 0 : 1;
}
