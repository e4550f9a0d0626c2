/* Stops the probe, drops what an earlier recording left in it, starts it, saves its stream, stops
 * it again, and saves what was still on its way. */
#include "record/probe/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/monotonic.h"
#include "base/output.h"

/* In seconds. The probe looks for commands once in each interval, or every 0.1 s after power-up. */
#define QUIET_TIME 0.25  /* without bytes, beyond the interval: the probe has stopped */
#define STOP_PATIENCE 3. /* with bytes, beyond that: it is not going to */
#define SHOW_PERIOD 0.1

#define CHUNK_SIZE 4096

struct recording {
    const struct recording_options *options;
    struct recording_status *status;
    struct probe probe;
    int file;
    bool file_is_new, file_has_data;
    uint8_t uncounted[PICO_LOOKAHEAD + CHUNK_SIZE];
    size_t uncounted_size;
};

/* ---- The capture file ---- */

static bool is_standard_output(const struct recording *recording)
{
    return strcmp(recording->options->output, "-") == 0;
}

static bool open_file(struct recording *recording, struct error *err)
{
    const char *path = recording->options->output;
    if (is_standard_output(recording)) {
        recording->file = dup(STDOUT_FILENO);
    } else {
        recording->file = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
        recording->file_is_new = recording->file >= 0;
        if (recording->file < 0 && errno == EEXIST)
            recording->file = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    }
    if (recording->file < 0)
        return error_errno(err, "%s", path);
    if (!isatty(recording->file))
        return true;
    close(recording->file);
    return error_usage(err, "a capture is binary, and cannot go to a terminal or a serial port");
}

static bool empty_file(const struct recording *recording)
{
    struct stat status;
    return is_standard_output(recording) || fstat(recording->file, &status) != 0 ||
           !S_ISREG(status.st_mode) || ftruncate(recording->file, 0) == 0;
}

static bool save(struct recording *recording, const uint8_t *bytes, size_t size, struct error *err)
{
    if (!recording->file_has_data && !empty_file(recording))
        return error_errno(err, "%s", recording->options->output);
    recording->file_has_data = true;
    if (!output_write_all(recording->file, bytes, size))
        return error_errno(err, "%s", recording->options->output);
    return true;
}

/* ---- The stream ---- */

/* Receives for up to `seconds`. Sets `*heard` if bytes came, and saves them if `keep`. */
static bool receive(struct recording *recording, double seconds, bool keep, bool *heard,
                    struct error *err)
{
    uint8_t *fresh = recording->uncounted + recording->uncounted_size;
    long size = probe_receive(&recording->probe, fresh, CHUNK_SIZE, (int)ceil(seconds * 1000));
    recording->status->unplugged = size == PROBE_GONE;
    *heard = size > 0;
    if (size <= 0 || !keep)
        return true;
    if (!save(recording, fresh, (size_t)size, err))
        return false;
    size_t held = recording->uncounted_size + (size_t)size;
    size_t used = pico_record_count(recording->uncounted, held, false, &recording->status->count);
    recording->uncounted_size = held - used;
    memmove(recording->uncounted, recording->uncounted + used, held - used);
    return true;
}

/* The count as if the stream ended here. */
static struct recording_status status_now(const struct recording *recording)
{
    struct recording_status status = *recording->status;
    pico_record_count(recording->uncounted, recording->uncounted_size, true, &status.count);
    return status;
}

/* Stops the probe, and receives until it has been silent for `quiet` seconds. */
static bool stop_and_drain(struct recording *recording, double quiet, bool keep, struct error *err)
{
    if (!probe_stop(&recording->probe, err)) {
        recording->status->unplugged = true;
        return true;
    }
    double last_heard = monotonic_seconds(), deadline = last_heard + quiet + STOP_PATIENCE;
    while (!recording->status->unplugged) {
        bool heard;
        if (!receive(recording, quiet / 4, keep, &heard, err))
            return false;
        if (!heard && monotonic_seconds() - last_heard >= quiet)
            break;
        if (heard && (last_heard = monotonic_seconds()) > deadline)
            return error_set(err,
                             "%s: the device does not stop sending: is it the probe's first port?",
                             recording->options->device);
    }
    return true;
}

static bool sample(struct recording *recording, struct error *err)
{
    const struct recording_options *options = recording->options;
    struct recording_status *status = recording->status;
    double start = monotonic_seconds(), next_show = 0;
    double duration = options->duration ? options->duration : INFINITY;
    while (!*options->interrupted && !status->unplugged && status->seconds < duration) {
        bool heard;
        if (!receive(recording, fmin(SHOW_PERIOD, duration - status->seconds), true, &heard, err))
            return false;
        status->seconds = monotonic_seconds() - start;
        if (options->show && status->seconds >= next_show) {
            struct recording_status shown = status_now(recording);
            options->show(&shown);
            next_show = status->seconds + SHOW_PERIOD;
        }
    }
    return true;
}

static bool converse(struct recording *recording, struct error *err)
{
    const struct recording_options *options = recording->options;
    struct recording_status *status = recording->status;
    /* A long interval is not waited out: it would keep the user waiting for one more round. */
    double quiet = QUIET_TIME + fmin(options->settings.interval / 1000., 1);
    if (!stop_and_drain(recording, quiet, false, err))
        return false;
    if (status->unplugged || *options->interrupted)
        return true;
    if (!probe_start(&recording->probe, &options->settings, err))
        return false;
    if (sample(recording, err))
        return status->unplugged || stop_and_drain(recording, quiet, true, err);
    struct error second;
    probe_stop(&recording->probe, &second);
    return false;
}

static bool explain_silence(const struct recording *recording, struct error *err)
{
    const char *device = recording->options->device;
    if (recording->status->unplugged)
        return error_set(err, "%s: the device was unplugged before any sample came", device);
    return error_set(
        err, "%s: no samples came: is it the probe's first port, with a target wired to it?",
        device);
}

static bool record_to_file(struct recording *recording, struct error *err)
{
    const char *path = recording->options->output;
    if (!open_file(recording, err))
        return false;
    bool ok = converse(recording, err);
    *recording->status = status_now(recording);
    if (close(recording->file) != 0 && ok)
        ok = error_errno(err, "%s", path);
    if (recording->file_is_new && !recording->file_has_data)
        unlink(path);
    if (!ok)
        return false;
    if (recording->status->count.records)
        return true;
    return explain_silence(recording, err);
}

bool recording_run(const struct recording_options *options, struct recording_status *status,
                   struct error *err)
{
    *status = (struct recording_status){0};
    struct recording recording = {.options = options, .status = status};
    if (!probe_open(&recording.probe, options->device, err))
        return false;
    bool ok = record_to_file(&recording, err);
    probe_close(&recording.probe);
    return ok;
}
