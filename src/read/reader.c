#include "read/reader.h"

#include <string.h>

#include "base/buffer.h"
#include "read/ahead.h"

/* Of two that are equally sure, the earlier wins. */
static const struct reader *const readers[] = {
    &spacetime_reader, &prof_spacetime_reader, &memtrace_reader,
    &stats_log_reader, &mame_reader,           &pico_reader,
};

static const struct reader *find_by_name(const char *name, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (strcmp(readers[i]->name, name) == 0)
            return readers[i];
    struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", readers[i]->name);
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

const struct reader *reader_choose(struct input *input, const struct read_options *options,
                                   struct error *err)
{
    size_t size;
    const uint8_t *head = input_peek(input, PROBE_SIZE, &size);
    if (size && options->format)
        return find_by_name(options->format, err);
    bool is_executable = size >= 4 && memcmp(head, "\177ELF", 4) == 0; /* it may hold any text */
    const struct reader *reader = size && !is_executable
                                      ? find_by_content(head, size < PROBE_SIZE ? size : PROBE_SIZE)
                                      : NULL;
    if (reader || input_state(input, err) != INPUT_SOUND)
        return reader;
    if (!size)
        error_set(err, "the file is empty (a process that is killed early leaves nothing in it)");
    else if (is_executable)
        error_set(err, "this is an executable, not a profile: give it with -e");
    else
        error_set(err, "not a profile in a known format (Spacetime, memtrace, a MAME trace, an "
                       "RP2040 capture, a Genode log or a .p file)");
    return NULL;
}

/* Trouble in the input explains whatever the reader made of it. */
static bool run_reader(const struct reader *reader, struct input *input,
                       const struct read_options *options, struct profile *profile,
                       struct error *err)
{
    struct error why;
    profile->format = reader->name;
    if (!input_is_seekable(input))
        input_read_ahead(input);
    bool ok = reader->read(input, options, profile, err);
    enum input_state state = input_state(input, &why);
    if (state == INPUT_SOUND)
        return ok;
    if (state == INPUT_FAILED || !ok)
        return error_set(err, "%s", why.message);
    profile->complete = false;
    return profile_warn(profile, err, "%s; what comes before is shown", why.message);
}

struct profile *read_profile(struct input *input, const struct read_options *options,
                             struct error *err)
{
    const struct reader *reader = reader_choose(input, options, err);
    struct profile *profile = reader ? profile_new(err) : NULL;
    if (profile && run_reader(reader, input, options, profile, err) && profile_finish(profile, err))
        return profile;
    profile_free(profile);
    return NULL;
}
