#include "agent/outlet.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

/* A recorder that does nothing for so long, perhaps since it was stopped, is given up. */
#define PATIENCE_SECONDS 3
#define NAPS_PER_SECOND 4000

struct link {
    _Atomic(struct channel *) channel;
    int segment;
};

/* A child that is made without fork(), as by a bare clone, runs none of our handlers. It finds this
 * page wiped, and so leaves its parent's channel alone. */
static struct link *link_page;

static char socket_name[CHANNEL_NAME_SIZE];
static struct greeting greeting = {.version = CHANNEL_VERSION};
static uint64_t fork_count;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL volatile bool has_lock;

/* Of the message that is being written. */
static struct channel *target;
static uint64_t position;
static uint64_t known_read; /* the channel's own count is on a line that the recorder writes */

/* ---- Connecting ---- */

static bool greet(int fd, int *segment)
{
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    struct sockaddr_un address;
    socklen_t size = channel_socket_address(&address, socket_name);
    if (TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address, size)) != 0)
        return false;
    if (TEMP_FAILURE_RETRY(send(fd, &greeting, sizeof greeting, MSG_NOSIGNAL)) < 0)
        return false;
    return TEMP_FAILURE_RETRY(recv(fd, segment, sizeof *segment, 0)) == sizeof *segment;
}

static bool attach(int segment)
{
    struct channel *channel = shmat(segment, NULL, 0);
    if ((intptr_t)channel == -1)
        return false;
    /* In another IPC namespace, the id is that of someone else's segment. */
    if (memcmp(channel->secret, greeting.secret, sizeof channel->secret) != 0) {
        shmdt(channel);
        return false;
    }
    madvise(channel, sizeof *channel, MADV_DONTFORK);
    link_page->segment = segment;
    link_page->channel = channel;
    position = 0;
    known_read = 0;
    fork_count = 0;
    return true;
}

/* The recorder takes the closing of the socket to mean that the channel is attached. */
static bool connect_to_recorder(void)
{
    int saved_errno = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    link_page->channel = NULL;
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    int segment;
    bool ok = fd >= 0 && greet(fd, &segment) && attach(segment);
    if (fd >= 0)
        close(fd);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return ok;
}

bool outlet_open(const char *address)
{
    if (strlen(address) != 2 * CHANNEL_NAME_SIZE)
        return false;
    memcpy(socket_name, address, CHANNEL_NAME_SIZE);
    memcpy(greeting.secret, address + CHANNEL_NAME_SIZE, CHANNEL_NAME_SIZE);

    void *page =
        mmap(NULL, sizeof *link_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return false;
    madvise(page, sizeof *link_page, MADV_WIPEONFORK);
    link_page = page;
    return connect_to_recorder();
}

struct channel *outlet_channel(void)
{
    if (!link_page)
        return NULL;
    struct channel *channel = atomic_load_explicit(&link_page->channel, memory_order_relaxed);
    if (!channel || atomic_load_explicit(&channel->is_closed, memory_order_relaxed))
        return NULL;
    return channel;
}

/* The channel stays attached, since other threads may be setting its gauges. */
void outlet_abandon(void)
{
    struct channel *channel = outlet_channel();
    if (channel)
        channel->is_abandoned = true;
    link_page->channel = NULL;
}

void outlet_announce_fork(void)
{
    struct channel *channel = outlet_channel();
    greeting.parent = channel ? channel->serial : 0;
    greeting.fork = ++fork_count;
    if (!outlet_begin(MESSAGE_FORK, 1))
        return;
    outlet_put(greeting.fork);
    outlet_end();
}

bool outlet_open_in_child(void)
{
    link_page->channel = NULL;
    return greeting.parent != 0 && connect_to_recorder();
}

/* ---- Writing ---- */

bool outlet_lock(void)
{
    if (has_lock || !outlet_channel())
        return false;
    has_lock = true;
    pthread_mutex_lock(&lock);
    return true;
}

void outlet_unlock(void)
{
    pthread_mutex_unlock(&lock);
    has_lock = false;
}

static bool has_room(const struct channel *channel, size_t words)
{
    if (position + words - known_read > RING_WORDS)
        known_read = atomic_load_explicit(&channel->read, memory_order_acquire);
    return position + words - known_read <= RING_WORDS;
}

static bool recorder_is_alive(void)
{
    struct shmid_ds status;
    return shmctl(link_page->segment, IPC_STAT, &status) != 0 || status.shm_nattch > 1;
}

/* It counts naps and not seconds, so that Ctrl-Z, which stops both sides, does no harm. */
static void wait_for_room(const struct channel *channel, size_t words)
{
    int saved_errno = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    for (int naps = 0; naps < PATIENCE_SECONDS * NAPS_PER_SECOND; naps++) {
        if (has_room(channel, words) || !outlet_channel() || !recorder_is_alive())
            break;
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / NAPS_PER_SECOND}, NULL);
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

void outlet_await_answer(void)
{
    int saved_errno = errno;
    uint64_t heartbeat = 0;
    for (int naps = 0; naps < PATIENCE_SECONDS * NAPS_PER_SECOND; naps++) {
        const struct channel *channel = outlet_channel();
        if (!channel || channel->wish >= WISH_GRANTED || !recorder_is_alive())
            break;
        if (channel->heartbeat != heartbeat)
            naps = 0;
        heartbeat = channel->heartbeat;
        /* Unlike nanosleep(), this is no point at which the thread can be cancelled. */
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000000000 / NAPS_PER_SECOND}, NULL);
    }
    errno = saved_errno;
}

bool outlet_begin(enum message_kind kind, size_t words)
{
    target = outlet_channel();
    if (!target)
        return false;
    if (!has_room(target, 1 + words))
        wait_for_room(target, 1 + words);
    if (!has_room(target, 1 + words)) {
        outlet_abandon();
        return false;
    }
    outlet_put(words << MESSAGE_KIND_BITS | kind);
    return true;
}

void outlet_put(uint64_t word)
{
    target->ring[position++ % RING_WORDS] = word;
}

void outlet_put_time(void)
{
    outlet_put(channel_clock());
}

void outlet_put_text(const char *text, size_t size)
{
    outlet_put(size);
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, text + done, size - done < sizeof word ? size - done : sizeof word);
        outlet_put(word);
    }
}

void outlet_end(void)
{
    atomic_store_explicit(&target->written, position, memory_order_release);
}
