/* No thread ever starts, so there is nothing to lock or wait for. */
#include "core/platform/system.h"

#ifdef __wasm__
#include <time.h>

bool sb_thread_start(sb_thread *thread) {
    (void)thread;
    return false;
}

void sb_thread_join(sb_thread *thread) {
    (void)thread;
}

void sb_mutex_lock(sb_mutex *mutex) {
    (void)mutex;
}

void sb_mutex_unlock(sb_mutex *mutex) {
    (void)mutex;
}

void sb_condition_wait(sb_condition *condition, sb_mutex *mutex) {
    (void)condition, (void)mutex;
}

void sb_condition_wake_one(sb_condition *condition) {
    (void)condition;
}

void sb_condition_wake_all(sb_condition *condition) {
    (void)condition;
}

void sb_once(sb_once_flag *flag, void (*run)(void)) {
    if (!*flag) {
        *flag = flag;
        run();
    }
}

void sb_around_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    (void)before, (void)in_parent, (void)in_child;
}

int sb_cpu_count(void) {
    return 1;
}

uint64_t sb_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
#endif
