#include "server/cli/bar.h"

#include "core/platform/clock.h"
#include "server/system/system.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>

#define FIRST_DRAW_SECONDS 0.5
#define REDRAW_SECONDS 0.1
#define ERASE_REST "\033[K"

static bool on_terminal;
static double total_bytes, done_bytes, started, next_draw;
static volatile sig_atomic_t drawn;

static double now(void) {
    return (double)sb_nanoseconds() * 1e-9;
}

void sb_bar_start(uint64_t bytes) {
    on_terminal = isatty(STDERR_FILENO);
    total_bytes = (double)bytes;
    started = now();
    next_draw = started + FIRST_DRAW_SECONDS;
}

void sb_bar_show(double done) {
    if (!on_terminal || now() < next_draw) {
        return;
    }
    next_draw = now() + REDRAW_SECONDS;
    static const char full[] = "####################";
    int width = (int)sizeof full - 1;
    double seconds = now() - started;
    char pace[64] = "";
    if (total_bytes > 0 && done > 0) {
        snprintf(pace, sizeof pace, "  %.0f MB/s  %.0f s left", done * total_bytes / seconds / 1e6,
                 seconds * (1 - done) / done);
    }
    drawn = true;
    fprintf(stderr, "\r[%-*.*s] %3d%%%s" ERASE_REST, width, (int)(done * width), full,
            (int)(done * 100), pace);
}

void sb_bar_advance(uint64_t bytes) {
    done_bytes += (double)bytes;
    /* The headers of a folder's files are not part of the total. */
    sb_bar_show(done_bytes < total_bytes ? done_bytes / total_bytes : 1);
}

void sb_bar_clear(void) {
    static const char erase[] = "\r" ERASE_REST;
    drawn = drawn && write(STDERR_FILENO, erase, sizeof erase - 1) < 0;
}
