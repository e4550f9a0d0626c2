/* The thread that takes letters to the shelf. */
#ifndef RECORD_SCRIBE_H
#define RECORD_SCRIBE_H

#include <pthread.h>

#include "record/shelf.h"

struct scribe {
    struct shelf shelf; /* the thread's own while it runs */
    pthread_t thread;
    bool is_running;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t has_news;
    struct letter *first, *last;
    size_t backlog; /* in bytes */
    size_t heaps;   /* letters with a copy of a heap, the one at hand included */
    bool must_stop;
    bool has_failed;
    struct error failure; /* the first */
    const char *root_path;
};

/* The output and the directory must outlive the scribe. */
void scribe_init(struct scribe *scribe, const char *output, const char *directory, double rate);
bool scribe_start(struct scribe *scribe, struct error *err);

/* Waits until all letters are dealt with, and ends the thread. It can be started again. */
void scribe_stop(struct scribe *scribe);
void scribe_free(struct scribe *scribe);

/* A letter with room for so many bytes, for scribe_post() to take over. When memory runs out it is
 * NULL, and the scribe has failed. */
struct letter *scribe_new_letter(struct scribe *scribe, size_t size);
void scribe_post(struct scribe *scribe, struct letter *letter);

/* Whether so much is waiting that the programs had better wait too. */
bool scribe_is_behind(struct scribe *scribe);

/* Whether it has yet to finish with a copy of a heap. */
bool scribe_has_heap(struct scribe *scribe);

/* Whether a file could not be written. All recording then ends. */
bool scribe_has_failed(struct scribe *scribe);

/* The file of the root process's latest program, or NULL. It lasts as long as the scribe. */
const char *scribe_root_path(struct scribe *scribe);

#endif
