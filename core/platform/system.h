/* What seedbed asks of an operating system. Of system_posix.c, system_windows.c and system_wasm.c,
 * two are empty in any one build. */
#ifndef SB_PLATFORM_SYSTEM_H
#define SB_PLATFORM_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) || defined(__wasm__)
/* Each of Windows's is one pointer, which starts as NULL. */
typedef void *sb_mutex, *sb_condition, *sb_once_flag, *sb_thread_handle;
#define SB_NEW_MUTEX NULL
#define SB_NEW_CONDITION NULL
#define SB_NEW_ONCE_FLAG NULL
#else
#include <pthread.h>
#define SB_POSIX
typedef pthread_mutex_t sb_mutex;
typedef pthread_cond_t sb_condition;
typedef pthread_once_t sb_once_flag;
typedef pthread_t sb_thread_handle;
#define SB_NEW_MUTEX PTHREAD_MUTEX_INITIALIZER
#define SB_NEW_CONDITION PTHREAD_COND_INITIALIZER
#define SB_NEW_ONCE_FLAG PTHREAD_ONCE_INIT
#endif

typedef struct {
    void (*run)(void *context);
    void *context;
    sb_thread_handle handle;
} sb_thread;

/* Calls `run` on a new thread, if one can be had. `thread` stays in place until it is joined. */
bool sb_thread_start(sb_thread *thread);
void sb_thread_join(sb_thread *thread);

void sb_mutex_lock(sb_mutex *mutex);
void sb_mutex_unlock(sb_mutex *mutex);
void sb_condition_wait(sb_condition *condition, sb_mutex *mutex);
void sb_condition_wake_one(sb_condition *condition);
void sb_condition_wake_all(sb_condition *condition);
void sb_once(sb_once_flag *flag, void (*run)(void));

void sb_around_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

/* That this process may use. */
int sb_cpu_count(void);

uint64_t sb_nanoseconds(void);

#endif
