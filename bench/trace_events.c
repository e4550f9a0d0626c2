/* Writes slices through pftrace as an emulator would: trace_events plain|annotated SLICES PATH. */
#include <stdlib.h>
#include <string.h>

#include "perfetto/pftrace.h"

#define FUNCTION_COUNT 256

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: trace_events plain|annotated SLICES PATH\n", stderr);
        return 2;
    }
    bool annotated = strcmp(argv[1], "annotated") == 0;
    long slices = strtol(argv[2], NULL, 10);
    char names[FUNCTION_COUNT][24];
    for (int i = 0; i < FUNCTION_COUNT; i++)
        snprintf(names[i], sizeof names[i], "routine_%04x", i * 251);

    struct pftrace *trace = pftrace_open(argv[3]);
    pftrace_track cpu = pftrace_add_thread(trace, pftrace_add_process(trace, "bench", 0), "CPU", 0);
    for (long i = 0; i < slices; i++) {
        pftrace_begin(trace, cpu, names[i % FUNCTION_COUNT], i * 1000);
        if (annotated) {
            pftrace_arg_pointer(trace, "pc", i & 0xffff);
            pftrace_arg_int(trace, "a", i & 0xff);
            pftrace_arg_bool(trace, "carry", i & 1);
        }
        pftrace_end(trace, cpu, i * 1000 + 750);
    }
    if (pftrace_flush(trace) != PFTRACE_OK)
        fprintf(stderr, "%s: %s\n", argv[3], pftrace_error(trace));
    return pftrace_close(trace) != PFTRACE_OK;
}
