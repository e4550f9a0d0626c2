/* What most commands share. */
#include "cli/command.h"

#include <stdio.h>
#include <string.h>

#include "base/output.h"
#include "base/text.h"
#include "cli/needs.h"
#include "present/describe.h"
#include "present/empty_words.h"
#include "present/notes.h"

#define PAGE_WIDTH 100

void command_warn(const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    fputs("profview: warning: ", stderr);
    text_print(stderr, buffer_text(&text));
    fputc('\n', stderr);
    buffer_free(&text);
}

static void print_warnings(const char *path, struct profile *profile, const struct query *query)
{
    if (!profile)
        return;
    for (size_t i = 0; i < profile->warnings.count; i++)
        command_warn("%s: %s", session_path_name(path), profile->warnings.items[i]);

    /* An export or a JSON document has no other place to say this. If the blocks cannot be read,
     * the query itself will fail. */
    if (!query->blocks.has_domain || !profile->traits.has_blocks)
        return;
    struct error ignored;
    bool is_found;
    if (!domains_find(profile, query->blocks.domain, &is_found, &ignored) || is_found)
        return;
    const char *note = note_on_domains(profile);
    command_warn("%s: --domain %u selects nothing, since no sampled block has that domain.%s%s",
                 session_path_name(path), query->blocks.domain, note ? " " : "", note ? note : "");
}

struct session *command_open(const struct arguments *arguments, struct error *err)
{
    const struct activity *before = error_set_activity(&activity_reading);
    struct session *session = session_open(&arguments->session, err);
    error_set_activity(before);
    if (!session)
        return NULL;
    if (!needs_check_session(session, arguments, err)) {
        session_close(session);
        return NULL;
    }
    print_warnings(session->options.main.path, session->profile, &arguments->query);
    print_warnings(session->options.base.path, session->base, &arguments->query);
    return session;
}

bool command_print_json(json_t *document, struct error *err)
{
    struct buffer text = {0};
    bool ok = document && report_dump(document, true, &text, err);
    if (ok)
        puts(text.data);
    json_decref(document);
    buffer_free(&text);
    return ok;
}

bool command_report(const struct arguments *arguments, report_builder *build,
                    command_printer *print, struct error *err)
{
    struct session *session = command_open(arguments, err);
    bool ok = session &&
              (arguments->json ? command_print_json(build(session, &arguments->query, err), err)
                               : print(session, arguments, err));
    session_close(session);
    return ok;
}

void command_print_summary(const struct profile *profile, const struct summary *summary)
{
    text_print(stdout, describe_summary(profile, summary).text);
    putchar('\n');
}

bool command_print_why_empty(struct session *session, const struct query *query,
                             const char *otherwise, struct error *err)
{
    struct sentence reason;
    if (!describe_why_empty(session->engine, query, &reason, err))
        return false;
    command_print_paragraph(reason.text[0] ? reason.text : otherwise);
    return true;
}

void command_print_paragraph(const char *text)
{
    while (*text) {
        struct sentence line = {""};
        size_t size = text_line_size(text, PAGE_WIDTH);
        if (size >= sizeof line.text)
            size = sizeof line.text - 1;
        sentence_append(&line, "%.*s", (int)size, text);
        text_print(stdout, line.text);
        putchar('\n');
        text += size + strspn(text + size, " ");
    }
}

bool command_parse_pid(const char *text, pid_t *pid, struct error *err)
{
    int64_t number;
    if (!units_parse_integer(text, 1, INT32_MAX, &number))
        return error_usage(err, "--pid takes the id of one process, not \"%s\"", text);
    *pid = (pid_t)number;
    return true;
}

static bool is_in_source(const char *path, const struct source *source)
{
    for (size_t i = 0; i < source->executables.count; i++)
        if (output_is_input(path, source->executables.items[i]))
            return true;
    return source->path && output_is_input(path, source->path);
}

bool command_check_output(const struct arguments *arguments, const char *path, struct error *err)
{
    if (is_in_source(path, &arguments->session.main) ||
        is_in_source(path, &arguments->session.base))
        return error_set(err, "%s: the output is also an input; choose another with -o", path);
    return true;
}
