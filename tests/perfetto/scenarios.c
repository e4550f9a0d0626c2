/* Uses of the library that the tests judge: scenarios NAME PATH. */
#include <errno.h>
#include <pftrace.h>
#include <stdlib.h>
#include <string.h>

struct tracks {
    pftrace_track process, thread, counter;
};

static struct tracks add_tracks(struct pftrace *t)
{
    pftrace_track process = pftrace_add_process(t, "machine", 40);
    pftrace_track thread = pftrace_add_thread(t, process, "cpu", 41);
    return (struct tracks){process, thread, pftrace_add_counter(t, process, "ram", "bytes")};
}

static void add_annotations(struct pftrace *t)
{
    static char long_text[20001];
    memset(long_text, 'x', sizeof long_text - 1);
    pftrace_arg_bool(t, "bool", true);
    pftrace_arg_int(t, "int", INT64_MIN);
    pftrace_arg_uint(t, "uint", INT64_MAX);
    pftrace_arg_double(t, "double", -2.5);
    pftrace_arg_string(t, "string", "outer");
    pftrace_arg_pointer(t, "pointer", 0xc0de);
    pftrace_arg_dict(t, "dict");
    pftrace_arg_string(t, "long", long_text);
    pftrace_arg_array(t, "array");
    pftrace_arg_int(t, NULL, 7);
    pftrace_arg_dict(t, NULL);
    pftrace_arg_string(t, "deep", "caf\xc3\xa9");
    pftrace_arg_close(t);
    pftrace_arg_close(t);
    pftrace_arg_int(t, "unclosed", 1);
}

static void features(struct pftrace *t)
{
    struct tracks on = add_tracks(t);
    pftrace_track device = pftrace_add_thread(t, pftrace_add_process(t, "other", 0), "device", 0);
    pftrace_begin(t, on.thread, "outer", 100);
    add_annotations(t);
    pftrace_begin(t, on.thread, "inner", 100);
    pftrace_flow(t, UINT64_MAX);
    pftrace_end(t, on.thread, 200);
    pftrace_arg_int(t, "result", 3);
    pftrace_end(t, on.thread, 300);

    pftrace_instant(t, device, "step", 400);
    pftrace_flow(t, UINT64_MAX);
    pftrace_instant(t, on.thread, "last", 500);
    pftrace_flow_end(t, UINT64_MAX);
    pftrace_begin(t, device, "unfinished", 600);
    pftrace_flow(t, UINT64_MAX);

    pftrace_count(t, on.counter, -5, 100);
    pftrace_count_double(t, on.counter, 0.25, 200);
    pftrace_count(t, pftrace_add_counter(t, 0, "global", NULL), 9, 50);
}

static void inline_features(struct pftrace *t)
{
    pftrace_set_interning(t, false);
    features(t);
}

/* More heap totals at one time than a packet takes. */
static void stacks(struct pftrace *t)
{
    struct tracks on = add_tracks(t);
    pftrace_frame frames[] = {pftrace_add_frame(t, "main"), 0};
    pftrace_stack stack = 0;
    for (int i = 0; i < 9000; i++) {
        frames[1] = pftrace_add_frame(t, "leaf");
        stack = pftrace_add_stack(t, frames, 2);
    }
    for (pftrace_stack each = 1; each <= stack; each++)
        pftrace_heap(t, on.process, each, &(struct pftrace_heap_totals){100, 10, 2, 1}, 1000);
    pftrace_heap(t, on.process, stack, &(struct pftrace_heap_totals){150, 100, 3, 2}, 2000);
    pftrace_sample(t, on.thread, 1, stack, 3000);
}

/* More different strings than the table holds, twice over. */
static void many_strings(struct pftrace *t)
{
    struct tracks on = add_tracks(t);
    for (int i = 0; i < 20000; i++) {
        char name[32];
        snprintf(name, sizeof name, "name %d", i);
        pftrace_instant(t, on.thread, name, i);
        pftrace_arg_string(t, "same", name);
    }
}

static void print_resident_memory(void)
{
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmRSS:", 6) == 0)
            printf("%ld\n", strtol(line + 6, NULL, 10));
    if (status)
        fclose(status);
}

static void long_run(struct pftrace *t)
{
    struct tracks on = add_tracks(t);
    for (int i = 1; i <= 500000; i++) {
        char name[32];
        snprintf(name, sizeof name, "name %d", i);
        pftrace_begin(t, on.thread, name, i);
        pftrace_end(t, on.thread, i);
        if (i == 50000 || i == 500000)
            print_resident_memory();
    }
}

static void show(struct pftrace *t, unsigned result)
{
    printf("%u %s\n", result, pftrace_error(t) ? pftrace_error(t) : "-");
    pftrace_clear_misuse(t);
}

static void misuse_tracks(struct pftrace *t, struct tracks on)
{
    show(t, pftrace_add_process(t, NULL, 0));
    show(t, pftrace_add_thread(t, on.thread, "x", 0));
    show(t, pftrace_add_counter(t, 99, "x", NULL));
    show(t, pftrace_begin(t, on.counter, "x", 0));
    show(t, pftrace_count(t, on.thread, 1, 0));
    show(t, pftrace_instant(t, 0, "x", 0));
    show(t, pftrace_add_stack(t, &(pftrace_frame){1}, 1));
    show(t, pftrace_sample(t, on.thread, 0, 1, 0));
    show(t, pftrace_heap(t, on.thread, 1, &(struct pftrace_heap_totals){0}, 0));
    show(NULL, pftrace_begin(NULL, on.thread, "x", 0));
}

static void misuse(struct pftrace *t)
{
    struct tracks on = add_tracks(t);
    misuse_tracks(t, on);
    show(t, pftrace_end(t, on.thread, 5));
    pftrace_begin(t, on.thread, "kept", 10);
    show(t, pftrace_arg_close(t));
    show(t, pftrace_arg_int(t, NULL, 1));
    show(t, pftrace_arg_string(t, "key", NULL));
    pftrace_arg_array(t, "array");
    show(t, pftrace_arg_int(t, "key", 1));
    show(t, pftrace_flow(t, 1));
    for (int depth = 1; depth < PFTRACE_NESTING_LIMIT; depth++)
        pftrace_arg_array(t, NULL);
    show(t, pftrace_arg_int(t, NULL, 1));
    show(t, pftrace_arg_array(t, NULL));
    show(t, pftrace_begin(t, on.thread, "early", 9));
    show(t, pftrace_arg_int(t, "key", 1));
    show(t, pftrace_instant(t, on.thread, "x", -1));
    show(t, pftrace_end(t, on.thread, 9));
    pftrace_begin(t, on.thread, NULL, 15);
    pftrace_end(t, on.thread, 20);
    pftrace_end(t, on.thread, 30);
}

static void misuse_timelines(struct pftrace *t)
{
    struct pftrace_timeline_frame frame = {.cookie = 1, .token = 2, .pid = 3};
    show(t, pftrace_timeline_start(t, (enum pftrace_timeline)0, &frame, 0));
    show(t, pftrace_timeline_start(t, PFTRACE_ACTUAL_DISPLAY, NULL, 0));
    show(t, pftrace_timeline_start(t, PFTRACE_ACTUAL_DISPLAY, &frame, -1));
    pftrace_timeline_start(t, PFTRACE_EXPECTED_DISPLAY, &frame, 0);
    show(t, pftrace_timeline_detail(t, PFTRACE_JANK_TYPE, 1));
    pftrace_timeline_start(t, PFTRACE_ACTUAL_DISPLAY, &frame, 0);
    show(t, pftrace_timeline_detail(t, (enum pftrace_detail)30, 1));
    show(t, pftrace_timeline_detail(t, PFTRACE_IS_BUFFER, 1));
    show(t, pftrace_timeline_detail(t, PFTRACE_JANK_TYPE, 0.5));
    show(t, pftrace_timeline_detail(t, PFTRACE_JANK_TYPE, 1e30));
    show(t, pftrace_timeline_detail(t, PFTRACE_PRESENT_DELAY_MILLIS, 0.5));
}

static int fail_second_write(void *calls, const void *data, size_t size)
{
    (void)data, (void)size;
    return ++*(int *)calls == 2 ? EPIPE : 0;
}

static void failing_callback(struct pftrace *unused)
{
    (void)unused;
    int calls = 0;
    struct pftrace *t = pftrace_open_callback(fail_second_write, &calls);
    many_strings(t);
    show(t, pftrace_instant(t, 2, "late", 0));
    printf("%u", pftrace_close(t));
    printf(" after %d writes\n", calls);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(struct pftrace *t);
    } scenarios[] = {
        {"features", features},
        {"inline-features", inline_features},
        {"stacks", stacks},
        {"many-strings", many_strings},
        {"long-run", long_run},
        {"misuse", misuse},
        {"misuse-timelines", misuse_timelines},
        {"failing-callback", failing_callback},
    };
    struct pftrace *t = argc == 3 ? pftrace_open(argv[2]) : NULL;
    if (!t)
        return 2;
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run(t);
    if (pftrace_flush(t) != PFTRACE_OK)
        puts(pftrace_error(t));
    pftrace_close(t);
    return 0;
}
