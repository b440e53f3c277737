#include "core/platform/system.h"

#ifdef SB_POSIX
#include <sched.h>
#include <time.h>
#include <unistd.h>

static void *run_thread(void *argument) {
    sb_thread *thread = argument;
    thread->run(thread->context);
    return NULL;
}

bool sb_thread_start(sb_thread *thread) {
    return pthread_create(&thread->handle, NULL, run_thread, thread) == 0;
}

void sb_thread_join(sb_thread *thread) {
    pthread_join(thread->handle, NULL);
}

void sb_mutex_lock(sb_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

void sb_mutex_unlock(sb_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

void sb_condition_wait(sb_condition *condition, sb_mutex *mutex) {
    pthread_cond_wait(condition, mutex);
}

void sb_condition_wake_one(sb_condition *condition) {
    pthread_cond_signal(condition);
}

void sb_condition_wake_all(sb_condition *condition) {
    pthread_cond_broadcast(condition);
}

void sb_once(sb_once_flag *flag, void (*run)(void)) {
    pthread_once(flag, run);
}

void sb_around_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    pthread_atfork(before, in_parent, in_child);
}

int sb_cpu_count(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return CPU_COUNT(&allowed);
    }
#endif
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

uint64_t sb_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
#endif
