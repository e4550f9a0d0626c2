/* The histograms of block size and lifetime, as one document. */
#include "answer/histogram.h"
#include "present/describe.h"
#include "report/report.h"

/* Sizes are whole numbers. */
static json_t *report_bound(enum histogram_kind kind, double bound)
{
    return kind == HISTOGRAM_SIZE ? json_integer((json_int_t)bound) : json_real(bound);
}

static json_t *report_bin(enum histogram_kind kind, const struct bin *bin, bool has_base)
{
    json_t *object =
        json_pack("{s:o, s:o, s:s, s:I, s:I, s:I, s:b}", "low", report_bound(kind, bin->low),
                  "high", report_bound(kind, bin->high), "label", describe_bin(kind, bin).text,
                  "value", (json_int_t)bin->value, "uncollected", (json_int_t)bin->uncollected,
                  "samples", (json_int_t)bin->samples, "few_samples", bin->few_samples);
    object = report_set(object, "filter", json_string(bin->filter));
    if (!has_base)
        return object;
    object = report_set(object, "old", json_integer(bin->old));
    object = report_set(object, "new", json_integer(bin->new));
    object = report_set(object, "old_uncollected", json_integer(bin->old_uncollected));
    return report_set(object, "new_uncollected", json_integer(bin->new_uncollected));
}

json_t *report_histogram(struct session *session, const struct query *query, struct error *err)
{
    struct histograms histograms;
    if (!query_histograms(session->engine, query, &histograms, err))
        return NULL;
    json_t *document = report_summary(&histograms.summary);
    for (int kind = 0; kind < HISTOGRAM_KINDS; kind++) {
        json_t *bins = json_array();
        for (size_t i = 0; i < histograms.of[kind].count; i++)
            bins = report_append(
                bins, report_bin(kind, &histograms.of[kind].bins[i], histograms.summary.has_base));
        document = report_merge(document, json_pack("{s:o}", histogram_names[kind], bins));
    }
    return report_done(document, err);
}
