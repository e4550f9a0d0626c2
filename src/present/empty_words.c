#include "present/empty_words.h"

#include <string.h>

#include "analysis/emptiness.h"
#include "present/notes.h"

#define QUOTED "\"%.150s\"" /* so that the end of the sentence fits */

/* What the sentence is about. A "has" can follow it. */
static void append_subject(struct sentence *reason, const struct query *query,
                           const struct emptiness *emptiness)
{
    const struct group *group = emptiness->group;
    if (!group)
        sentence_append(reason,
                        emptiness->summary.is_part ? "What the filters keep" : "The profile");
    else if (emptiness->is_whole_group)
        sentence_append(reason, "%.150s", group->name);
    else if (query->path.count == 1 && !query->inverted)
        sentence_append(reason, "%.150s itself", group->name);
    else
        sentence_append(reason, "The path to %.150s", group->name);
}

static void append_moment(struct sentence *reason, const struct profile *profile,
                          const struct summary *summary)
{
    struct label time = describe_time(profile, summary->time);
    struct label from = describe_time(profile, summary->from_time);
    bool is_level = summary->metric->kind == METRIC_LEVEL;
    if (summary->is_range && is_level)
        sentence_append(reason, " at %s or at %s", from.text, time.text);
    else if (summary->is_range)
        sentence_append(reason, " from %s to %s", from.text, time.text);
    else if (summary->tick < 0)
        sentence_append(reason, " at the start");
    else
        sentence_append(reason, " %s %s", is_level ? "at" : "up to", time.text);
}

static void describe_other_moment(struct sentence *reason, const struct engine *engine,
                                  const struct query *query, const struct emptiness *emptiness)
{
    const struct profile *profile = engine_profile(engine);
    const struct summary *summary = &emptiness->summary;
    const struct metric *metric = summary->metric;
    bool is_level = metric->kind == METRIC_LEVEL;
    append_subject(reason, query, emptiness);
    if (summary->has_base && summary->is_range && is_level) {
        sentence_append(reason, " has not changed over this range");
    } else if (base_has_other_times(profile, summary)) {
        sentence_append(reason, " has no %s %s", metric->name,
                        summary->is_range ? "over this range" : "at this moment");
    } else {
        sentence_append(reason, " has no %s", metric->name);
        append_moment(reason, profile, summary);
    }
    if (summary->has_base)
        sentence_append(reason, " in either run");

    const struct summary *largest = &emptiness->largest;
    int64_t amount = largest->old_total + largest->total;
    double time = largest->time;
    const char *where = "";
    if (amount == 0) {
        amount = largest->old_total;
        time = largest->old_time;
        where = " in the base";
    }
    sentence_append(reason, ", but has %s", units_amount(amount, metric->unit).text);
    if (is_level)
        sentence_append(reason, " at %s%s.", describe_time(profile, time).text, where);
    else
        sentence_append(reason, " over the whole run%s.", where);
}

static void describe_no_change(struct sentence *reason, const struct query *query,
                               const struct emptiness *emptiness)
{
    const struct summary *summary = &emptiness->summary;
    struct label amount = units_amount(summary->old_total, summary->metric->unit);
    if (summary->has_base && summary->is_range)
        amount = units_change(summary->old_total, summary->metric->unit);
    sentence_append(reason, "No %s has changed: the total is %s %s.", grouping_names[query->by],
                    amount.text, summary->has_base ? "in both runs" : "at both moments");
}

static void describe_block_filter(struct sentence *reason, const struct profile *profile,
                                  const struct query *query, const struct emptiness *emptiness)
{
    sentence_append(reason, "No sampled block that counts in %s ", emptiness->summary.metric->name);
    if (strcmp(emptiness->text, "domain") != 0) {
        sentence_append(reason, "passes the filter " QUOTED ".", emptiness->text);
        return;
    }
    const char *note = note_on_domains(profile);
    sentence_append(reason, "%s domain %u.", note ? "is recorded for" : "was allocated by",
                    (unsigned)query->blocks.domain);
    if (note)
        sentence_append(reason, " %s", note);
}

bool describe_why_empty(struct engine *engine, const struct query *query, struct sentence *reason,
                        struct error *err)
{
    *reason = (struct sentence){""};
    struct emptiness emptiness;
    if (!query_emptiness(engine, query, &emptiness, err))
        return false;
    const struct profile *profile = engine_profile(engine);
    const char *metric = emptiness.summary.metric->name;
    switch (emptiness.cause) {
    case NOT_EMPTY:
        break;
    case EMPTY_NO_SNAPSHOTS:
        sentence_append(reason, "The %s has no snapshots, so its %s are unknown.",
                        profile_knows(profile, emptiness.summary.metric) ? "base" : "profile",
                        metric);
        break;
    case EMPTY_NO_STACKS:
        sentence_append(reason, "The profile has no stacks.");
        break;
    case EMPTY_SEARCH:
        sentence_append(reason, "No row matches the search " QUOTED ".", emptiness.text);
        break;
    case EMPTY_UNCHANGED:
        describe_no_change(reason, query, &emptiness);
        break;
    case EMPTY_TOO_EARLY:
        sentence_append(reason, "Nothing is known before the first %s, at %s.",
                        profile->traits.has_holders ? "heap snapshot" : "snapshot",
                        describe_time(profile, emptiness.first_time).text);
        break;
    case EMPTY_MOMENT:
        describe_other_moment(reason, engine, query, &emptiness);
        break;
    case EMPTY_METRIC:
        sentence_append(reason, "The profile has recorded no %s at any time.", metric);
        break;
    case EMPTY_FOCUS_UNMATCHED:
        sentence_append(reason, "The focus " QUOTED " matches no function, file or line.",
                        emptiness.text);
        break;
    case EMPTY_FOCUS:
        sentence_append(reason,
                        "The focus " QUOTED " matches only code that has no %s at any time.",
                        emptiness.text, metric);
        break;
    case EMPTY_IGNORE:
        sentence_append(reason, "Ignoring " QUOTED " drops every stack that has any %s.",
                        emptiness.text, metric);
        break;
    case EMPTY_BLOCKS:
        describe_block_filter(reason, profile, query, &emptiness);
        break;
    case EMPTY_FILTERS:
        sentence_append(reason, "Each filter keeps something, but nothing passes them all.");
        break;
    case EMPTY_LIBRARY:
        sentence_append(reason, "%.150s is hidden, since it is not your own code.",
                        emptiness.group->name);
        break;
    case EMPTY_HIDDEN:
        sentence_append(reason, "%.150s is hidden by a pattern of the filter \"hide\".",
                        emptiness.group->name);
        break;
    case EMPTY_PATH_FILTERED:
        append_subject(reason, query, &emptiness);
        sentence_append(reason, " has %s only in what the filters drop.", metric);
        break;
    case EMPTY_PATH_REROUTED:
        append_subject(reason, query, &emptiness);
        sentence_append(reason, " has %s only in frames that are hidden.", metric);
        break;
    case EMPTY_PATH:
        append_subject(reason, query, &emptiness);
        sentence_append(reason, " has no %s at any time.", metric);
        break;
    }
    return true;
}
