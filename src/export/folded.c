/* Folded stacks, for flame graph tools: "outermost;...;innermost VALUE", once for each stack. */
#include <inttypes.h>

#include "base/cancel.h"
#include "export/export.h"
#include "export/merged.h"
#include "export/stacks.h"

#define SEPARATOR ';'

struct folded {
    struct merged stacks;
    ARRAY(int64_t) values; /* by node of `stacks` */
    struct buffer line;    /* the labels of the latest path, */
    ARRAY(size_t) ends;    /* and where each ends in it */
};

static bool add_stack(void *context, const struct stack *stack, struct error *err)
{
    struct folded *folded = context;
    uint32_t node = merged_add(&folded->stacks, stack, err);
    if (node == NO_NODE)
        return false;
    while (folded->values.count <= node)
        if (!array_push(&folded->values, 0))
            return error_memory(err);
    folded->values.items[node] += stack->values[0];
    return true;
}

/* Keeps what the line shares with the one before. */
static bool make_line(struct folded *folded, uint32_t node, struct error *err)
{
    struct merged *stacks = &folded->stacks;
    if (!merged_path(stacks, node, err))
        return false;
    size_t shared = stacks->path_shared;
    folded->ends.count = shared;
    folded->line.size = shared ? folded->ends.items[shared - 1] : 0;
    for (size_t i = shared; i < stacks->path.count; i++) {
        if (i)
            buffer_putc(&folded->line, SEPARATOR);
        buffer_puts(&folded->line, names_text(&stacks->labels, stacks->path.items[i]));
        if (folded->line.failed || !array_push(&folded->ends, folded->line.size))
            return error_memory(err);
    }
    return true;
}

static bool print_lines(struct folded *folded, FILE *out, struct error *err)
{
    for (uint32_t node = 0; node < folded->values.count; node++) {
        if (!folded->values.items[node])
            continue;
        if (!cancel_check(err) || !make_line(folded, node, err))
            return false;
        fwrite(folded->line.data, 1, folded->line.size, out);
        fprintf(out, " %" PRId64 "\n", folded->values.items[node]);
        if (ferror(out))
            break;
    }
    return true;
}

static bool write_folded(const struct export_request *request, FILE *out, struct error *err)
{
    if (!export_check_known(request, err))
        return false;
    struct query query = export_query_by_function(request);
    struct folded folded = {0};
    bool ok = merged_init(&folded.stacks, query.by, SEPARATOR, err) &&
              export_stacks(request, NULL, 0, add_stack, &folded, NULL, err) &&
              print_lines(&folded, out, err);
    merged_free(&folded.stacks);
    array_free(&folded.values);
    buffer_free(&folded.line);
    array_free(&folded.ends);
    return ok;
}

const struct exporter folded_exporter = {
    .name = "folded",
    .file_name = "profile.folded",
    .media_type = "text/plain; charset=utf-8",
    .content = CONTENT_FOLDED,
    .write = write_folded,
};
