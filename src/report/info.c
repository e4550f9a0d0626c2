/* What the file is. This needs none of a cache's large parts. */
#include "base/units.h"
#include "present/chart_rules.h"
#include "present/growth_words.h"
#include "present/notes.h"
#include "present/opening.h"
#include "report/report.h"

static const char *const kind_names[] = {"level", "running-total", "whole-run"};

static json_t *list_metrics(const struct profile *profile)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile->metric_count; i++) {
        const struct metric *metric = &profile->metrics[i];
        json_t *final = profile_knows(profile, metric) ? json_integer(metric->final) : json_null();
        list = report_append(list,
                             json_pack("{s:s, s:s, s:s?, s:s, s:o}", "name", metric->name, "unit",
                                       metric->unit, "role", metric_roles[metric->role].key, "kind",
                                       kind_names[metric->kind], "final", final));
    }
    return list;
}

static json_t *list_times(const struct profile *profile)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile->snapshots.count; i++)
        list = report_append(list, json_real(profile->snapshots.items[i].time));
    return list;
}

static json_t *list_totals(const struct profile *profile)
{
    json_t *totals = json_object();
    for (const struct metric *metric = profile->metrics;
         metric < profile->metrics + profile->metric_count; metric++)
        if (metric->kind != METRIC_WHOLE_RUN)
            totals = report_set(totals, metric->name,
                                report_integers(metric->totals, profile->snapshots.count));
    const struct counter *heap = profile_counter_in_role(profile, COUNTER_HEAP_SIZE);
    return heap ? report_set(totals, heap->name,
                             report_integers(heap->values.items, heap->values.count))
                : totals;
}

static json_t *list_counters(const struct profile *profile)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile->counters.count; i++) {
        const struct counter *counter = &profile->counters.items[i];
        json_t *values = report_integers(counter->values.items, counter->values.count);
        list = report_append(list, json_pack("{s:s, s:s, s:s?, s:o}", "name", counter->name, "unit",
                                             counter->unit, "role",
                                             counter_roles[counter->role].key, "values", values));
    }
    return list;
}

static json_t *describe_peak(const struct profile *profile)
{
    int64_t value;
    double time;
    if (!profile_peak(profile, &value, &time))
        return json_null();
    return json_pack("{s:f, s:I, s:I}", "time", time, "value", (json_int_t)value, "tick",
                     (json_int_t)profile->peak_tick);
}

static json_t *describe_part(const struct footprint *footprint, enum footprint_part part)
{
    json_t *values = json_array();
    for (size_t i = 0; i < footprint->count; i++)
        values = report_append(values, json_integer(footprint->points[i].parts[part]));
    return json_pack("{s:s, s:s, s:s, s:o}", "key", footprint_keys[part], "name",
                     describe_footprint_part(footprint, part), "description",
                     explain_footprint_part(footprint, part), "values", values);
}

static json_t *describe_footprint(const struct profile *profile, struct error *err)
{
    if (!footprint_is_known(profile))
        return json_null();
    struct footprint footprint;
    if (!footprint_make(&footprint, profile, err))
        return NULL;
    json_t *parts = json_array();
    for (enum footprint_part part = 0; part < FOOTPRINT_PARTS; part++)
        if (footprint.knows[part])
            parts = report_append(parts, describe_part(&footprint, part));

    struct sentence caveat = describe_footprint_caveat(&footprint);
    json_t *object = json_object();
    object = report_set(object, "peak_bytes", json_integer(footprint.peak_bytes));
    object = report_set(object, "largest", json_integer((json_int_t)footprint.largest));
    object = report_set(object, "note", report_text(caveat.text[0] ? caveat.text : NULL));
    footprint_free(&footprint);
    return report_set(object, "parts", parts);
}

static json_t *list_events(const struct profile *profile)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile->events.count; i++)
        list = report_append(list, json_pack("{s:f, s:o}", "time", profile->events.items[i].time,
                                             "name", report_text(profile->events.items[i].name)));
    return list;
}

static json_t *list_warnings(const struct profile *profile)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile->warnings.count; i++)
        list = report_append(list, report_text(profile->warnings.items[i]));
    return list;
}

static json_t *list_properties(const struct profile *profile)
{
    json_t *object = json_object();
    for (size_t i = 0; i < profile->properties.count; i++) {
        const struct property *property = &profile->properties.items[i];
        json_t *value =
            property->is_json ? json_loads(property->value, JSON_DECODE_ANY, NULL) : NULL;
        object = report_set(object, property->key, value ? value : report_text(property->value));
    }
    return object;
}

static json_t *describe_base(const struct session *session)
{
    if (!session->base)
        return json_null();
    json_t *object = json_pack("{s:o, s:s, s:f, s:o}", "name", report_text(session->base_name),
                               "format", session->base->format, "duration", session->base->duration,
                               "warnings", list_warnings(session->base));
    object = report_set(object, "axis_start", json_real(chart_axis_start(session->base)));
    object = report_set(object, "times", list_times(session->base));
    return report_set(object, "counters", list_counters(session->base));
}

static json_t *list_notes(const struct profile *profile)
{
    struct sentence domains = describe_domains(profile);
    json_t *object = json_object();
    object = report_set(object, "callers", report_text(note_on_callers(profile)));
    object = report_set(object, "positions", report_text(note_on_positions(profile)));
    return report_set(object, "domains", report_text(domains.text[0] ? domains.text : NULL));
}

static const char *clock_name(const struct profile *profile)
{
    switch (units_quantity(profile->time_unit)) {
    case QUANTITY_SECONDS:
        return "wall";
    case QUANTITY_CPU_SECONDS:
        return "cpu";
    default:
        return "count";
    }
}

static json_t *list_traits(const struct traits *traits)
{
    json_t *object = json_object();
    object = report_set(object, "runs_ocaml", json_boolean(traits->runs_ocaml));
    object = report_set(object, "takes_snapshots", json_boolean(traits->takes_snapshots));
    object = report_set(object, "logs_calls", json_boolean(traits->logs_calls));
    object = report_set(object, "watches_process", json_boolean(traits->watches_process));
    object = report_set(object, "has_blocks", json_boolean(traits->has_blocks));
    object = report_set(object, "has_spans", json_boolean(traits->has_spans));
    object = report_set(object, "has_holders", json_boolean(traits->has_holders));
    return object;
}

json_t *report_info(struct session *session, const struct query *query, struct error *err)
{
    (void)query;
    const struct profile *profile = session->profile;
    struct opening opening;
    if (!opening_choose(session->engine, &opening, err))
        return NULL;
    json_t *info =
        json_pack("{s:o, s:s, s:b, s:s, s:f, s:o, s:b, s:b}", "name", report_text(session->name),
                  "format", profile->format, "complete", profile->complete, "time_unit",
                  profile->time_unit, "duration", profile->duration, "sample_rate",
                  profile->sample_rate ? json_real(profile->sample_rate) : json_null(),
                  "has_blocks", profile->traits.has_blocks, "has_spans", profile->traits.has_spans);
    info = report_set(info, "clock", json_string(clock_name(profile)));
    info = report_set(info, "axis_start", json_real(chart_axis_start(profile)));
    info = report_set(info, "traits", list_traits(&profile->traits));
    info = report_set(info, "properties", list_properties(profile));
    info = report_set(info, "warnings", list_warnings(profile));
    info = report_set(info, "metrics", list_metrics(profile));
    info = report_set(info, "peak", describe_peak(profile));
    info = report_set(info, "events", list_events(profile));
    info = report_set(info, "base", describe_base(session));
    info = report_set(info, "user_code", report_user_code(&session->project));
    info = report_set(
        info, "opening",
        json_pack("{s:s, s:b}", "by", grouping_names[opening.by], "user_code", opening.user_code));
    info = report_set(info, "notes", list_notes(profile));
    info = report_set(info, "footprint", describe_footprint(profile, err));
    info = report_set(info, "times", list_times(profile));
    info = report_set(info, "totals", list_totals(profile));
    return report_done(report_set(info, "counters", list_counters(profile)), err);
}
