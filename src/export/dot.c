/* The call graph as text for Graphviz's `dot`. Writing it needs no library. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/cancel.h"
#include "base/text.h"
#include "export/export.h"
#include "export/filters.h"
#include "export/picture/plot.h"
#include "present/empty_words.h"
#include "present/graph_look.h"
#include "present/notes.h"

#define NOTE_COLUMNS 100
#define TOOLTIP_LIMIT 2000 /* bytes; dot refuses a string of more than 16 kB */
#define HEAVIEST 20

/* Printable text, for the inside of a quoted label. There a backslash starts an escape, and an
 * ampersand an entity. */
static void print_escaped(FILE *out, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '"' || text[i] == '\\')
            putc('\\', out);
        putc(text[i], out);
        if (text[i] == '&')
            fputs("amp;", out);
    }
}

/* As many bytes as there are, up to `most`, without a part of a character. */
static size_t whole_characters(const char *text, size_t most)
{
    size_t size = strnlen(text, most);
    while ((text[size] & 0xC0) == 0x80)
        size--;
    return size;
}

/* Each line is a string of its own, which `+` joins to the one before. */
static void print_note(FILE *out, const char *text)
{
    while (*text) {
        size_t size = whole_characters(text, text_line_size(text, NOTE_COLUMNS));
        if (size > 2 * (size_t)NOTE_COLUMNS)
            size = whole_characters(text, NOTE_COLUMNS);
        fputs("\n        + \"", out);
        print_escaped(out, text, size);
        fputs("\\l\"", out);
        text += size;
        text += strspn(text, " ");
    }
}

static bool print_heading(FILE *out, const struct export_request *request,
                          const struct query *query, const struct call_graph *graph,
                          struct error *err)
{
    const struct session *session = request->session;
    struct buffer raw = {0};
    filters_describe_source(session, &raw);
    buffer_printf(&raw, ": call graph by %s", grouping_names[query->by]);
    filters_describe(query, " --", "", &raw);
    struct buffer title = {0};
    text_append_printable(&title, buffer_text(&raw));

    fputs("    label=\"\"", out);
    print_note(out, buffer_text(&title));
    print_note(out, describe_summary(session->profile, &graph->summary).text);
    if (!session->profile->complete)
        print_note(out, "The profile is incomplete.");
    if (note_on_callers(session->profile))
        print_note(out, note_on_callers(session->profile));

    struct query unsearched = *query;
    unsearched.search = NULL;
    struct sentence reason = {""};
    bool ok = true;
    if (graph->node_count == 0) {
        ok = describe_why_empty(session->engine, &unsearched, &reason, err);
        buffer_clear(&title);
        text_append_printable(&title, reason.text);
        print_note(out, buffer_text(&title));
    } else {
        print_note(out, graph_describe_extent(graph, query->by).text);
        print_note(out, graph_describe_key(graph).text);
    }
    fputs(";\n", out);

    bool failed = raw.failed || title.failed;
    buffer_free(&raw);
    buffer_free(&title);
    return failed ? error_memory(err) : ok;
}

static bool print_node(FILE *out, const struct graph_scale *scale, const struct call_node *node,
                       size_t index, struct error *err)
{
    struct box_look look;
    struct buffer name = {0};
    text_append_printable(&name, node->group->name);
    if (!graph_box_look(scale, node, &look) || name.failed) {
        buffer_free(&name);
        return error_memory(err);
    }

    fprintf(out, "    n%zu [label=\"", index);
    for (size_t i = 0; i < look.line_count; i++) {
        fputs(i > 0 ? "\\n" : "", out);
        print_escaped(out, look.lines[i].text, strlen(look.lines[i].text));
    }
    fputs("\", tooltip=\"", out);
    print_escaped(out, buffer_text(&name), whole_characters(buffer_text(&name), TOOLTIP_LIMIT));
    fprintf(out, "\", self=%" PRId64 ", total=%" PRId64, node->self, node->total);
    fprintf(out, ", fontsize=%g, color=\"#%06x\", fillcolor=\"#%06x\"%s];\n", look.lines[0].size,
            plot_heat_line(look.heat), plot_heat_fill(look.heat),
            node->is_focused ? ", penwidth=3" : "");
    buffer_free(&name);
    return true;
}

static void print_edge(FILE *out, const struct graph_scale *scale, const struct call_edge *edge)
{
    struct arrow_look look = graph_arrow_look(scale, edge);
    fprintf(out, "    n%" PRIu32 " -> n%" PRIu32 " [label=\" %s\", value=%" PRId64, edge->caller,
            edge->callee, look.label.text, edge->value);
    fprintf(out, ", weight=%ld, penwidth=%.2f, color=\"#%06x\"%s];\n",
            1 + lround(HEAVIEST * look.heat * look.heat), look.thickness, plot_heat_line(look.heat),
            edge->is_indirect ? ", style=dashed" : "");
}

static bool choose_dot(const struct export_request *request, enum export_content *content,
                       struct error *err)
{
    if ((request->given & SCREEN_PLOT) && request->plot != PLOT_GRAPH)
        return error_usage(err, "the only --plot that dot has is graph");
    *content = CONTENT_DOT;
    return true;
}

static bool write_dot(const struct export_request *request, FILE *out, struct error *err)
{
    struct query query = export_query_of_graph(request);
    struct call_graph graph;
    if (!export_call_graph(request, &query, &graph, err))
        return false;

    fputs("digraph calls {\n", out);
    bool ok = print_heading(out, request, &query, &graph, err);
    fputs("    labelloc=t; labeljust=l; fontname=\"sans-serif\"; fontsize=12; ranksep=0.3;\n"
          "    node [shape=box, style=\"filled,rounded\", fontname=\"sans-serif\"];\n"
          "    edge [fontname=\"sans-serif\", fontsize=11];\n",
          out);
    struct graph_scale scale = graph_scale(&graph);
    for (size_t i = 0; ok && i < graph.node_count; i++)
        ok = cancel_check(err) && print_node(out, &scale, &graph.nodes[i], i, err);
    for (size_t i = 0; ok && i < graph.edge_count; i++) {
        print_edge(out, &scale, &graph.edges[i]);
        ok = cancel_check(err);
    }
    fputs("}\n", out);
    call_graph_free(&graph);
    return ok;
}

const struct exporter dot_exporter = {
    .name = "dot",
    .file_name = "profile.dot",
    .media_type = "text/vnd.graphviz; charset=utf-8",
    .choose = choose_dot,
    .write = write_dot,
};
