/* pprof's profile.proto, gzipped. The fields of a message may come in any order, so each string,
 * function and location is written when a sample first needs it, and nothing is held back. */
#include <string.h>

#include "base/text.h"
#include "export/export.h"
#include "export/filters.h"
#include "export/gzip.h"
#include "export/stacks.h"
#include "perfetto/wire.h"
#include "present/describe.h"
#include "present/notes.h"

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum {
    TYPE_NAME = 1,
    TYPE_UNIT = 2
};
enum {
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2
};
enum {
    MAPPING_ID = 1,
    MAPPING_LIMIT = 3,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_INLINE_FRAMES = 10,
};
enum {
    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_ADDRESS = 3,
    LOCATION_LINE = 4
};
enum {
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2
};
enum {
    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_SYMBOL = 3,
    FUNCTION_FILE = 4
};

#define THE_MAPPING 1
#define FLUSH_SIZE (1 << 16)

/* The names that pprof's options look for, in its usual order. Other metrics keep their own. */
static const struct {
    enum metric_role role;
    const char *type;
} heap_types[] = {
    {ROLE_ALLOCATED_BLOCKS, "alloc_objects"},
    {ROLE_ALLOCATED_BYTES, "alloc_space"},
    {ROLE_LIVE_BLOCKS, "inuse_objects"},
    {ROLE_LIVE_BYTES, "inuse_space"},
};

struct pprof {
    struct gzip *gzip;
    struct wire out;      /* whole fields of the profile */
    struct wire sample;   /* the sample and the location being built, */
    struct wire location; /* which may need further fields in `out` first */
    text_list metrics;
    struct names strings; /* a string's number is its index in the table */
    struct map functions; /* name and file to id */
    /* A location is a run of one frame's entries, of which --fold and --anywhere can leave some
     * out. Each run has a number, which is found by going from its frame through its entries. */
    struct map empty_runs;  /* frame to run */
    struct map longer_runs; /* run and the next entry's place in the frame, to run */
    struct map locations;   /* run to id */
    bool has_addresses;
    bool symbolised; /* whether any address has a line */
    struct buffer text;
    bool failed; /* for want of memory */
};

/* Names are printable, since pprof writes them to a terminal as they are. */
static name_id add_string(struct pprof *pprof, const char *text)
{
    if (!text || !*text)
        return 0;
    buffer_clear(&pprof->text);
    text_append_printable(&pprof->text, text);
    size_t size = pprof->text.size < NAME_LIMIT ? pprof->text.size : NAME_LIMIT;
    size_t known = pprof->strings.texts.count;
    struct error err;
    name_id id = names_add(&pprof->strings, buffer_text(&pprof->text), size, &err);
    if (id > known)
        wire_text(&pprof->out, PROFILE_STRING, names_text(&pprof->strings, id));
    pprof->failed |= !id || pprof->text.failed;
    return id;
}

static uint32_t add_function(struct pprof *pprof, const struct profile *profile,
                             const struct stack_entry *entry, bool inlined)
{
    name_id name = add_string(pprof, entry->group->name);
    name_id file =
        entry->position ? add_string(pprof, profile_name(profile, entry->position->file)) : 0;
    uint64_t key = (uint64_t)name << 32 | file;
    uint32_t id = map_get(&pprof->functions, key);
    if (id != MAP_NONE)
        return id;
    id = pprof->functions.count + 1;
    pprof->failed |= !map_put(&pprof->functions, key, id);

    name_id symbol = inlined ? 0 : add_string(pprof, profile_name(profile, entry->frame->symbol));
    size_t start = wire_open(&pprof->out, PROFILE_FUNCTION);
    wire_number(&pprof->out, FUNCTION_ID, id);
    wire_number(&pprof->out, FUNCTION_NAME, name);
    /* pprof shortens a name that equals its symbol, which would merge C++ overloads. */
    wire_number(&pprof->out, FUNCTION_SYMBOL, symbol == name ? 0 : symbol);
    wire_number(&pprof->out, FUNCTION_FILE, file);
    wire_close(&pprof->out, start);
    return id;
}

static void add_lines(struct pprof *pprof, const struct profile *profile,
                      const struct stack_entry *entries, size_t count)
{
    struct wire *location = &pprof->location;
    for (size_t i = 0; i < count; i++) {
        const struct position *position = entries[i].position;
        size_t start = wire_open(location, LOCATION_LINE);
        wire_number(location, LINE_FUNCTION,
                    add_function(pprof, profile, &entries[i], i + 1 < count));
        wire_number(location, LINE_NUMBER, position ? position->line : 0);
        wire_close(location, start);
    }
}

/* How many entries belong to the first one's frame. In recursion its positions start again. */
static size_t entries_of_frame(const struct stack_entry *entries, size_t available)
{
    size_t count = 1;
    while (count < available && entries[count].frame == entries[0].frame && entries[0].position &&
           entries[count].position > entries[count - 1].position)
        count++;
    return count;
}

/* The run that a map has for a key, or a new one; 0 on failure. */
static uint32_t find_run(struct pprof *pprof, struct map *runs, uint64_t key)
{
    uint32_t run = map_get(runs, key);
    if (run != MAP_NONE)
        return run;
    run = pprof->empty_runs.count + pprof->longer_runs.count + 1;
    return map_put(runs, key, run) ? run : 0;
}

/* Returns the id of the location for these entries of one frame; 0 on failure. */
static uint32_t find_location(struct pprof *pprof, const struct profile *profile,
                              const struct stack_entry *entries, size_t count)
{
    const struct frame *frame = entries->frame;
    uint32_t run = find_run(pprof, &pprof->empty_runs, (uintptr_t)frame);
    for (size_t i = 0; run && frame->position_count > 1 && i < count; i++) {
        uint32_t place = entries[i].position - frame_position(profile, frame, 0);
        run = find_run(pprof, &pprof->longer_runs, (uint64_t)run << 32 | place);
    }
    if (!run)
        return 0;
    uint32_t id = map_get(&pprof->locations, run);
    if (id != MAP_NONE)
        return id;
    id = pprof->locations.count + 1;
    if (!map_put(&pprof->locations, run, id))
        return 0;

    struct wire *location = &pprof->location;
    location->size = 0;
    wire_number(location, LOCATION_ID, id);
    bool has_address = frame->flags & FRAME_ADDRESS;
    pprof->has_addresses |= has_address;
    if (has_address) {
        wire_number(location, LOCATION_MAPPING, THE_MAPPING);
        wire_number(location, LOCATION_ADDRESS, frame->address - !!(frame->flags & FRAME_RETURN));
    }
    if (!has_address || count > 1 || strcmp(entries->group->key, KEY_UNKNOWN) != 0) {
        add_lines(pprof, profile, entries, count);
        pprof->symbolised |= has_address && (frame->symbol || frame->position_count);
    }
    wire_bytes(&pprof->out, PROFILE_LOCATION, location->data, location->size);
    return id;
}

static bool flush(struct pprof *pprof, struct error *err)
{
    if (pprof->failed || pprof->out.failed || pprof->sample.failed || pprof->location.failed)
        return error_memory(err);
    gzip_write(pprof->gzip, pprof->out.data, pprof->out.size);
    pprof->out.size = 0;
    return true;
}

/* pprof has no row for a sample without a location. */
static const struct group no_group = {.key = KEY_END, .name = NO_STACK_LABEL};
static const struct frame no_frame = {.caller = NO_FRAME};
static const struct stack_entry no_entry = {.group = &no_group, .frame = &no_frame};

static bool add_sample(void *context, const struct stack *stack, struct error *err)
{
    const struct stack_entry *entries = stack->depth ? stack->entries : &no_entry;
    size_t depth = stack->depth ? stack->depth : 1;
    struct pprof *pprof = context;
    struct wire *sample = &pprof->sample;
    sample->size = 0;

    size_t start = wire_open(sample, SAMPLE_LOCATIONS);
    for (size_t i = 0; i < depth;) {
        size_t count = entries_of_frame(&entries[i], depth - i);
        uint32_t id = find_location(pprof, stack->profile, &entries[i], count);
        if (!id)
            return error_memory(err);
        wire_varint(sample, id);
        i += count;
    }
    wire_close(sample, start);

    start = wire_open(sample, SAMPLE_VALUES);
    for (size_t i = 0; i < pprof->metrics.count; i++)
        wire_varint(sample, stack->values[i]);
    wire_close(sample, start);

    wire_bytes(&pprof->out, PROFILE_SAMPLE, sample->data, sample->size);
    return pprof->out.size < FLUSH_SIZE || flush(pprof, err);
}

/* A metric's place in `heap_types`, or the length of that. */
static size_t heap_type_of(const struct metric *metric)
{
    size_t i = 0;
    while (i < COUNT_OF(heap_types) && heap_types[i].role != metric->role)
        i++;
    return i;
}

static void add_sample_type(struct pprof *pprof, const struct metric *metric, bool is_default)
{
    size_t place = heap_type_of(metric);
    bool is_measure = units_quantity(metric->unit) != QUANTITY_COUNT;
    name_id type =
        add_string(pprof, place < COUNT_OF(heap_types) ? heap_types[place].type : metric->name);
    name_id unit = add_string(pprof, is_measure ? metric->unit : "count");

    size_t start = wire_open(&pprof->out, PROFILE_SAMPLE_TYPE);
    wire_number(&pprof->out, TYPE_NAME, type);
    wire_number(&pprof->out, TYPE_UNIT, unit);
    wire_close(&pprof->out, start);
    if (is_default)
        wire_number(&pprof->out, PROFILE_DEFAULT_SAMPLE_TYPE, type);
    if (!array_push(&pprof->metrics, metric->name))
        pprof->failed = true;
}

/* Whether a sample can have a value for both: they need the same stacks and the same moment. */
static bool goes_with(const struct export_request *request, const struct metric *metric,
                      const struct metric *chosen)
{
    const struct session *session = request->session;
    bool needs_blocks = block_filter_in_use(&request->query->blocks) ||
                        (chosen->kind == METRIC_WHOLE_RUN && query_cuts_run(request->query));
    if (needs_blocks && metric != chosen && metric->source == SOURCE_SERIES)
        return false;
    return metric->tree == chosen->tree &&
           (metric->kind == METRIC_WHOLE_RUN) == (chosen->kind == METRIC_WHOLE_RUN) &&
           (!session->base || profile_find_metric(session->base, metric->name));
}

static void add_sample_types(struct pprof *pprof, const struct export_request *request,
                             const struct metric *chosen)
{
    const struct profile *profile = request->session->profile;
    for (size_t place = 0; place <= COUNT_OF(heap_types); place++)
        for (size_t i = 0; i < profile->metric_count; i++) {
            const struct metric *metric = &profile->metrics[i];
            if (heap_type_of(metric) == place && goes_with(request, metric, chosen))
                add_sample_type(pprof, metric, metric == chosen);
        }
}

/* The standalone pprof names addresses from an ELF file only under one mapping of all memory, and
 * only if that claims to have no names yet. */
static void add_mapping(struct pprof *pprof, const struct session *session)
{
    const struct path_list *executables = &session->options.main.executables;
    name_id file = executables->count ? add_string(pprof, executables->items[0]) : 0;
    size_t start = wire_open(&pprof->out, PROFILE_MAPPING);
    wire_number(&pprof->out, MAPPING_ID, THE_MAPPING);
    wire_number(&pprof->out, MAPPING_LIMIT, UINT64_MAX);
    wire_number(&pprof->out, MAPPING_FILE, file);
    bool is_named = pprof->symbolised || !pprof->has_addresses;
    for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINE_FRAMES; flag++)
        wire_number(&pprof->out, flag, is_named);
    wire_close(&pprof->out, start);
}

/* What the samples are of, so that a part is not taken for the whole. */
static void add_comments(struct pprof *pprof, const struct session *session,
                         const struct query *query, const struct summary *summary)
{
    name_id comment = add_string(pprof, describe_summary(session->profile, summary).text);
    wire_number(&pprof->out, PROFILE_COMMENT, comment);
    struct buffer options = {0};
    if (session->base)
        buffer_printf(&options, " --base %s", session->base_name);
    filters_describe(query, " --", "", &options);
    if (query->fold)
        buffer_puts(&options, " --fold");
    if (options.size > 0 && !options.failed)
        wire_number(&pprof->out, PROFILE_COMMENT, add_string(pprof, options.data + 1));
    if (!session->profile->complete)
        wire_number(&pprof->out, PROFILE_COMMENT, add_string(pprof, "The profile is incomplete."));
    const char *warning = note_on_callers(session->profile);
    if (warning)
        wire_number(&pprof->out, PROFILE_COMMENT, add_string(pprof, warning));
    pprof->failed |= options.failed;
    buffer_free(&options);
}

static bool write_profile(struct pprof *pprof, const struct export_request *request,
                          struct error *err)
{
    const struct session *session = request->session;
    struct query query = export_query_by_function(request);
    const struct metric *metric = engine_metric(session->engine, &query, err);
    if (!metric)
        return false;

    wire_text(&pprof->out, PROFILE_STRING, "");
    add_sample_types(pprof, request, metric);
    if (pprof->failed)
        return error_memory(err);
    struct summary summary;
    if (!export_stacks(request, pprof->metrics.items, pprof->metrics.count, add_sample, pprof,
                       &summary, err))
        return false;
    add_mapping(pprof, session);
    add_comments(pprof, session, &query, &summary);
    return flush(pprof, err);
}

static bool write_pprof(const struct export_request *request, FILE *out, struct error *err)
{
    if (!export_check_known(request, err))
        return false;
    struct pprof pprof = {.gzip = gzip_open(out, err)};
    bool ok = pprof.gzip && write_profile(&pprof, request, err);
    if (ok)
        gzip_finish(pprof.gzip);
    gzip_free(pprof.gzip);
    wire_free(&pprof.out);
    wire_free(&pprof.sample);
    wire_free(&pprof.location);
    names_free(&pprof.strings);
    map_free(&pprof.functions);
    map_free(&pprof.locations);
    map_free(&pprof.empty_runs);
    map_free(&pprof.longer_runs);
    array_free(&pprof.metrics);
    buffer_free(&pprof.text);
    return ok;
}

const struct exporter pprof_exporter = {
    .name = "pprof",
    .file_name = "profile.pb.gz",
    .media_type = "application/gzip",
    .binary = true,
    .content = CONTENT_PPROF,
    .write = write_pprof,
};
