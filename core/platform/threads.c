#include "core/platform/threads.h"

#include "core/platform/system.h"

#include <stdlib.h>

#define MOST_SHARERS 16

typedef struct {
    void (*job)(void *context, size_t index);
    void *context;
    size_t count;
    _Atomic size_t begun;
} job_list;

static void run_jobs(void *argument) {
    job_list *list = argument;
    for (size_t index; (index = list->begun++) < list->count;) {
        list->job(list->context, index);
    }
}

void sb_share_jobs(size_t count, int threads, void (*job)(void *context, size_t index),
                   void *context) {
    job_list list = {job, context, count, 0};
    sb_thread others[MOST_SHARERS];
    size_t started = 0;
    while (started < MOST_SHARERS && started + 1 < count && (int)started + 1 < threads) {
        others[started] = (sb_thread){.run = run_jobs, .context = &list};
        if (!sb_thread_start(&others[started])) {
            break;
        }
        started++;
    }
    run_jobs(&list);
    while (started) {
        sb_thread_join(&others[--started]);
    }
}

typedef enum { PAUSED, RUNNING, RETURNED } coroutine_state;

struct sb_coroutine {
    void (*run)(void *context);
    void *context;
    coroutine_state state;
    sb_mutex lock;
    sb_condition changed;
    sb_thread thread;
};

static void set_state(sb_coroutine *coroutine, coroutine_state state) {
    sb_mutex_lock(&coroutine->lock);
    coroutine->state = state;
    sb_mutex_unlock(&coroutine->lock);
    sb_condition_wake_one(&coroutine->changed);
}

static void wait_while(sb_coroutine *coroutine, coroutine_state state) {
    sb_mutex_lock(&coroutine->lock);
    while (coroutine->state == state) {
        sb_condition_wait(&coroutine->changed, &coroutine->lock);
    }
    sb_mutex_unlock(&coroutine->lock);
}

static void run_coroutine(void *argument) {
    sb_coroutine *coroutine = argument;
    wait_while(coroutine, PAUSED);
    coroutine->run(coroutine->context);
    set_state(coroutine, RETURNED);
}

sb_coroutine *sb_coroutine_create(void (*run)(void *context), void *context) {
    sb_coroutine *coroutine = malloc(sizeof *coroutine);
    if (!coroutine) {
        return NULL;
    }
    *coroutine = (sb_coroutine){run,
                                context,
                                PAUSED,
                                .lock = SB_NEW_MUTEX,
                                .changed = SB_NEW_CONDITION,
                                .thread = {.run = run_coroutine, .context = coroutine}};
    if (!sb_thread_start(&coroutine->thread)) {
        free(coroutine);
        return NULL;
    }
    return coroutine;
}

bool sb_coroutine_resume(sb_coroutine *coroutine) {
    set_state(coroutine, RUNNING);
    wait_while(coroutine, RUNNING);
    if (coroutine->state == PAUSED) {
        return true;
    }
    sb_thread_join(&coroutine->thread);
    free(coroutine);
    return false;
}

void sb_coroutine_pause(sb_coroutine *coroutine) {
    set_state(coroutine, PAUSED);
    wait_while(coroutine, PAUSED);
}
