/* What a reader must know about a profile so as not to misread it. */
#ifndef PRESENT_NOTES_H
#define PRESENT_NOTES_H

#include "lang/domains.h"
#include "present/describe.h"

/* A warning to go with callers, totals and flame graphs; NULL if they can be trusted. */
const char *note_on_callers(const struct profile *profile);

/* Why the profile has no source lines, and what would give it some; NULL if it has any. */
const char *note_on_positions(const struct profile *profile);

/* Why the profile cannot be trusted to have each domain's blocks; NULL if it can. */
const char *note_on_domains(const struct profile *profile);

/* PROPERTY_DOMAINS is a list of their numbers, which would read as a count. This gives "1 (number
 * 0)" or "3 (numbers 0, 1, 2)", and is empty if the profile does not have the property. If other
 * domains would not show, it says so. */
struct sentence describe_domains(const struct profile *profile);

#endif
