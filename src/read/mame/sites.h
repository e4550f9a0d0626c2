/* The addresses that a trace has shown, and what its lines give away about them. */
#ifndef READ_MAME_SITES_H
#define READ_MAME_SITES_H

#include "model/profile.h"
#include "read/mame/step.h"

struct site {
    uint64_t address;
    uint32_t routine; /* the nearest entry, at or before it, under which it ran; or NO_SITE */
    uint32_t outer;   /* the routine of unknown entry in which it last ran, or NO_SITE */
    uint32_t callee;  /* the routine that it last called, handlers aside; or NO_SITE */
    uint32_t last_routine, last_place; /* saves a look-up in places.h; NO_SITE before it has run */
    bool is_handler;                   /* interrupts arrive here */
    bool is_entry;                     /* a routine starts here */
    bool is_call;
    bool names_caller; /* a return without a call has landed here */
};

struct sites {
    ARRAY(struct site) all;
    struct map by_address;
    bool halted; /* mame_sites_learn() is in the lines that follow a wait */
};

/* The site at an address, added if it is new. NO_SITE on failure. */
uint32_t mame_sites_add(struct sites *sites, uint64_t address, struct error *err);

/* Marks the handlers, entries and calls that two successive instructions prove. It may be left out
 * where the first runs on into the second, if that was seen before and the CPU is not halted. */
void mame_sites_learn(struct sites *sites, const struct step *before, const struct step *step);

/* Notes that a site ran in the routine that was entered at `entry`. */
void mame_sites_ran_in(struct sites *sites, uint32_t site, uint32_t entry);

/* Whether there is a site in so many bytes after an address. */
bool mame_sites_any_within(const struct sites *sites, uint64_t address, unsigned bytes);

/* Whether a step leads to an address by its text alone: as its target, or as the next in line. */
bool mame_sites_leads_to(const struct sites *sites, const struct step *step, uint64_t address);

/* The call that would return to an address, or NO_SITE. */
uint32_t mame_sites_call_before(const struct sites *sites, uint64_t address);

void mame_sites_free(struct sites *sites);

#endif
