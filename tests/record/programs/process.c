/* What a process can find out about its surroundings, and ways to wait and to end. The first
 * argument chooses. */
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *volatile sink;
static volatile size_t too_much = SIZE_MAX / 2;

static void churn(long rounds)
{
    for (long i = 0; i < rounds; i++) {
        sink = malloc(1000);
        free(sink);
    }
}

static void list_folder(const char *path, int with_names)
{
    DIR *folder = opendir(path);
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        printf("%s %s\n", path, with_names ? entry->d_name : "entry");
    if (folder)
        closedir(folder);
}

static int look_around(int first_errno)
{
    printf("errno at the start: %d\n", first_errno);
    errno = EDOM;
    churn(200000);
    printf("errno after malloc: %d\n", errno);
    static void *block;
    block = malloc(10000000);
    sink = realloc(block, too_much);
    printf("realloc failed: %d, errno %d\n", !sink, errno);

    list_folder("/proc/self/fd", 1);
    list_folder("/proc/self/task", 0);
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < SIGRTMAX; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        if (action.sa_handler != SIG_DFL || sigismember(&blocked, number) == 1)
            printf("signal %d: %d %d\n", number, action.sa_handler == SIG_IGN,
                   sigismember(&blocked, number));
    }
    for (int c; (c = getchar()) != EOF;)
        putchar(c);
    fputs("to standard error\n", stderr);
    return 42;
}

/* Real-time signals are queued, so one that comes twice is seen twice. */
static int count_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGRTMIN);
    sigaddset(&signals, SIGRTMIN + 1);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    printf("%d\n", (int)getpid());
    fflush(stdout);
    int count = 0;
    while (sigwaitinfo(&signals, NULL) == SIGRTMIN)
        count++;
    return count;
}

/* Each line of input is a number of megabytes to lose, after much other work. */
static int serve(FILE *in)
{
    printf("%d\n", (int)getpid());
    fflush(stdout);
    for (char line[32]; fgets(line, sizeof line, in);) {
        churn(300000);
        size_t size = 1000000 * strtoul(line, NULL, 10);
        sink = memset(malloc(size), 1, size);
        puts("done");
        fflush(stdout);
    }
    return 5;
}

static int become_daemon(const char *in, const char *out)
{
    if (daemon(1, 0) != 0 || !freopen(out, "w", stdout))
        return 1;
    FILE *requests = fopen(in, "r");
    return requests ? serve(requests) : 1;
}

int main(int argc, char **argv)
{
    int first_errno = errno;
    if (argc == 2 && strcmp(argv[1], "look") == 0)
        return look_around(first_errno);
    if (argc == 2 && strcmp(argv[1], "count") == 0)
        return count_signals();
    if (argc == 2 && strcmp(argv[1], "serve") == 0)
        return serve(stdin);
    if (argc == 4 && strcmp(argv[1], "daemon") == 0)
        return become_daemon(argv[2], argv[3]);
    return 64;
}
