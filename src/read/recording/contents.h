/* Turns the records that have been read into a profile. */
#ifndef READ_RECORDING_CONTENTS_H
#define READ_RECORDING_CONTENTS_H

#include "read/recording/playback.h"

/* The profile is empty, and the records have started. More may be read afterwards. */
bool contents_fill_profile(struct playback *playback, struct profile *profile, struct error *err);

#endif
