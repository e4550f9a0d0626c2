/* A stage that changes nothing, but has another thread read the stages below it. */
#include "read/ahead.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/pipeline.h"
#include "read/filter.h"

struct ahead {
    struct filter filter;
    struct input *source; /* the other thread's, until the pipeline has ended */
    struct input *user;   /* gets the source's trouble, at its end */
    struct pipeline line;
    const uint8_t *next; /* in the slot that was taken last */
    size_t left;
    size_t sizes[PIPELINE_SLOTS];
    uint8_t slots[PIPELINE_SLOTS][READ_SIZE];
};

static bool fill_slot(void *context, size_t slot, bool *last, struct error *err)
{
    (void)err; /* the source keeps its trouble */
    struct ahead *ahead = context;
    ahead->sizes[slot] = input_read(ahead->source, ahead->slots[slot], READ_SIZE);
    *last = ahead->sizes[slot] < READ_SIZE;
    return true;
}

static size_t read_ahead(struct filter *filter, struct input *below, uint8_t *out, size_t size)
{
    (void)below;
    struct ahead *ahead = (struct ahead *)filter;
    while (!ahead->left) {
        size_t slot;
        struct error why;
        if (pipeline_take(&ahead->line, &slot, &why) != PIPELINE_SLOT) {
            enum input_state state = input_state(ahead->source, &why);
            if (state != INPUT_SOUND)
                input_fail(ahead->user, state, "%s", why.message);
            return 0;
        }
        ahead->next = ahead->slots[slot];
        ahead->left = ahead->sizes[slot];
    }
    size = size < ahead->left ? size : ahead->left;
    memcpy(out, ahead->next, size);
    ahead->next += size;
    ahead->left -= size;
    return size;
}

static void close_ahead(struct filter *filter)
{
    struct ahead *ahead = (struct ahead *)filter;
    pipeline_stop(&ahead->line);
    input_close(ahead->source);
    free(ahead);
}

void input_read_ahead(struct input *input)
{
    /* A thread that waits on a pipe could not be stopped, and its writer runs ahead anyway. */
    if (!input_has_more_in_file(input) || parallel_threads() < 2)
        return;
    struct ahead *ahead = calloc(1, sizeof *ahead);
    if (!ahead)
        return;
    ahead->filter = (struct filter){read_ahead, close_ahead};
    ahead->user = input;
    ahead->source = input_replace_source(input, &ahead->filter);
    if (!ahead->source) {
        free(ahead);
        return;
    }
    pipeline_start(&ahead->line, fill_slot, ahead);
}
