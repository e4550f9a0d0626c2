/* Binds the server's socket, and judges Host headers. */
#include "http/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/system.h"

#define HOST_SIZE 256 /* the longest name that DNS allows, and a NUL */

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static bool is_loopback_v4(const struct in_addr *address)
{
    return ntohl(address->s_addr) >> 24 == 127;
}

static bool is_loopback_v6(const struct in6_addr *address)
{
    return IN6_IS_ADDR_LOOPBACK(address) ||
           (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[12] == 127);
}

/* Copies the name out of "name", "name:80", "::1", "[::1]" or "[::1]:80". */
static bool host_name(const char *text, char name[HOST_SIZE])
{
    bool bracketed = text[0] == '[';
    bool bare_v6 = !bracketed && strchr(text, ':') != strrchr(text, ':');
    const char *start = text + bracketed;
    size_t size = strcspn(start, bracketed ? "]" : bare_v6 ? "" : ":");
    const char *rest = start + size;
    if (size >= HOST_SIZE || (bracketed && *rest++ != ']'))
        return false;
    memcpy(name, start, size);
    name[size] = '\0';
    return !*rest || (*rest == ':' && !rest[1 + strspn(rest + 1, "0123456789")]);
}

/* -1 on failure, with errno set. */
static int listen_on(const struct addrinfo *info)
{
    int fd = system_socket(info->ai_family);
    if (fd < 0)
        return -1;
    int yes = 1;
    if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
        bind(fd, info->ai_addr, info->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static bool bind_name(struct listener *listener, const char *name, int port, struct error *err)
{
    char service[16];
    snprintf(service, sizeof service, "%d", port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found;
    int status = getaddrinfo(name, service, &hints, &found);
    if (status != 0)
        return error_set(err, "cannot listen on %s: %s", name, gai_strerror(status));

    for (const struct addrinfo *info = found; info; info = info->ai_next) {
        listener->socket = listen_on(info);
        if (listener->socket >= 0 || errno == EADDRINUSE)
            break;
    }
    int cause = errno;
    freeaddrinfo(found);
    if (listener->socket >= 0)
        return true;
    if (cause == EADDRINUSE)
        return error_set(err,
                         "port %d is already in use on %s: choose another with --port, or any "
                         "free one with --port 0",
                         port, name);
    return error_set(err, "cannot listen on %s, port %d: %s", name, port, strerror(cause));
}

static bool describe(struct listener *listener, const char *name, struct error *err)
{
    union address bound = {.v6 = {0}};
    socklen_t size = sizeof bound;
    if (getsockname(listener->socket, &bound.any, &size) != 0)
        return error_errno(err, "cannot listen on %s", name);
    bool v6 = bound.any.sa_family == AF_INET6;
    listener->loopback =
        v6 ? is_loopback_v6(&bound.v6.sin6_addr) : is_loopback_v4(&bound.v4.sin_addr);
    snprintf(listener->url, sizeof listener->url,
             strchr(name, ':') ? "http://[%s]:%d/" : "http://%s:%d/", name,
             ntohs(v6 ? bound.v6.sin6_port : bound.v4.sin_port));
    return true;
}

bool listener_open(struct listener *listener, const char *address, int port, struct error *err)
{
    *listener = (struct listener){.socket = -1};
    char name[HOST_SIZE];
    if (!host_name(address, name) || !name[0] ||
        strlen(address) > strlen(name) + (address[0] == '[' ? 2 : 0))
        return error_usage(err, "--address takes a name or an IP address with no port, not '%s'",
                           address);
    if (bind_name(listener, name, port, err) && describe(listener, name, err) &&
        (array_push(&listener->hosts, address) || error_memory(err)))
        return true;
    listener_close(listener);
    return false;
}

void listener_close(struct listener *listener)
{
    if (listener->socket >= 0)
        close(listener->socket);
    listener->socket = -1;
    array_free(&listener->hosts);
}

static bool is_loopback_name(const char *name)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, name, &v4) == 1)
        return is_loopback_v4(&v4);
    if (inet_pton(AF_INET6, name, &v6) == 1)
        return is_loopback_v6(&v6);
    return strcasecmp(name, "localhost") == 0;
}

bool listener_accepts_host(const struct listener *listener, const char *header)
{
    char name[HOST_SIZE], allowed[HOST_SIZE];
    if (!listener->loopback)
        return true;
    if (!header || !host_name(header, name))
        return false;
    for (size_t i = 0; i < listener->hosts.count; i++)
        if (host_name(listener->hosts.items[i], allowed) && strcasecmp(allowed, name) == 0)
            return true;
    return is_loopback_name(name);
}
