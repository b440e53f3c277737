#include "core/platform/system.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <windows.h>

static unsigned __stdcall run_thread(void *argument) {
    sb_thread *thread = argument;
    thread->run(thread->context);
    return 0;
}

bool sb_thread_start(sb_thread *thread) {
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, run_thread, thread, 0, NULL);
    return thread->handle != NULL;
}

void sb_thread_join(sb_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

void sb_mutex_lock(sb_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void sb_mutex_unlock(sb_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void sb_condition_wait(sb_condition *condition, sb_mutex *mutex) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void sb_condition_wake_one(sb_condition *condition) {
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void sb_condition_wake_all(sb_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void sb_once(sb_once_flag *flag, void (*run)(void)) {
    BOOL is_first;
    if (InitOnceBeginInitialize((INIT_ONCE *)flag, 0, &is_first, NULL) && is_first) {
        run();
        InitOnceComplete((INIT_ONCE *)flag, 0, NULL);
    }
}

void sb_around_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    (void)before, (void)in_parent, (void)in_child;
}

int sb_cpu_count(void) {
    return (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

uint64_t sb_nanoseconds(void) {
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return (uint64_t)((double)ticks.QuadPart * 1e9 / (double)per_second.QuadPart);
}
#endif
