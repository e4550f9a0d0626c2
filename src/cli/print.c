/* `profview print`: a line for each stack, with the flags and the format of prof_spacetime. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "answer/stacks.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"

#define WORD_BYTES 8 /* of Spacetime, which runs on no other machines */

static const struct mode {
    const char *name;
    enum metric_role role;
    bool takes_index, in_words;
} modes[] = {
    {"words", ROLE_LIVE_BYTES, true, true},
    {"blocks", ROLE_LIVE_BLOCKS, true, false},
    {"allocations", ROLE_ALLOCATED_BYTES, true, true},
    {"calls", ROLE_CALLS, false, false},
    {"indirect-calls", ROLE_INDIRECT_CALLS, false, false},
};

/* Where a frame's text is in printer.texts. */
struct frame_text {
    size_t start, size;
    bool made;
};

struct printer {
    bool inverted, with_file, with_line, with_symbol;
    int64_t divisor;
    struct buffer texts;            /* each position in them ends in a semicolon */
    struct frame_text *frame_texts; /* by frame */
    struct buffer line;
};

static void append_position(struct printer *printer, const struct profile *profile,
                            const struct frame *frame, const struct position *position)
{
    struct buffer *out = &printer->texts;
    if (printer->with_file) {
        text_append_printable(out, position->file ? profile_name(profile, position->file) : "");
        buffer_putc(out, printer->with_line || printer->with_symbol ? ',' : ';');
    }
    if (printer->with_line)
        buffer_printf(out, "%" PRId32 ",%" PRId32 "-%" PRId32 "%c", position->line,
                      position->first_column, position->end_column,
                      printer->with_symbol ? ',' : ';');
    if (printer->with_symbol) {
        if (frame->symbol)
            text_append_printable(out, profile_name(profile, frame->symbol));
        else
            buffer_printf(out, "%" PRIu64, frame->address);
        buffer_putc(out, ';');
    }
}

static void append_frame(struct printer *printer, const struct profile *profile,
                         const struct frame *frame)
{
    struct frame_text *text = &printer->frame_texts[frame - profile->frames.items];
    if (!text->made) {
        size_t start = printer->texts.size, count = frame->position_count;
        for (size_t i = 0; i < count; i++) {
            size_t index = frame->first_position + (printer->inverted ? count - 1 - i : i);
            append_position(printer, profile, frame, &profile->positions.items[index]);
        }
        *text = (struct frame_text){start, printer->texts.size - start, true};
    }
    buffer_append(&printer->line, buffer_text(&printer->texts) + text->start, text->size);
}

static bool print_stack(void *context, const struct stack *stack, struct error *err)
{
    struct printer *printer = context;
    int64_t value = stack->values[0] / printer->divisor;
    if (value <= 0)
        return true;
    buffer_clear(&printer->line);
    for (size_t i = 0; i < stack->depth; i++)
        append_frame(printer, stack->profile,
                     stack->entries[printer->inverted ? stack->depth - 1 - i : i].frame);
    if (printer->line.failed || printer->texts.failed)
        return error_memory(err);
    size_t size = printer->line.size;
    fwrite(buffer_text(&printer->line), 1, size ? size - 1 : 0, stdout);
    return printf(" %" PRId64 "\n", value) > 0 || error_errno(err, "cannot write the output");
}

static const struct mode *find_mode(const struct arguments *arguments, struct error *err)
{
    const char *name = arguments_value(arguments, "mode");
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (!name || strcasecmp(name, modes[i].name) == 0)
            return &modes[i];
    error_format(err, ERROR_USAGE,
                 "--mode is words, blocks, allocations, calls or indirect-calls, not '%s'", name);
    return NULL;
}

static bool choose_moment(const struct arguments *arguments, const struct mode *mode,
                          struct moment *moment, struct error *err)
{
    bool has_index = arguments->operand_count > 1;
    if (!mode->takes_index)
        return !has_index ||
               error_usage(err, "--mode %s counts the whole run, and takes no INDEX", mode->name);
    if (!has_index)
        return error_usage(err, "--mode %s needs the INDEX of a snapshot, counted from 0",
                           mode->name);
    moment->kind = MOMENT_SNAPSHOT;
    if (!units_parse_integer(arguments->operands[1], INT64_MIN, INT64_MAX, &moment->index))
        return error_usage(err, "INDEX is the number of a snapshot, not '%s'",
                           arguments->operands[1]);
    return true;
}

static bool print_stacks(struct session *session, const struct arguments *arguments,
                         const struct mode *mode, const struct query *query, struct error *err)
{
    const struct profile *profile = session->profile;
    int word_bytes = profile->traits.has_blocks ? profile->word_bytes : WORD_BYTES;
    struct printer printer = {
        .inverted = arguments_value(arguments, "inverted") != NULL,
        .with_file = arguments_value(arguments, "filename") != NULL,
        .with_line = arguments_value(arguments, "line-number") != NULL,
        .with_symbol = arguments_value(arguments, "symbol") != NULL,
        .divisor = mode->in_words ? word_bytes : 1,
        .frame_texts = array_new(profile->frames.count, sizeof *printer.frame_texts),
    };
    printer.with_symbol |= !printer.with_file && !printer.with_line;
    bool ok = (printer.frame_texts || error_memory(err)) &&
              query_stacks(session->engine, query, NULL, 0, print_stack, &printer, NULL, err);
    free(printer.frame_texts);
    buffer_free(&printer.texts);
    buffer_free(&printer.line);
    return ok;
}

static bool run_print(struct arguments *arguments, struct error *err)
{
    const struct mode *mode = find_mode(arguments, err);
    struct query query = arguments->query;
    if (!mode || !choose_moment(arguments, mode, &query.at, err))
        return false;
    query.metric = metric_roles[mode->role].name;
    struct session *session = command_open(arguments, err);
    if (!session)
        return false;
    bool ok = print_stacks(session, arguments, mode, &query, err);
    session_close(session);
    return ok;
}

static const struct command_option options[] = {
    {"mode", 0, "MODE",
     "choose what is counted: words (the default), blocks, allocations, calls or indirect-calls"},
    {"inverted", 'i', NULL, "start each line from the outermost frame"},
    {"filename", 0, NULL, "show each frame's file"},
    {"line-number", 0, NULL, "show each frame's line and columns"},
    {"symbol", 0, NULL, "show each frame's symbol, or else its address (the default)"},
    {0},
};

const struct command print_command = {
    .name = "print",
    .operands = "PROFILE [INDEX]",
    .summary = "print every stack, as prof_spacetime does",
    .description =
        "Prints a line for each stack: its frames joined by semicolons, innermost first, then a "
        "space and its value. Frames without a source position are left out. The modes words, "
        "blocks and allocations need the INDEX of a snapshot, counted from 0; calls and "
        "indirect-calls cover the whole run.",
    .example = "profview print --filename --line-number spacetime-1234 0\n"
               "profview print -e foo.exe --mode calls --inverted spacetime-1234",
    .least_operands = 1,
    .most_operands = 2,
    .shared_options = OPTIONS_INPUT | OPTIONS_FILTER,
    .options = options,
    .run = run_print,
};
