#include "base/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/monotonic.h"
#include "base/units.h"

#define FIRST_DELAY 0.15 /* seconds */
#define REDRAW_DELAY 0.05
#define BAR_WIDTH 24

void progress_start(struct progress *progress, const char *label)
{
    if (!progress)
        return;
    const char *terminal = getenv("TERM");
    *progress = (struct progress){
        .label = label,
        .enabled = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
        .next_draw = monotonic_seconds() + FIRST_DELAY,
    };
}

/* A line that wrapped could not be drawn over. */
static int usable_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col - 1 : 79;
}

void progress_update(struct progress *progress, uint64_t done, uint64_t total)
{
    if (!progress || !progress->enabled || monotonic_seconds() < progress->next_draw)
        return;
    char line[160];
    struct label amount = units_amount((int64_t)done, "bytes");
    if (total) {
        double share = done < total ? (double)done / (double)total : 1;
        char bar[BAR_WIDTH + 1] = {0};
        memset(bar, '-', BAR_WIDTH);
        memset(bar, '#', (size_t)(share * BAR_WIDTH));
        snprintf(line, sizeof line, "%s [%s] %3d%%  %s", progress->label, bar, (int)(share * 100),
                 amount.text);
    } else {
        snprintf(line, sizeof line, "%s %s", progress->label, amount.text);
    }
    fprintf(stderr, "\r%.*s\033[K", usable_columns(), line);
    progress->drawn = true;
    progress->next_draw = monotonic_seconds() + REDRAW_DELAY;
}

void progress_end(struct progress *progress)
{
    if (progress && progress->drawn) {
        fputs("\r\033[K", stderr);
        progress->drawn = false;
    }
}
