#include "present/graph_look.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "present/font.h"

#define SMALLEST_NAME 12 /* font sizes */
#define LARGEST_NAME 21
#define SMALLEST_FIGURE 11
#define LARGEST_FIGURE 14
#define PADDING_ACROSS 7
#define PADDING_DOWN 4
#define THINNEST 1
#define THICKEST 6

#define LINE_BYTES 30 /* past which a name goes on in the next line */
#define NAME_LINES 4
#define ELLIPSIS "\u2026"

struct graph_scale graph_scale(const struct call_graph *graph)
{
    struct graph_scale scale = {&graph->summary, 1, fmax(fabs((double)graph->summary.total), 1)};
    for (size_t i = 0; i < graph->node_count; i++) {
        scale.self = fmax(scale.self, fabs((double)graph->nodes[i].self));
        scale.total = fmax(scale.total, fabs((double)graph->nodes[i].total));
    }
    for (size_t i = 0; i < graph->edge_count; i++)
        scale.total = fmax(scale.total, fabs((double)graph->edges[i].value));
    return scale;
}

/* A square root, so that a tenth of the whole still stands out. */
static double heat_of(int64_t value, double most)
{
    return copysign(sqrt(fabs((double)value) / most), (double)value);
}

static struct label describe_value(const struct summary *summary, int64_t value)
{
    if (summary->is_difference)
        return units_change(value, summary->metric->unit);
    return units_amount(value, summary->metric->unit);
}

/* ---- Text ---- */

static bool is_inside_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* How many bytes of a name go on one line. It is broken before its place, if it has one, or else
 * between two of its parts. */
static size_t line_size(const char *text)
{
    size_t size = strlen(text);
    const char *place = strstr(text, " (");
    if (place && place > text && place - text <= LINE_BYTES)
        return (size_t)(place - text) + 1;
    if (size <= LINE_BYTES)
        return size;
    static const char *const breaks[] = {"./ ", ":_,<-"};
    for (size_t i = 0; i < COUNT_OF(breaks); i++)
        for (size = LINE_BYTES; size > LINE_BYTES / 4; size--)
            if (strchr(breaks[i], text[size - 1]) && !text_starts_with(text + size, "ml:"))
                return size;
    for (size = LINE_BYTES; is_inside_character(text[size]);)
        size--;
    return size;
}

static struct graph_line *add_line(struct box_look *look, double size, bool is_name)
{
    assert(look->line_count < GRAPH_LINE_LIMIT);
    struct graph_line *line = &look->lines[look->line_count++];
    line->size = size;
    line->is_name = is_name;
    return line;
}

/* The text, or its end if it is too long: that is the part which tells names apart. */
static void set_ending(struct graph_line *line, const char *text)
{
    const char *start = text;
    size_t size = strlen(text);
    if (size > LINE_BYTES + 4)
        start += size - LINE_BYTES;
    while (is_inside_character(*start))
        start++;
    snprintf(line->text, sizeof line->text, "%s%s", start > text ? ELLIPSIS : "", start);
}

static void add_name(struct box_look *look, const char *name, double font_size)
{
    for (size_t i = 1; i < NAME_LINES && *name; i++) {
        size_t size = line_size(name);
        int shown = (int)size - (name[size - 1] == ' ');
        struct graph_line *line = add_line(look, font_size, true);
        snprintf(line->text, sizeof line->text, "%.*s", shown, name);
        name += size;
    }
    if (*name)
        set_ending(add_line(look, font_size, true), name);
}

static void add_figure(struct box_look *look, const struct summary *summary, const char *word,
                       int64_t value, double font_size)
{
    struct graph_line *line = add_line(look, font_size, false);
    struct label amount = describe_value(summary, value);
    if (summary->is_difference || summary->total == 0)
        snprintf(line->text, sizeof line->text, "%s %s", word, amount.text);
    else
        snprintf(line->text, sizeof line->text, "%s %s (%s)", word, amount.text,
                 units_share(value, summary->total).text);
}

/* Whether a group goes by its file and line, so that its function is worth adding. */
static bool is_named_by_place(const struct group *group)
{
    return group->function && group->file && text_starts_with(group->name, group->file) &&
           group->name[strlen(group->file)] == ':';
}

bool graph_box_look(const struct graph_scale *scale, const struct call_node *node,
                    struct box_look *look)
{
    *look = (struct box_look){.heat = heat_of(node->total, scale->total)};
    double strength = fabs(heat_of(node->self, scale->self));
    double name_size = round(SMALLEST_NAME + strength * (LARGEST_NAME - SMALLEST_NAME));
    double figure_size = round(SMALLEST_FIGURE + strength * (LARGEST_FIGURE - SMALLEST_FIGURE));

    struct buffer text = {0};
    text_append_printable(&text, node->group->name);
    add_name(look, buffer_text(&text), name_size);
    if (is_named_by_place(node->group)) {
        buffer_clear(&text);
        text_append_printable(&text, node->group->function);
        set_ending(add_line(look, figure_size, false), buffer_text(&text));
    }
    bool failed = text.failed;
    buffer_free(&text);

    if (node->self != 0)
        add_figure(look, scale->summary, "self", node->self, figure_size);
    if (node->total != node->self || node->self == 0)
        add_figure(look, scale->summary, "total", node->total, figure_size);

    for (size_t i = 0; i < look->line_count; i++) {
        const struct graph_line *line = &look->lines[i];
        double width = font_width(line->text, strlen(line->text), line->size);
        look->size.width = fmax(look->size.width, width);
        look->size.height += line->size * GRAPH_LINE_PITCH;
    }
    look->size.width = ceil(look->size.width + 2 * PADDING_ACROSS * (1 + strength));
    look->size.height = ceil(look->size.height + 2 * PADDING_DOWN * (1 + strength));
    return !failed;
}

struct arrow_look graph_arrow_look(const struct graph_scale *scale, const struct call_edge *edge)
{
    struct arrow_look look = {
        .label = describe_value(scale->summary, edge->value),
        .heat = heat_of(edge->value, scale->total),
    };
    look.thickness = THINNEST + (THICKEST - THINNEST) * pow(fabs(look.heat), 1.5);
    look.head_length = 6 + 1.1 * look.thickness;
    look.label_width = font_width(look.label.text, strlen(look.label.text), GRAPH_LABEL_SIZE);
    look.label_width += look.thickness + 4;
    return look;
}

/* ---- Words ---- */

static void append_count(struct sentence *sentence, size_t shown, size_t available,
                         const char *noun)
{
    if (shown < available)
        sentence_append(sentence, "%s of ", units_amount((int64_t)shown, noun).text);
    else if (available > 1)
        sentence_append(sentence, "all ");
    sentence_append(sentence, "%s %s%s", units_amount((int64_t)available, noun).text, noun,
                    available == 1 ? "" : "s");
}

struct sentence graph_describe_extent(const struct call_graph *graph, enum grouping by)
{
    const struct summary *summary = &graph->summary;
    struct sentence sentence = {"Shows "};
    append_count(&sentence, graph->node_count, graph->available_nodes,
                 metric_is_of_holders(graph->summary.metric) ? "holder" : grouping_names[by]);
    sentence_append(&sentence, " and ");
    append_count(&sentence, graph->available_edges - graph->omitted_edges, graph->available_edges,
                 metric_is_of_holders(graph->summary.metric) ? "direct link" : "direct call");
    sentence_append(&sentence, summary->is_difference ? " that changed." : ".");

    size_t omitted = graph->available_nodes - graph->node_count;
    if (omitted > 0) {
        sentence_append(&sentence, " The %s left out %s a self of %s",
                        units_amount((int64_t)omitted, "nodes").text, omitted == 1 ? "has" : "have",
                        describe_value(summary, graph->omitted_self).text);
        if (!summary->is_difference && summary->total != 0)
            sentence_append(&sentence, " (%s)",
                            units_share(graph->omitted_self, summary->total).text);
        sentence_append(&sentence, ".");
    }
    if (graph->omitted_edge != 0)
        sentence_append(&sentence, " The largest arrow left out between two boxes has %s.",
                        describe_value(summary, graph->omitted_edge).text);
    return sentence;
}

struct sentence graph_describe_key(const struct call_graph *graph)
{
    struct sentence sentence = {"An arrow leads from a caller to what it calls. "};
    if (metric_is_of_holders(graph->summary.metric))
        sentence = (struct sentence){"An arrow leads from a holder to what it keeps alive. "};
    if (graph->summary.is_difference)
        sentence_append(&sentence, "A box's size shows the change of its self, and its colour that "
                                   "of its total: orange grew, blue shrank.");
    else
        sentence_append(&sentence, "A box's size shows its self, and its colour its total.");
    for (size_t i = 0; i < graph->edge_count; i++) {
        if (!graph->edges[i].is_indirect)
            continue;
        sentence_append(&sentence, " A dashed arrow goes through boxes that are left out.");
        break;
    }
    return sentence;
}
