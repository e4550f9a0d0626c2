#include "read/formats.h"

#include <string.h>
#include <strings.h>

#include "read/ahead.h"

/* The only list of the formats. Of two readers that are equally sure of a file, the earlier wins.
 */
#define READERS(ROW)                                                                               \
    ROW(spacetime_reader)                                                                          \
    ROW(prof_spacetime_reader)                                                                     \
    ROW(memtrace_reader)                                                                           \
    ROW(recording_reader)                                                                          \
    ROW(stats_log_reader)                                                                          \
    ROW(mame_reader)                                                                               \
    ROW(pico_reader)

#define AS_DECLARATION(name) extern const struct reader name;
READERS(AS_DECLARATION)

#define AS_ADDRESS(name) &(name),
static const struct reader *const readers[] = {READERS(AS_ADDRESS)};

const struct reader *formats_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (strcasecmp(readers[i]->name, name) == 0)
            return readers[i];
    return NULL;
}

void formats_list_names(struct buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        buffer_printf(out, "%s%s", i ? ", " : "", readers[i]->name);
}

void formats_list_titles(struct buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (readers[i]->title)
            buffer_printf(out, "%s%s", i ? ", " : "", readers[i]->title);
}

static const struct reader *find_by_name(const char *name, struct error *err)
{
    const struct reader *reader = formats_find(name);
    if (reader)
        return reader;
    struct buffer names = {0};
    formats_list_names(&names);
    error_usage(err, "there is no input format '%s'; there are %s", name, buffer_text(&names));
    buffer_free(&names);
    return NULL;
}

static const struct reader *find_by_content(const uint8_t *head, size_t size)
{
    const struct reader *possible = NULL;
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        enum probe_result result = readers[i]->probe(head, size);
        if (result == PROBE_CERTAIN)
            return readers[i];
        if (result == PROBE_MAYBE && !possible)
            possible = readers[i];
    }
    return possible;
}

const struct reader *formats_choose(struct input *input, const struct read_options *options,
                                    struct error *err)
{
    size_t size;
    const uint8_t *head = input_peek(input, PROBE_SIZE, &size);
    if (size > PROBE_SIZE)
        size = PROBE_SIZE;
    if (size > 0 && options->format)
        return find_by_name(options->format, err);
    bool is_executable = size >= 4 && memcmp(head, "\177ELF", 4) == 0; /* it may hold any text */
    if (size > 0 && !is_executable) {
        const struct reader *reader = find_by_content(head, size);
        if (reader)
            return reader;
    }

    if (input_state(input, err) != INPUT_SOUND)
        return NULL;
    if (size == 0) {
        error_set(err, "the file is empty (a process that is killed early leaves nothing in it)");
        return NULL;
    }
    if (is_executable) {
        error_set(err, "this is an executable, not a profile: give it with -e");
        return NULL;
    }
    struct buffer titles = {0};
    formats_list_titles(&titles);
    error_set(err, "not a profile in a known format (%s or a .p file)", buffer_text(&titles));
    buffer_free(&titles);
    return NULL;
}

static struct profile *start_profile(const struct reader *reader, struct error *err)
{
    struct profile *profile = profile_new(err);
    if (!profile)
        return NULL;
    profile->format = reader->name;
    profile->traits = reader->traits;
    return profile;
}

/* Trouble in the input explains whatever the reader made of it. */
static bool check_input(const struct input *input, bool was_read, struct profile *profile,
                        struct error *err)
{
    struct error why;
    enum input_state state = input_state(input, &why);
    if (state == INPUT_SOUND)
        return was_read;
    if (state == INPUT_FAILED || !was_read)
        return error_set(err, "%s", why.message);
    profile->complete = false;
    return profile_warn(profile, err, "%s; what comes before is shown", why.message);
}

/* Takes over the profile. */
static struct profile *end_profile(const struct input *input, bool was_read,
                                   struct profile *profile, struct error *err)
{
    if (check_input(input, was_read, profile, err) && profile_finish(profile, err))
        return profile;
    profile_free(profile);
    return NULL;
}

struct profile *read_profile(struct input *input, const struct read_options *options,
                             struct error *err)
{
    const struct reader *reader = formats_choose(input, options, err);
    if (!reader)
        return NULL;
    struct profile *profile = start_profile(reader, err);
    if (!profile)
        return NULL;
    if (!input_is_seekable(input))
        input_read_ahead(input);
    bool was_read = reader->read(input, options, profile, err);
    return end_profile(input, was_read, profile, err);
}

struct profile *read_profile_further(struct input *input, struct bookmark *bookmark,
                                     struct error *err)
{
    uint64_t start = input_offset(input);
    if (start > bookmark->offset ||
        start + input_skip(input, bookmark->offset - start) < bookmark->offset) {
        error_set(err, "the file changed while it was being read");
        return NULL;
    }
    struct profile *profile = start_profile(bookmark->reader, err);
    if (!profile)
        return NULL;
    bool was_read = bookmark->read_more(bookmark, input, profile, err);
    return end_profile(input, was_read, profile, err);
}
