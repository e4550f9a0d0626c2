/* Turns a trace's lines into steps, and hands them out well after it has read them.
 *
 * An interrupt that follows a return or an indirect jump cannot be seen where it happens, but its
 * handler gives itself away sooner or later. Reading ahead gives that knowledge in time, in one
 * pass and in constant memory. */
#ifndef READ_MAME_DECODER_H
#define READ_MAME_DECODER_H

#include "read/mame/dialect.h"
#include "read/mame/sites.h"

struct decoder;

/* The input and the sites must outlive it. NULL on failure. */
struct decoder *mame_decoder_new(struct input *input, const struct dialect *dialect,
                                 struct sites *sites, struct error *err);

/* The next steps, which stay valid until the next call. There are none at the end. */
bool mame_decoder_next(struct decoder *decoder, const struct step **steps, size_t *count,
                       struct error *err);

/* At the end, gives the profile a warning for each thing that was odd about the lines. */
bool mame_decoder_report(const struct decoder *decoder, struct profile *profile, struct error *err);

void mame_decoder_free(struct decoder *decoder);

#endif
