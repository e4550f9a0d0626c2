/* A file is not made at once, since a subject that soon makes way for another is of no interest.
 * That is a forked child on its way to an exec, a launcher such as `env` or `sh -c`, or what stands
 * in for a program until its agent is heard from. */
#include "record/shelf.h"

#include <unistd.h>

#include "record/file_names.h"

/* In nanoseconds. */
#define FLUSH_PERIOD 200000000
#define STAND_IN_WAIT 800000000

#define FLUSH_SIZE (1 << 20)
#define LAUNCHER_SIZE (8 << 20) /* resident, at the most */

struct draft {
    struct transcript transcript;
    int fd;        /* -1 until it has a file */
    size_t volume; /* its index, from then on */
    uint64_t flush_time;
    bool has_failed;
};

/* ---- Files ---- */

static bool make_file(struct shelf *shelf, struct draft *draft, struct error *err)
{
    const struct opening *opening = &draft->transcript.opening;
    if (!array_reserve(&shelf->volumes, 1))
        return error_memory(err);
    struct buffer path = {0};
    if (shelf->output && opening->is_root && !shelf->has_first_file)
        draft->fd = file_names_create_first(shelf->output, &path, err);
    else
        draft->fd = file_names_create(shelf->output, opening->name, opening->pid, &path, err);
    shelf->has_first_file |= opening->is_root;
    if (draft->fd < 0) {
        (void)error_prefix(err, "%s", buffer_text(&path));
        buffer_free(&path);
        return false;
    }

    draft->volume = shelf->volumes.count++;
    shelf->volumes.items[draft->volume] = (struct volume){
        .serial = draft->transcript.serial,
        .path = path.data,
        .is_root = opening->is_root,
        .is_forked = opening->forked_from != 0,
        .is_open = true,
        .runs_ocaml = draft->transcript.abilities & RUNS_OCAML,
        .samples_malloc = draft->transcript.abilities & SAMPLES_MALLOC,
    };
    return true;
}

static bool flush(struct shelf *shelf, struct draft *draft, struct error *err)
{
    if (!draft->transcript.has_started || draft->has_failed)
        return true;
    draft->has_failed = true;
    if (draft->fd < 0 && !make_file(shelf, draft, err))
        return false;
    if (!packets_flush(&draft->transcript.encoder.packets, draft->fd, err))
        return error_prefix(err, "%s", shelf->volumes.items[draft->volume].path);
    draft->has_failed = false;
    return true;
}

static bool update_volume(struct shelf *shelf, const struct draft *draft, struct error *err)
{
    if (draft->fd < 0)
        return true;
    const struct transcript *transcript = &draft->transcript;
    struct volume *volume = &shelf->volumes.items[draft->volume];
    volume->peak_bytes = transcript->peak_bytes;
    for (size_t i = 0; i < transcript->warnings.texts.count; i++)
        if (!names_add_text(&volume->warnings, transcript->warnings.texts.items[i], err))
            return false;
    if (!transcript->is_handed_over)
        return true;
    return names_add_text(&volume->warnings,
                          "the program uses Gc.Memprof itself, so OCaml's allocations are not "
                          "sampled from then on",
                          err) != 0;
}

/* ---- Drafts ---- */

static void free_draft(struct draft *draft)
{
    if (draft->fd >= 0)
        close(draft->fd);
    transcript_free(&draft->transcript);
    free(draft);
}

/* A parent counts its forks by itself. This is for a child of posix_spawn() or vfork(). */
static void count_child(struct shelf *shelf, const struct opening *child)
{
    if (child->follows_exec || child->forked_from)
        return;
    for (size_t i = 0; i < shelf->drafts.count; i++) {
        struct transcript *parent = &shelf->drafts.items[i]->transcript;
        if (parent->opening.pid == child->status.parent_pid)
            parent->child_count++;
    }
}

static bool open_draft(struct shelf *shelf, const struct letter *letter, struct error *err)
{
    struct draft *draft = calloc(1, sizeof *draft);
    if (!draft || !array_push(&shelf->drafts, draft)) {
        free(draft);
        return error_memory(err);
    }
    draft->fd = -1;
    if (!transcript_open(&draft->transcript, &shelf->office, letter, err))
        return false;
    count_child(shelf, &draft->transcript.opening);
    bool has_agent = draft->transcript.opening.has_agent;
    draft->flush_time = letter->time + (has_agent ? FLUSH_PERIOD : STAND_IN_WAIT);
    return true;
}

static bool is_worth_a_file(const struct draft *draft, enum ending ending)
{
    const struct opening *opening = &draft->transcript.opening;
    if (draft->fd >= 0)
        return true;
    if (!opening->has_agent)
        return opening->is_root && ending != ENDING_AGENT_CAME;
    if (ending != ENDING_EXEC)
        return true;
    if (opening->forked_from)
        return false;
    return (draft->transcript.abilities & RUNS_OCAML) ||
           draft->transcript.peak_bytes > LAUNCHER_SIZE;
}

static bool close_draft(struct shelf *shelf, size_t index, enum ending ending, struct error *err)
{
    struct draft *draft = shelf->drafts.items[index];
    bool ok = !is_worth_a_file(draft, ending) || flush(shelf, draft, err);
    if (ok)
        ok = update_volume(shelf, draft, err);
    if (draft->fd >= 0) {
        struct volume *volume = &shelf->volumes.items[draft->volume];
        volume->is_open = false;
        volume->ended_in_exec = ending_is_exec(ending);
    }
    free_draft(draft);
    shelf->drafts.items[index] = shelf->drafts.items[--shelf->drafts.count];
    return ok;
}

bool shelf_take(struct shelf *shelf, struct letter *letter, struct error *err)
{
    if (letter->kind == LETTER_OPENING)
        return open_draft(shelf, letter, err);
    size_t index = 0;
    while (index < shelf->drafts.count &&
           shelf->drafts.items[index]->transcript.serial != letter->serial)
        index++;
    if (index == shelf->drafts.count)
        return true;

    struct draft *draft = shelf->drafts.items[index];
    /* Finding the holders can take seconds, in which the process may be killed or looked at. */
    bool is_heap = letter->kind == LETTER_HEAP;
    if (is_heap && draft->fd >= 0 && !flush(shelf, draft, err))
        return false;
    if (!draft->has_failed && !transcript_take(&draft->transcript, letter, err)) {
        draft->has_failed = true;
        return false;
    }
    if (letter->kind == LETTER_CLOSING)
        return close_draft(shelf, index, letter_closing(letter).ending, err);

    bool is_large = draft->fd >= 0 && draft->transcript.encoder.packets.bytes.size > FLUSH_SIZE;
    if (letter->time < draft->flush_time && !is_large && !is_heap)
        return true;
    draft->flush_time = letter->time + FLUSH_PERIOD;
    return flush(shelf, draft, err);
}

bool shelf_settle(struct shelf *shelf, struct error *err)
{
    for (size_t i = 0; i < shelf->drafts.count; i++) {
        struct draft *draft = shelf->drafts.items[i];
        if (!flush(shelf, draft, err) || !update_volume(shelf, draft, err))
            return false;
    }
    return true;
}

void shelf_free(struct shelf *shelf)
{
    for (size_t i = 0; i < shelf->drafts.count; i++)
        free_draft(shelf->drafts.items[i]);
    array_free(&shelf->drafts);
    for (size_t i = 0; i < shelf->volumes.count; i++) {
        free(shelf->volumes.items[i].path);
        names_free(&shelf->volumes.items[i].warnings);
    }
    array_free(&shelf->volumes);
    office_free(&shelf->office);
}
