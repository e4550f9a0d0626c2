/* Speaks to the probe through termios. */
#include "record/probe/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <termios.h>
#include <unistd.h>

enum command {
    COMMAND_START = 0xa0, /* then the interval, low byte first, and the flags */
    COMMAND_STOP = 0xa1,
    COMMAND_RESET = 'r', /* leaves both cores halted, each until it is first sampled */
    COMMAND_GO = 'g',    /* lets both cores run */
};

#define FLAG_CORE0_ONLY 1
#define WRITE_TIMEOUT 2000 /* milliseconds */

/* Samples hold the bytes of commands, so an echo would be obeyed. The speed means nothing over USB,
 * but 0 would drop DTR, and 1200 reboots some RP2040 firmware. */
static bool make_raw(int fd)
{
    struct termios mode;
    if (tcgetattr(fd, &mode) != 0)
        return false;
    cfmakeraw(&mode);
    mode.c_iflag &= ~(tcflag_t)(IXOFF | IXANY);
    mode.c_cflag &= ~(tcflag_t)CRTSCTS;
    mode.c_cflag |= CLOCAL | CREAD;
    return cfsetspeed(&mode, B115200) == 0 && tcsetattr(fd, TCSANOW, &mode) == 0;
}

/* Without DTR the probe reads no commands. A pseudo-terminal has no such line. */
static bool raise_dtr(int fd)
{
    int lines = TIOCM_DTR;
    return ioctl(fd, TIOCMBIS, &lines) == 0 || errno == ENOTTY || errno == EINVAL;
}

static bool set_up(const struct probe *probe, struct error *err)
{
    if (probe->fd >= FD_SETSIZE)
        return error_set(err, "%s: too many files are open", probe->path);
    if (!isatty(probe->fd))
        return error_set(err, "%s: not a serial port", probe->path);
    if (flock(probe->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_set(err, "%s: another program is using the port", probe->path);
    if (!make_raw(probe->fd) || !raise_dtr(probe->fd))
        return error_errno(err, "%s: cannot set up the port", probe->path);
    return true;
}

bool probe_open(struct probe *probe, const char *path, struct error *err)
{
    probe->path = path;
    probe->fd = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (probe->fd < 0 && errno == EACCES)
        return error_set(err, "%s: permission denied (serial ports often need the group dialout)",
                         path);
    if (probe->fd < 0)
        return error_errno(err, "%s", path);
    if (set_up(probe, err))
        return true;
    probe_close(probe);
    return false;
}

void probe_close(struct probe *probe)
{
    close(probe->fd);
    probe->fd = -1;
}

/* Returns as select() does. On macOS, poll() does not work on devices. */
static int wait_for_port(const struct probe *probe, bool to_write, int milliseconds)
{
    fd_set port;
    FD_ZERO(&port);
    FD_SET(probe->fd, &port);
    struct timeval timeout = {milliseconds / 1000, (suseconds_t)(milliseconds % 1000) * 1000};
    if (to_write)
        return select(probe->fd + 1, NULL, &port, NULL, &timeout);
    return select(probe->fd + 1, &port, NULL, NULL, &timeout);
}

/* In one write, since the probe takes an argument that has not arrived for 0. */
static bool send_command(struct probe *probe, const uint8_t *bytes, size_t size, struct error *err)
{
    while (wait_for_port(probe, true, WRITE_TIMEOUT) < 0 && errno == EINTR)
        continue;
    ssize_t written = write(probe->fd, bytes, size);
    if (written < 0)
        return error_errno(err, "%s: cannot write to the probe", probe->path);
    if ((size_t)written != size)
        return error_set(err, "%s: the probe takes no commands", probe->path);
    return true;
}

bool probe_start(struct probe *probe, const struct probe_settings *settings, struct error *err)
{
    const uint8_t reset = COMMAND_RESET, go = COMMAND_GO;
    const uint8_t start[] = {COMMAND_START, settings->interval & 0xff, settings->interval >> 8,
                             settings->core0_only ? FLAG_CORE0_ONLY : 0};
    bool core1_stays_halted = settings->reset && settings->core0_only;
    if (settings->reset && !send_command(probe, &reset, 1, err))
        return false;
    if (!send_command(probe, start, sizeof start, err))
        return false;
    if (!core1_stays_halted)
        return true;
    return send_command(probe, &go, 1, err);
}

bool probe_stop(struct probe *probe, struct error *err)
{
    const uint8_t stop = COMMAND_STOP;
    return send_command(probe, &stop, 1, err);
}

long probe_receive(struct probe *probe, uint8_t *bytes, size_t size, int timeout)
{
    if (wait_for_port(probe, false, timeout) <= 0)
        return 0;
    ssize_t count = read(probe->fd, bytes, size);
    if (count > 0)
        return count;
    bool passing = count < 0 && (errno == EAGAIN || errno == EINTR);
    return passing ? 0 : PROBE_GONE;
}
