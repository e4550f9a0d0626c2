#include "record/statements.h"

#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* From a time on the monotonic clock. */
static void write_start_time(struct encoder *encoder, uint64_t start_time)
{
    struct timespec wall, monotonic;
    clock_gettime(CLOCK_REALTIME, &wall);
    clock_gettime(CLOCK_MONOTONIC, &monotonic);
    time_t seconds = wall.tv_sec - (monotonic.tv_sec - (time_t)(start_time / 1000000000));
    struct tm date;
    char text[64];
    if (gmtime_r(&seconds, &date) && strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &date))
        encoder_fact(encoder, "start_time", text);
}

static const char *describe_samples(unsigned abilities)
{
    bool has_malloc = abilities & SAMPLES_MALLOC;
    if (abilities & SAMPLES_OCAML)
        return has_malloc ? "OCaml's heap and malloc" : "OCaml's heap";
    if (!has_malloc)
        return "nothing";
    return abilities & RUNS_OCAML ? "only malloc" : "only malloc, as this is not an OCaml program";
}

void statements_write_facts(struct encoder *encoder, const struct opening *opening,
                            uint64_t start_time, unsigned abilities, const char *version)
{
    encoder_fact(encoder, "executable", opening->executable);
    encoder_fact(encoder, "command", opening->command);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    encoder_fact(encoder, "host", host);
    encoder_number_fact(encoder, "pid", opening->pid);
    if (!opening->is_root)
        encoder_number_fact(encoder, "parent_pid", opening->status.parent_pid);
    write_start_time(encoder, start_time);
    if (abilities & RUNS_OCAML) {
        char text[128];
        snprintf(text, sizeof text, "%s%s", version, abilities & RUNS_BYTECODE ? ", bytecode" : "");
        encoder_fact(encoder, "ocaml", text);
    }
    encoder_fact(encoder, "sampled", describe_samples(abilities));
}

const char *statements_find_lack(const struct opening *opening, unsigned abilities)
{
    if (opening->is_attached)
        return NULL;
    if (!opening->has_agent)
        return "no allocations are sampled, since the recorder's library could not be loaded into "
               "the process: it is statically linked or setuid, lost LD_PRELOAD, or failed to "
               "start";
    if (!(abilities & SAMPLES_MALLOC))
        return "malloc is not sampled, since the executable has an allocator of its own: link that "
               "as a shared library, or leave it out";
    if (abilities & RUNS_BYTECODE)
        return "OCaml's allocations are not sampled in bytecode, only malloc and the sizes: build "
               "a native executable";
    if ((abilities & RUNS_OCAML) && !(abilities & HAS_SAMPLER))
        return "this version of OCaml has no sampler, so its allocations are not recorded: "
               "build with OCaml 4.11 to 4.14, or with 5.3 or later";
    return NULL;
}

void statements_describe_ending(struct buffer *out, const struct closing *closing)
{
    int status = closing->status;
    switch (closing->ending) {
    case ENDING_STATUS:
        if (WIFSIGNALED(status))
            buffer_printf(out, "killed by signal %d (%s)", WTERMSIG(status),
                          strsignal(WTERMSIG(status)));
        else
            buffer_printf(out, "exited with status %d", WEXITSTATUS(status));
        break;
    case ENDING_EXEC:
    case ENDING_AGENT_CAME:
        buffer_puts(out, "executed another program");
        break;
    case ENDING_ABANDONED:
    case ENDING_LEFT:
    case ENDING_DETACHED:
        buffer_puts(out, "was still running");
        break;
    case ENDING_UNKNOWN:
        buffer_puts(out, "exited or was killed");
        break;
    }
}

const char *statements_warn_of_ending(enum ending ending)
{
    if (ending_is_exec(ending))
        return "the process went on to execute another program, which has a recording of its own";
    if (ending == ENDING_ABANDONED)
        return "the recording ends early: profview was stopped or could not keep up, or the "
               "program ran out of memory";
    return NULL;
}
