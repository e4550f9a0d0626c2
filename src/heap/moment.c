#include "heap/moment.h"

#include "config.h"
#include "heap/capture.h"
#include "heap/memory/core.h"

#define PATIENCE 30000 /* milliseconds: compacting a large heap takes long */

static name_id copy_name(const struct holdings *holdings, name_id name, struct profile *profile,
                         struct error *err)
{
    return name ? names_add_text(&profile->names, names_text(&holdings->names, name), err) : 0;
}

static bool add_holders(const struct holdings *holdings, struct held *held, struct profile *profile,
                        struct error *err)
{
    for (uint32_t i = 0; i < holdings->holders.count; i++) {
        const struct holder *holder = &holdings->holders.items[i];
        name_id name = copy_name(holdings, holder->name, profile, err);
        name_id file = copy_name(holdings, holder->file, profile, err);
        uint32_t parent = holder->parent == NO_HOLDER ? 0 : holder->parent + 1;
        if (!name || (holder->file && !file))
            return false;
        if (!held_add_holder(held, parent, name, file, holder->line, err) ||
            !held_set_amounts(held, i + 1, holder->amounts, err))
            return false;
    }
    return held_end_snapshot(held, 0, holdings->totals, err);
}

static bool add_facts(const struct program *program, const struct holdings *holdings,
                      struct profile *profile, struct error *err)
{
    const struct role_facts *facts = &counter_roles[COUNTER_HEAP_SIZE];
    struct counter heap = {facts->name, facts->unit, COUNTER_HEAP_SIZE, {0}};
    if (!array_push(&profile->counters, heap) ||
        !array_push(&profile->counters.items[0].values, holdings->heap_bytes))
        return error_memory(err);
    if (!array_push(&profile->ticks, 0) || !array_push(&profile->snapshots, (struct axis_point){0}))
        return error_memory(err);
    for (size_t i = 0; i < holdings->warnings.count; i++)
        if (!profile_warn(profile, err, "%s",
                          names_text(&holdings->names, holdings->warnings.items[i])))
            return false;
    const char *executable = program->executable ? program->executable : "unknown";
    return profile_add_property(profile, "executable", false, err, "%.4096s", executable) &&
           profile_add_property(profile, "ocaml", false, err, "%s", program->version->name);
}

/* Frees the dump as soon as it can. */
static struct profile *make_profile(const char *format, struct inspector *inspector,
                                    struct dump *dump, int64_t pause, struct error *err)
{
    struct holdings holdings = {.totals.pause = pause};
    struct held held = {0};
    bool ok = snapshot_analyse(inspector, dump, NULL, &holdings, err);
    dump_free(dump);
    struct profile *profile = ok ? profile_new(err) : NULL;
    if (profile) {
        profile->format = format;
        ok = add_facts(&inspector->program, &holdings, profile, err) &&
             add_holders(&holdings, &held, profile, err) && held_add_metrics(&held, profile, err) &&
             held_add_counters(&held, profile, err) && profile_finish(profile, err);
    }
    held_free(&held);
    holdings_free(&holdings);
    if (ok)
        return profile;
    profile_free(profile);
    return NULL;
}

static struct inspector new_inspector(const struct moment_options *options)
{
    return (struct inspector){
        .glossary = {.folders = options->folders, .folder_count = options->folder_count}};
}

struct profile *moment_read_core(struct input *input, const struct moment_options *options,
                                 struct error *err)
{
    struct inspector inspector = new_inspector(options);
    struct file_places places = {"", options->executables, options->executable_count};
    struct dump dump = {0};
    bool ok = core_read(input, &dump, err) && inspector_prepare(&inspector, &dump, &places, err);
    if (ok && collector_is_moving(&inspector.signs, &dump))
        ok = error_set(err, "the core was made while the collector was moving blocks, so its heap "
                            "cannot be read: make another, or use `profview holders --pid`");
    struct profile *profile = ok ? make_profile("core", &inspector, &dump, 0, err) : NULL;
    dump_free(&dump);
    inspector_free(&inspector);
    return profile;
}

struct profile *moment_read_process(pid_t pid, const struct moment_options *options,
                                    struct error *err)
{
#ifdef HAVE_RECORDER
    struct inspector inspector = new_inspector(options);
    struct capture capture = {.pid = pid, .patience = PATIENCE};
    struct dump dump = {0};
    struct profile *profile = NULL;
    if (capture_take(&capture, &inspector, &dump, err))
        profile = make_profile("process", &inspector, &dump, capture.paused / 1000, err);
    dump_free(&dump);
    inspector_free(&inspector);
    return profile;
#else
    (void)pid, (void)options;
    (void)error_set(err, "this profview was built without the recorder, so it can read a core, but "
                         "not a running process");
    return NULL;
#endif
}
