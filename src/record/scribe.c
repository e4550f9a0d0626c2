#include "record/scribe.h"

#include <assert.h>

#include "base/system.h"
#include "record/snapshots.h"

#define BACKLOG_LIMIT (64 << 20)
#define BACKLOG_BEHIND_HEAP (1 << 30) /* which keeps the scribe for seconds */

void scribe_init(struct scribe *scribe, const char *output, const char *directory, double rate)
{
    struct office office = {.rate = rate, .directory = directory};
    *scribe = (struct scribe){.shelf = {.office = office, .output = output}};
    pthread_mutex_init(&scribe->lock, NULL);
    pthread_cond_init(&scribe->has_news, NULL);
}

static void note_failure(struct scribe *scribe, const struct error *failure)
{
    pthread_mutex_lock(&scribe->lock);
    if (!scribe->has_failed)
        scribe->failure = *failure;
    scribe->has_failed = true;
    pthread_mutex_unlock(&scribe->lock);
}

static void drop_letter(struct scribe *scribe, struct letter *letter)
{
    if (letter->kind == LETTER_HEAP) {
        heap_copy_free((struct heap_copy *)letter->content);
        pthread_mutex_lock(&scribe->lock);
        scribe->heaps--;
        pthread_mutex_unlock(&scribe->lock);
    }
    free(letter);
}

/* ---- The thread ---- */

/* NULL when it must stop. */
static struct letter *await_letter(struct scribe *scribe)
{
    pthread_mutex_lock(&scribe->lock);
    while (!scribe->first && !scribe->must_stop)
        pthread_cond_wait(&scribe->has_news, &scribe->lock);
    struct letter *letter = scribe->first;
    if (letter) {
        scribe->first = letter->next;
        scribe->backlog -= sizeof *letter + letter->size;
    }
    pthread_mutex_unlock(&scribe->lock);
    return letter;
}

static void announce_file(struct scribe *scribe, const struct volume *volume)
{
    if (!volume->is_root || volume->ended_in_exec)
        return;
    pthread_mutex_lock(&scribe->lock);
    scribe->root_path = volume->path;
    pthread_mutex_unlock(&scribe->lock);
}

static void *run(void *context)
{
    struct scribe *scribe = context;
    struct shelf *shelf = &scribe->shelf;
    for (struct letter *letter; (letter = await_letter(scribe));) {
        size_t volume_count = shelf->volumes.count;
        struct error failure;
        if (!shelf_take(shelf, letter, &failure))
            note_failure(scribe, &failure);
        else if (shelf->volumes.count > volume_count)
            announce_file(scribe, &shelf->volumes.items[volume_count]);
        drop_letter(scribe, letter);
    }
    struct error failure;
    if (!shelf_settle(shelf, &failure))
        note_failure(scribe, &failure);
    return NULL;
}

bool scribe_start(struct scribe *scribe, struct error *err)
{
    assert(!scribe->is_running);
    scribe->must_stop = false;
    int failure = system_start_thread(&scribe->thread, run, scribe);
    if (failure)
        return error_set(err, "cannot start a thread: %s", strerror(failure));
    scribe->is_running = true;
    return true;
}

void scribe_stop(struct scribe *scribe)
{
    if (!scribe->is_running)
        return;
    pthread_mutex_lock(&scribe->lock);
    scribe->must_stop = true;
    pthread_cond_signal(&scribe->has_news);
    pthread_mutex_unlock(&scribe->lock);
    pthread_join(scribe->thread, NULL);
    scribe->is_running = false;
}

void scribe_free(struct scribe *scribe)
{
    scribe_stop(scribe);
    while (scribe->first) {
        struct letter *letter = scribe->first;
        scribe->first = letter->next;
        drop_letter(scribe, letter);
    }
    shelf_free(&scribe->shelf);
    pthread_cond_destroy(&scribe->has_news);
    pthread_mutex_destroy(&scribe->lock);
}

/* ---- For the watcher ---- */

struct letter *scribe_new_letter(struct scribe *scribe, size_t size)
{
    struct letter *letter = malloc(sizeof *letter + size);
    if (!letter) {
        struct error failure;
        (void)error_memory(&failure);
        note_failure(scribe, &failure);
        return NULL;
    }
    letter->next = NULL;
    letter->size = size;
    return letter;
}

void scribe_post(struct scribe *scribe, struct letter *letter)
{
    pthread_mutex_lock(&scribe->lock);
    if (scribe->first)
        scribe->last->next = letter;
    else
        scribe->first = letter;
    scribe->last = letter;
    scribe->backlog += sizeof *letter + letter->size;
    scribe->heaps += letter->kind == LETTER_HEAP;
    pthread_cond_signal(&scribe->has_news);
    pthread_mutex_unlock(&scribe->lock);
}

bool scribe_has_heap(struct scribe *scribe)
{
    pthread_mutex_lock(&scribe->lock);
    bool has_heap = scribe->heaps > 0;
    pthread_mutex_unlock(&scribe->lock);
    return has_heap;
}

bool scribe_is_behind(struct scribe *scribe)
{
    pthread_mutex_lock(&scribe->lock);
    bool is_behind = scribe->backlog > (scribe->heaps ? BACKLOG_BEHIND_HEAP : BACKLOG_LIMIT);
    pthread_mutex_unlock(&scribe->lock);
    return is_behind;
}

bool scribe_has_failed(struct scribe *scribe)
{
    pthread_mutex_lock(&scribe->lock);
    bool has_failed = scribe->has_failed;
    pthread_mutex_unlock(&scribe->lock);
    return has_failed;
}

const char *scribe_root_path(struct scribe *scribe)
{
    pthread_mutex_lock(&scribe->lock);
    const char *path = scribe->root_path;
    pthread_mutex_unlock(&scribe->lock);
    return path;
}
