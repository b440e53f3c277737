#include "core/platform/threads.h"

#include <pthread.h>
#include <stdlib.h>

#define MOST_SHARERS 16

typedef struct {
    void (*job)(void *context, size_t index);
    void *context;
    size_t count;
    _Atomic size_t begun;
} job_list;

static void *run_jobs(void *argument) {
    job_list *list = argument;
    for (size_t index; (index = list->begun++) < list->count;) {
        list->job(list->context, index);
    }
    return NULL;
}

void sb_share_jobs(size_t count, int threads, void (*job)(void *context, size_t index),
                   void *context) {
    job_list list = {job, context, count, 0};
    pthread_t others[MOST_SHARERS];
    size_t started = 0;
    while (started < MOST_SHARERS && started + 1 < count && (int)started + 1 < threads &&
           pthread_create(&others[started], NULL, run_jobs, &list) == 0) {
        started++;
    }
    run_jobs(&list);
    while (started) {
        pthread_join(others[--started], NULL);
    }
}

typedef enum { PAUSED, RUNNING, RETURNED } coroutine_state;

struct sb_coroutine {
    void (*run)(void *context);
    void *context;
    coroutine_state state;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
};

static void set_state(sb_coroutine *coroutine, coroutine_state state) {
    pthread_mutex_lock(&coroutine->lock);
    coroutine->state = state;
    pthread_mutex_unlock(&coroutine->lock);
    pthread_cond_signal(&coroutine->changed);
}

static void wait_while(sb_coroutine *coroutine, coroutine_state state) {
    pthread_mutex_lock(&coroutine->lock);
    while (coroutine->state == state) {
        pthread_cond_wait(&coroutine->changed, &coroutine->lock);
    }
    pthread_mutex_unlock(&coroutine->lock);
}

static void *run_coroutine(void *argument) {
    sb_coroutine *coroutine = argument;
    wait_while(coroutine, PAUSED);
    coroutine->run(coroutine->context);
    set_state(coroutine, RETURNED);
    return NULL;
}

sb_coroutine *sb_coroutine_create(void (*run)(void *context), void *context) {
    sb_coroutine *coroutine = malloc(sizeof *coroutine);
    if (!coroutine) {
        return NULL;
    }
    *coroutine = (sb_coroutine){run, context, PAUSED, .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&coroutine->thread, NULL, run_coroutine, coroutine) != 0) {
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
    pthread_join(coroutine->thread, NULL);
    free(coroutine);
    return false;
}

void sb_coroutine_pause(sb_coroutine *coroutine) {
    set_state(coroutine, PAUSED);
    wait_while(coroutine, PAUSED);
}
