/* Time is that of this thread on the CPU, so a busy machine adds little to it. The sanitizers and
 * the fuzzer's tracing make it some thirty times what the plain build takes. */
#include "tests/fuzz/budget.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A server limits the size of one tensor's fields, and counts no memory for decoding those. */
#define UNTOLD_BYTES (32 << 20)
#define SECONDS_PER_TURN 1.0
#define SECONDS_UNTIL_STOP 2.0

/* The sanitizer's own. Its header is missing where only the linter is installed. */
// NOLINTBEGIN(bugprone-reserved-identifier)
int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *));
size_t __sanitizer_get_allocated_size(const volatile void *block);
// NOLINTEND(bugprone-reserved-identifier)

static _Thread_local struct {
    int64_t held, peak;
    double start, turn_start;
} spent;

static void on_malloc(const volatile void *block, size_t size) {
    (void)block;
    spent.held += (int64_t)size;
    spent.peak = SB_MAX(spent.peak, spent.held);
}

static void on_free(const volatile void *block) {
    spent.held -= (int64_t)__sanitizer_get_allocated_size(block);
}

__attribute__((constructor)) static void watch_allocations(void) {
    __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool check_turn(sb_progress *progress) {
    double now = cpu_seconds();
    if (spent.peak > UNTOLD_BYTES + 2 * (int64_t)progress->memory_bytes ||
        now - spent.turn_start > SECONDS_PER_TURN) {
        fprintf(stderr, "over budget: a turn took %.2f s and %lld bytes, and told of %llu\n",
                now - spent.turn_start, (long long)spent.peak,
                (unsigned long long)progress->memory_bytes);
        abort();
    }
    spent.peak = spent.held;
    spent.turn_start = now;
    return now - spent.start < SECONDS_UNTIL_STOP;
}

sb_progress budget_begin(void) {
    spent.held = spent.peak = 0;
    spent.start = spent.turn_start = cpu_seconds();
    return (sb_progress){.hook = check_turn, .threads = 1};
}

void budget_end(sb_progress *progress) {
    check_turn(progress);
}
