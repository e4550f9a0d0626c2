#include "session/settings.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/ascii.h"
#include "base/buffer.h"
#include "base/text.h"
#include "query/pattern.h"
#include "read/open.h"

static const char *keep(struct settings *settings, const struct buffer *text, struct error *err)
{
    if (text->failed) {
        (void)error_memory(err);
        return NULL;
    }
    return names_text(&settings->texts, names_add_text(&settings->texts, buffer_text(text), err));
}

static bool add(struct settings *settings, text_list *list, const char *value, struct error *err)
{
    const char *kept = names_text(&settings->texts, names_add_text(&settings->texts, value, err));
    if (!kept)
        return false;
    if (!array_push(list, kept))
        return error_memory(err);
    return true;
}

static bool add_pattern(struct settings *settings, text_list *list, const char *pattern,
                        const struct profile *profile, struct error *err)
{
    if (!pattern_check(pattern, profile, err)) {
        err->kind = ERROR_FAILURE; /* the fault is in a file, not on the command line */
        return false;
    }
    return add(settings, list, pattern, err);
}

static bool add_source_dir(struct settings *settings, const char *folder, const char *value,
                           struct error *err)
{
    if (value[0] == '/')
        return add(settings, &settings->source_dirs, value, err);
    struct buffer path = {0};
    buffer_printf(&path, "%s/%s", folder, value);
    bool ok =
        path.failed ? error_memory(err) : add(settings, &settings->source_dirs, path.data, err);
    buffer_free(&path);
    return ok;
}

/* Cuts off a comment, the blanks at the end, and quotes. */
static char *trim_value(char *value)
{
    bool is_quoted = value[0] == '"' || value[0] == '\'';
    char *closing = is_quoted ? strrchr(value + 1, value[0]) : NULL;
    if (closing) {
        *closing = '\0';
        return value + 1;
    }
    size_t size = 0;
    for (size_t i = 0; value[i]; i++) {
        if (value[i] == '#' && (i == 0 || ascii_is_space(value[i - 1])))
            break;
        if (!ascii_is_space(value[i]))
            size = i + 1;
    }
    value[size] = '\0';
    return value;
}

/* The name may be written as an option, and be followed by = or a colon. */
static bool take_line(struct settings *settings, char *line, const char *folder,
                      const struct profile *profile, struct error *err)
{
    char *name = line + strspn(line, " \t");
    if (name[0] == '\0' || name[0] == '#')
        return true;
    name += strspn(name, "-");
    char *name_end = name + strcspn(name, " \t=:");
    char *value = name_end + strspn(name_end, " \t");
    if (*value == '=' || *value == ':')
        value += 1 + strspn(value + 1, " \t");
    value = trim_value(value);
    bool has_value = *value != '\0';
    *name_end = '\0';

    bool is_mine = strcasecmp(name, "mine") == 0;
    bool is_library = strcasecmp(name, "library") == 0;
    if (!is_mine && !is_library && strcasecmp(name, "source-dir") != 0)
        return error_set(err, "'%.100s' is not mine, library or source-dir", name);
    if (!has_value)
        return error_set(err, "%s needs a value", name);
    if (is_mine)
        return add_pattern(settings, &settings->mine, value, profile, err);
    if (is_library)
        return add_pattern(settings, &settings->library, value, profile, err);
    return add_source_dir(settings, folder, value, err);
}

static bool take_lines(struct settings *settings, struct input *input, const char *folder,
                       const struct profile *profile, struct error *err)
{
    struct line line;
    while (input_line(input, &line)) {
        if (input_split_line(input, &line))
            continue;
        char *text = strndup(line.text, line.size);
        if (!text)
            return error_memory(err);
        bool ok = take_line(settings, text, folder, profile, err);
        free(text);
        if (!ok)
            return error_prefix(err, "line %llu", (unsigned long long)line.number);
    }
    return input_state(input, err) == INPUT_SOUND;
}

bool settings_read(struct settings *settings, const char *folder, const struct profile *profile,
                   struct error *err)
{
    struct buffer name = {0};
    buffer_printf(&name, "%s/" SETTINGS_FILE, folder);
    const char *path = keep(settings, &name, err);
    buffer_free(&name);
    if (!path)
        return false;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;

    settings->path = path;
    struct input *input = input_open(path, NULL, err);
    if (!input)
        return error_prefix(err, "%s", path);
    bool ok = take_lines(settings, input, folder, profile, err);
    input_close(input);
    if (!ok)
        return error_prefix(err, "%s", path);
    return true;
}

void settings_free(struct settings *settings)
{
    array_free(&settings->library);
    array_free(&settings->mine);
    array_free(&settings->source_dirs);
    names_free(&settings->texts);
}
