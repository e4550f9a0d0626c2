/* What the fuzz targets do with a profile that was accepted: whatever a user could. */
#ifndef FUZZ_EXERCISE_H
#define FUZZ_EXERCISE_H

#include "session/session.h"

/* Runs one request: the name of a report or an export format, then NAME=VALUE, joined by &. */
void exercise_request(struct session *session, const char *request, size_t size);

/* Runs a few requests, which `choice` picks, and frees the profile. NULL is allowed. */
void exercise_profile(struct profile *profile, uint64_t choice);

#endif
