/* Time is that of this thread on the CPU, so a busy machine adds little to it. The sanitizers and
 * the fuzzer's tracing make it some thirty times what the plain build takes. */
#include "tests/fuzz/budget.h"

#include "core/base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define FIXED_BYTES (4 << 20)
#define BYTES_PER_BYTE 25
#define FIXED_SECONDS 2.0
#define SECONDS_PER_BYTE 150e-6
#define SECONDS_PER_STEP 1.0

/* The sanitizer's own. Its header is missing where only the linter is installed. */
// NOLINTBEGIN(bugprone-reserved-identifier)
int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *));
size_t __sanitizer_get_allocated_size(const volatile void *block);
// NOLINTEND(bugprone-reserved-identifier)

static _Thread_local struct {
    size_t request_bytes;
    int64_t held, peak;
    double start, step_start, longest_step;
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

void budget_begin(const sb_call *call) {
    spent.request_bytes = call->body_size + (call->query ? strlen(call->query) : 0);
    spent.held = spent.peak = 0;
    spent.longest_step = 0;
    spent.start = spent.step_start = cpu_seconds();
}

void budget_step(void) {
    double now = cpu_seconds();
    spent.longest_step = SB_MAX(spent.longest_step, now - spent.step_start);
    spent.step_start = now;
}

void budget_end(void) {
    size_t request_bytes = spent.request_bytes;
    budget_step();
    double seconds = spent.step_start - spent.start;
    if (spent.peak > FIXED_BYTES + BYTES_PER_BYTE * (int64_t)request_bytes ||
        seconds > FIXED_SECONDS + SECONDS_PER_BYTE * (double)request_bytes ||
        spent.longest_step > SECONDS_PER_STEP) {
        fprintf(stderr,
                "over budget: %zu bytes took %lld in memory, and %.2f s (%.2f in one step)\n",
                request_bytes, (long long)spent.peak, seconds, spent.longest_step);
        abort();
    }
}
