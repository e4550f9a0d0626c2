/* Writes a valid Spacetime profile of a made-up program. With the defaults it resembles that of the
 * OCaml compiler at work: about 900 MB, in which sites keep appearing and few of them change.
 *
 *   --sites=N      stacks that allocate; the trie grows with them
 *   --snapshots=N
 *   --unchanged=N  further snapshots at the end, in which nothing changes
 *   --depth=N      the most frames in a stack
 *   --change=N     how many sites in a thousand change from one snapshot to the next
 *   --list=1       also print what was generated: MODE INDEX, then a line as from `profview print`
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "marshal_writer.h"
#include "spacetime_program.h"

struct generator {
    struct program program;
    struct writer writer;
    uint64_t list;
};

/* ---- The listing ---- */

static void list_value(const struct generator *g, const char *mode, uint64_t index, uint32_t node,
                       uint32_t part, uint64_t value)
{
    if (!g->list || !value)
        return;
    printf("%s %" PRIu64 " ", mode, index);
    for (const char *separator = ""; node;) {
        const struct node *frame = node_at(&g->program, node);
        if (frame->function < FUNCTION_COUNT) {
            printf("%s%" PRIu64, separator, site_address(frame->function, part));
            separator = ";";
        }
        part = frame->parent_part;
        node = frame->parent;
    }
    printf(" %" PRIu64 "\n", value);
}

/* ---- Snapshots ---- */

static uint64_t live_words(const struct site *site)
{
    return site->live_blocks * (uint64_t)(2 + site->part);
}

static void change_site(struct generator *g, struct site *site)
{
    uint64_t *random = &g->program.random;
    uint64_t blocks =
        random_below(random, 8) ? 1 : 1 + random_below(random, 1 << random_below(random, 8));
    site->allocated += blocks * (2 + site->part);
    site->live_blocks = random_below(random, 16) ? 0 : (uint32_t)blocks;
}

/* Sites that are near each other run together, so they change in bursts. */
static void change_sites(struct generator *g, size_t known, size_t count, uint64_t change)
{
    for (uint64_t left = known * change / 1000; left;) {
        size_t first = 1 + random_below(&g->program.random, (uint32_t)known);
        size_t end = first + 1 + random_below(&g->program.random, 16);
        for (size_t i = first; i < end && i <= known && left; i++, left--)
            change_site(g, site_at(&g->program, i));
    }
    for (size_t i = known + 1; i <= count; i++)
        change_site(g, site_at(&g->program, i));
}

static void write_snapshot(struct generator *g, uint64_t index, size_t count)
{
    uint64_t live_sites = 0, words = 0, allocated = 0;
    for (size_t i = 1; i <= count; i++) {
        const struct site *site = site_at(&g->program, i);
        live_sites += site->live_blocks > 0;
        words += live_words(site);
        allocated += site->allocated;
        list_value(g, "words", index, site->node, site->part, live_words(site));
        list_value(g, "blocks", index, site->node, site->part, site->live_blocks);
        list_value(g, "allocations", index, site->node, site->part, site->allocated);
    }
    write_integer(&g->writer, 0);
    put_block(&g->writer, 0, 6);
    put_time(&g->writer, 0.25 * (double)(index + 1));
    const uint64_t figures[9] = {allocated, words, words, index, index, words / 4, 1, 0, words / 4};
    put_block(&g->writer, 0, 9);
    for (size_t i = 0; i < 9; i++)
        put_integer(&g->writer, figures[i]);
    put_block(&g->writer, 0, 3 * live_sites);
    for (size_t i = 1; i <= count; i++) {
        if (site_at(&g->program, i)->live_blocks) {
            put_integer(&g->writer, i);
            put_integer(&g->writer, site_at(&g->program, i)->live_blocks);
            put_integer(&g->writer, live_words(site_at(&g->program, i)));
        }
    }
    put_integer(&g->writer, words);
    put_integer(&g->writer, words);
    for (size_t i = 1; i <= count; i++) {
        put_block(&g->writer, 0, 3);
        put_integer(&g->writer, i);
        put_integer(&g->writer, site_at(&g->program, i)->allocated);
    }
    put_integer(&g->writer, 0);
    write_value(&g->writer);
}

/* ---- Tables ---- */

static void put_frame(struct generator *g, uint32_t function, uint32_t part)
{
    char file[32];
    snprintf(file, sizeof file, "src/module%u.ml", function / 40);
    put_block(&g->writer, 0, 2);
    put_address(&g->writer, site_address(function, part));
    put_block(&g->writer, 0, 2);
    put_block(&g->writer, 0, 5);
    put_integer(&g->writer, 0);
    put_string(&g->writer, file);
    put_integer(&g->writer, 1 + function % 40 * PART_LIMIT + part);
    put_integer(&g->writer, 2);
    put_integer(&g->writer, 20 + part);
    put_integer(&g->writer, 0);
}

static void put_shape(struct generator *g, uint32_t function)
{
    put_block(&g->writer, 0, 2);
    put_address(&g->writer, function_address(function));
    for (uint32_t part = 0; part < g->program.functions[function].part_count; part++) {
        enum part_kind kind = g->program.functions[function].parts[part];

        put_block(&g->writer, 0, 2);
        put_block(&g->writer, kind, kind == DIRECT ? 2 : 1);
        put_address(&g->writer, site_address(function, part));
        if (kind == DIRECT)
            put_address(&g->writer, function_address(callee_of(function, part)));
    }
    put_integer(&g->writer, 0);
}

static void write_tables(struct generator *g)
{
    for (uint32_t function = 0; function < FUNCTION_COUNT; function++) {
        for (uint32_t part = 0; part < g->program.functions[function].part_count; part++) {
            put_block(&g->writer, 0, 2);
            put_frame(g, function, part);
        }
    }
    write_integer(&g->writer, 0);
    for (uint32_t function = 0; function < FUNCTION_COUNT; function++) {
        put_block(&g->writer, 0, 2);
        put_shape(g, function);
    }
    write_integer(&g->writer, 0);
}

/* ---- The trie ---- */

/* Something that is yet to be written. */
struct task {
    enum {
        TASK_NODE,
        TASK_PART,
        TASK_INTEGER
    } kind;
    uint32_t node;
    uint64_t number; /* a part, or the integer */
};

static void add_task(struct vector *tasks, struct task task)
{
    *(struct task *)extend(tasks, 1, sizeof task) = task;
}

static void put_shared(struct generator *g, const struct node *node)
{
    uint64_t distance = g->writer.objects + 1 - node->object;
    if (distance < 0x100)
        put_coded(&g->writer, 0x04, distance, 1);
    else if (distance < 0x10000)
        put_coded(&g->writer, 0x05, distance, 2);
    else
        put_coded(&g->writer, 0x06, distance, 4);
}

static void put_list_node(struct generator *g, uint32_t index, struct vector *tasks)
{
    const struct node *node = node_at(&g->program, index);
    uint32_t target = *slot_at(&g->program, index, 0);
    put_block(&g->writer, 1, 5);
    add_task(tasks, (struct task){TASK_INTEGER, 0, 0});
    if (node->function == LIST_C_ALLOCATION) {
        put_integer(&g->writer, C_ALLOCATOR * 2);
        add_task(tasks, (struct task){TASK_PART, index, 0});
        return;
    }
    bool is_callee = node->function == LIST_CALLEE;
    uint64_t calls = is_callee ? call_count(node->parent, node->parent_part) : 0;
    put_integer(
        &g->writer,
        (is_callee ? function_address(node_at(&g->program, target)->function) : C_MAIN) * 2 + 1);
    add_task(tasks, (struct task){TASK_INTEGER, 0, 0});
    add_task(tasks, (struct task){TASK_INTEGER, 0, calls});
    add_task(tasks, (struct task){TASK_NODE, target, 0});
}

/* The field at which a part of a node starts. */
static uint64_t field_of(const struct generator *g, uint32_t node, uint32_t part)
{
    static const unsigned fields[] = {[DIRECT] = 2, [INDIRECT] = 1, [ALLOCATION] = 3};
    uint32_t function = node_at(&g->program, node)->function;
    uint64_t field = function < FUNCTION_COUNT ? 2 : 1;
    for (size_t i = 0; i < part; i++)
        field += fields[g->program.functions[function].parts[i]];
    return field;
}

static void put_node(struct generator *g, uint32_t index, struct vector *tasks)
{

    struct node *node = node_at(&g->program, index);
    if (node->object) {
        put_shared(g, node);
        return;
    }
    node->object = (uint32_t)g->writer.objects + 1;
    if (node->function >= FUNCTION_COUNT) {
        put_list_node(g, index, tasks);
        return;
    }
    put_block(&g->writer, 0, field_of(g, index, g->program.functions[node->function].part_count));
    put_integer(&g->writer, function_address(node->function) / 2);
    put_shared(g, node);
    add_task(tasks, (struct task){TASK_PART, index, 0});
}

/* As in the runtime, each site links to the one before, which may so be written here first. A link
 * points just past an annotation word, which OCaml's GC must take for an infix header. */
static void put_allocation(struct generator *g, uint32_t annotation, struct vector *tasks)
{
    const struct site *site = site_at(&g->program, annotation);
    uint64_t header = annotation ? (field_of(g, site->node, site->part) + 1) << 10 | 0x3F9 : 0;
    put_integer(&g->writer, (uint64_t)annotation << 37 | header >> 1);
    put_integer(&g->writer, annotation ? site->allocated : 0);
    if (annotation <= 1) {
        put_integer(&g->writer, 0);
        return;
    }
    const struct site *before = site - 1;
    put_coded(&g->writer, 0x11, 8 * (field_of(g, before->node, before->part) + 1), 4);
    add_task(tasks, (struct task){TASK_NODE, before->node, 0});
}

static void put_part(struct generator *g, uint32_t node, uint32_t part, struct vector *tasks)
{
    uint32_t index = node_at(&g->program, node)->function,
             target = *slot_at(&g->program, node, part);
    const struct function *function = index < FUNCTION_COUNT ? &g->program.functions[index] : NULL;
    if (function && part + 1 < function->part_count)
        add_task(tasks, (struct task){TASK_PART, node, part + 1});
    if (!function || function->parts[part] == ALLOCATION) {
        put_allocation(g, target, tasks);
        return;
    }
    uint64_t calls = target ? call_count(node, part) : 0;
    list_value(g, "calls", 0, node, part, calls);
    if (function->parts[part] == DIRECT)
        add_task(tasks, (struct task){TASK_INTEGER, 0, calls});
    else
        list_value(g, "indirect-calls", 0, node, part, calls);
    if (target && target != LEAF)
        add_task(tasks, (struct task){TASK_NODE, target, 0});
    else
        put_integer(&g->writer, 0);
}

static void write_trie(struct generator *g)
{
    struct vector tasks = {0};
    add_task(&tasks, (struct task){TASK_NODE, 1, 0});
    while (tasks.count) {
        struct task task = ((struct task *)tasks.items)[--tasks.count];
        if (task.kind == TASK_NODE)
            put_node(g, task.node, &tasks);
        else if (task.kind == TASK_PART)
            put_part(g, task.node, (uint32_t)task.number, &tasks);
        else
            put_integer(&g->writer, task.number);
    }
    free(tasks.items);
    write_value(&g->writer);
}

static void write_profile(struct generator *g, uint64_t snapshots, uint64_t unchanged,
                          uint64_t change)
{
    write_integer(&g->writer, UINT64_C(1) << 48 | 0xACE00ACE);
    size_t known = 0;
    for (uint64_t i = 0; i < snapshots + unchanged; i++) {
        if (i < snapshots) {
            size_t count = (g->program.sites.count - 1) * (i + 1) / snapshots;
            change_sites(g, known, count, change);
            known = count;
        }
        write_snapshot(g, i, known);
    }
    write_integer(&g->writer, 1);
    put_time(&g->writer, 0.25 * (double)(snapshots + unchanged + 1));
    write_value(&g->writer);
    write_tables(g);
    write_integer(&g->writer, 1);
    write_trie(g);
    write_integer(&g->writer, 0);
}

int main(int argc, char **argv)
{
    static struct generator g = {.program.random = 1};
    uint64_t sites = 1100000, snapshots = 184, unchanged = 0, depth = 120, change = 10;
    const struct generator_option options[] = {
        {"sites", &sites},         {"snapshots", &snapshots},
        {"unchanged", &unchanged}, {"depth", &depth},
        {"change", &change},       {"seed", &g.program.random},
        {"list", &g.list},         {0}};
    g.writer.out = generator_open(argc, argv, options);
    if (!g.writer.out)
        return 2;
    program_run(&g.program, sites < SITE_LIMIT ? sites : SITE_LIMIT,
                depth < 2            ? 2
                : depth > UINT32_MAX ? UINT32_MAX
                                     : depth);
    write_profile(&g, snapshots, unchanged, change);
    program_free(&g.program);
    free(g.writer.body.items);
    return generator_close(g.writer.out) ? 0 : 1;
}
