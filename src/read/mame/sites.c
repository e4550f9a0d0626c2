/* The addresses of a trace, and what its lines give away about them. */
#include "config.h"

#include "read/mame/sites.h"

#define LONGEST_CALL 6 /* bytes */

uint32_t mame_sites_add(struct sites *sites, uint64_t address, struct error *err)
{
    uint32_t site = map_get(&sites->by_address, address);
    if (site != MAP_NONE)
        return site;
    site = (uint32_t)sites->all.count;
    struct site fresh = {
        .address = address,
        .routine = NO_SITE,
        .outer = NO_SITE,
        .callee = NO_SITE,
        .last_routine = NO_SITE,
    };
    if (site != NO_SITE && array_push(&sites->all, fresh) &&
        map_put(&sites->by_address, address, site))
        return site;
    (void)error_memory(err);
    return NO_SITE;
}

/* Whether only an interrupt can have put `step` after `before`. */
static bool proves_interrupt(const struct step *before, const struct step *step)
{
    enum flow flow = before->operation.flow;
    if (flow != FLOW_PLAIN && flow != FLOW_WAIT && !step_has(before, TRAIT_DIRECT))
        return false;
    bool may_pass = flow != FLOW_JUMP || step_has(before, TRAIT_CONDITIONAL);
    return !step_targets(before, step->address) &&
           !(may_pass && step_reaches(before, step->address, 0));
}

void mame_sites_learn(struct sites *sites, const struct step *before, const struct step *step)
{
    struct site *site = &sites->all.items[step->site];
    site->is_handler |= step->notes.interrupts;
    enum flow flow = step->operation.flow;
    bool is_linked_jump = flow == FLOW_JUMP && step_has(before, TRAIT_LINKS);
    if (flow == FLOW_CALL || flow == FLOW_TRAP || is_linked_jump)
        site->is_call = true;
    if (step->notes.after_gap) {
        sites->halted = false;
        return;
    }
    if (step->site == before->site) /* a block move, or a halted Z80 */
        return;

    /* A halted Z80 logs the next instruction, whatever it is, until the interrupt comes. */
    bool near = step_reaches(before, step->address, 0);
    bool ends_halt = sites->halted && !near && !step_targets(before, step->address);
    if (ends_halt || proves_interrupt(before, step))
        site->is_handler = true;
    sites->halted = before->operation.flow == FLOW_WAIT && near;

    site->is_entry |= before->operation.flow == FLOW_CALL && !near;
}

void mame_sites_ran_in(struct sites *sites, uint32_t site, uint32_t entry)
{
    struct site *all = sites->all.items;
    uint32_t known = all[site].routine;
    if (all[entry].address <= all[site].address &&
        (known == NO_SITE || all[known].address < all[entry].address))
        all[site].routine = entry;
}

bool mame_sites_any_within(const struct sites *sites, uint64_t address, unsigned bytes)
{
    for (unsigned distance = 1; distance <= bytes; distance++)
        if (map_get(&sites->by_address, address + distance) != MAP_NONE)
            return true;
    return false;
}

bool mame_sites_leads_to(const struct sites *sites, const struct step *step, uint64_t address)
{
    if (step_targets(step, address))
        return true;
    bool may_pass = step->operation.flow <= FLOW_WAIT || step_has(step, TRAIT_CONDITIONAL);
    return may_pass && step_reaches(step, address, 0) &&
           !mame_sites_any_within(sites, step->address, (unsigned)(address - step->address - 1));
}

uint32_t mame_sites_call_before(const struct sites *sites, uint64_t address)
{
    for (unsigned length = 1; length <= LONGEST_CALL; length++) {
        uint32_t site = map_get(&sites->by_address, address - length);
        if (site != MAP_NONE)
            return sites->all.items[site].is_call ? site : NO_SITE;
    }
    return NO_SITE;
}

void mame_sites_free(struct sites *sites)
{
    array_free(&sites->all);
    map_free(&sites->by_address);
}
