#include "answer/call_sites.h"

#include <string.h>

struct line_sums {
    uint32_t group;
    struct call_site site;
    int64_t sums[TERM_LIMIT];
};

struct line_table {
    ARRAY(struct line_sums) lines;
    struct map by_hash;
};

bool call_tally_init(struct call_tally *tally, const struct plan *plan, struct error *err)
{
    *tally = (struct call_tally){0};
    for (size_t i = 0; i < plan->term_count; i++) {
        const struct selection *selection = plan->terms[i].selection;
        size_t step_count = selection->first_step[selection->profile->frames.count];
        tally->of_step[i] = array_new(step_count, sizeof(int64_t));
        if (!tally->of_step[i])
            return error_memory(err);
    }
    return true;
}

void call_tally_free(struct call_tally *tally)
{
    for (size_t i = 0; i < TERM_LIMIT; i++)
        free(tally->of_step[i]);
    *tally = (struct call_tally){0};
}

/* Adds the line if it is new. NULL when memory runs out. */
static struct line_sums *find_line(struct line_table *table, uint32_t group, struct call_site site)
{
    const uint64_t fields[] = {group, (uint64_t)site.line,
                               hash_bytes(site.file, strlen(site.file))};
    uint64_t hash = hash_bytes(fields, sizeof fields);
    uint32_t index = map_get(&table->by_hash, hash);
    if (index != MAP_NONE)
        return &table->lines.items[index];
    index = table->lines.count;
    if (!array_push(&table->lines, (struct line_sums){.group = group, .site = site}))
        return NULL;
    if (!map_put(&table->by_hash, hash, index))
        return NULL;
    return &table->lines.items[index];
}

/* False when memory runs out. */
static bool add_term(struct line_table *table, const struct plan *plan, size_t term,
                     const int64_t *of_step)
{
    const struct selection *selection = plan->terms[term].selection;
    const struct profile *profile = selection->profile;
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        for (uint32_t step = selection->first_step[i]; step < selection->first_step[i + 1];
             step++) {
            if (of_step[step] == 0)
                continue;
            size_t place = selection->steps[step].place;
            if (plan->query.by == BY_SYMBOL)
                place = frame_places(frame) - 1; /* its own line, not one that was inlined */
            const struct position *position = frame_position(profile, frame, place);
            if (!position || !position->file || position->line <= 0)
                continue;
            struct call_site site = {profile_name(profile, position->file), position->line};
            struct line_sums *line = find_line(table, selection->steps[step].group, site);
            if (!line)
                return false;
            line->sums[term] += of_step[step];
        }
    }
    return true;
}

static bool is_heavier(const struct plan *plan, const struct line_sums *a,
                       const struct line_sums *b)
{
    int64_t a_weight = llabs(a->sums[0]);
    int64_t b_weight = llabs(b->sums[0]);
    if (plan->side_count == 1) {
        a_weight = llabs(a->sums[0] - a->sums[1]);
        b_weight = llabs(b->sums[0] - b->sums[1]);
    }
    if (a_weight != b_weight)
        return a_weight > b_weight;
    if (llabs(a->sums[1]) != llabs(b->sums[1]))
        return llabs(a->sums[1]) > llabs(b->sums[1]);
    return a->site.line < b->site.line;
}

struct call_site *call_tally_choose(const struct call_tally *tally, const struct plan *plan,
                                    struct error *err)
{
    size_t group_count = plan->table->groups.count;
    struct line_table table = {0};
    struct call_site *sites = array_new(group_count, sizeof *sites);
    uint32_t *heaviest = array_new(group_count, sizeof *heaviest);
    bool ok = sites && heaviest;
    for (size_t i = 0; ok && i < plan->term_count; i++)
        ok = add_term(&table, plan, i, tally->of_step[i]);

    for (size_t i = 0; ok && i < table.lines.count; i++) {
        const struct line_sums *line = &table.lines.items[i];
        const struct line_sums *rival = &table.lines.items[heaviest[line->group]];
        if (sites[line->group].file && !is_heavier(plan, line, rival))
            continue;
        heaviest[line->group] = i;
        sites[line->group] = line->site;
    }
    free(heaviest);
    array_free(&table.lines);
    map_free(&table.by_hash);
    if (ok)
        return sites;
    free(sites);
    error_memory(err);
    return NULL;
}
