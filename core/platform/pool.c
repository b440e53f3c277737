#include "core/platform/pool.h"

#include "core/platform/system.h"

#include <stdlib.h>

/* Waking a thread takes longer than a small tensor does, so each looks out this long first. */
#define SPIN_NANOSECONDS 200000

typedef struct batch {
    void (*job)(void *context, size_t index);
    void *context;
    size_t count;
    _Atomic size_t begun;
    size_t seats;           /* for more helpers */
    _Atomic size_t helping; /* its caller returns once this is 0 */
    struct batch *next;
} batch;

typedef struct helper {
    sb_thread thread;
    struct helper *next;
} helper;

static sb_mutex lock = SB_NEW_MUTEX;
static sb_condition has_work = SB_NEW_CONDITION, has_left = SB_NEW_CONDITION;
static batch *batches;
static helper *helpers;
static size_t helper_count;
static _Atomic size_t open_seats; /* of all batches */
static size_t forks;              /* under way: helpers end, and none starts */

static void spin_while(const _Atomic size_t *value, bool is_zero) {
    uint64_t end = sb_nanoseconds() + SPIN_NANOSECONDS;
    while ((*value == 0) == is_zero && sb_nanoseconds() < end) {
    }
}

static void work_on(batch *work) {
    for (size_t index; (index = work->begun++) < work->count;) {
        work->job(work->context, index);
    }
}

/* It is entered and left with the lock. */
static void help_once(void) {
    batch *work = batches;
    while (!work->seats) {
        work = work->next;
    }
    work->seats--;
    open_seats--;
    work->helping++;
    sb_mutex_unlock(&lock);
    work_on(work);
    sb_mutex_lock(&lock);
    work->helping--;
    sb_condition_wake_all(&has_left);
    sb_mutex_unlock(&lock);
    spin_while(&open_seats, true);
    sb_mutex_lock(&lock);
}

static void help(void *unused) {
    (void)unused;
    sb_mutex_lock(&lock);
    while (!forks) {
        if (open_seats) {
            help_once();
        } else {
            sb_condition_wait(&has_work, &lock);
        }
    }
    sb_mutex_unlock(&lock);
}

static bool start_helper(void) {
    helper *added = malloc(sizeof *added);
    if (added) {
        *added = (helper){{.run = help}, helpers};
    }
    if (!added || !sb_thread_start(&added->thread)) {
        free(added);
        return false;
    }
    helpers = added;
    helper_count++;
    return true;
}

static void offer(batch *work) {
    size_t seats = work->seats;
    sb_mutex_lock(&lock);
    while (!forks && helper_count < seats && start_helper()) {
    }
    work->next = batches;
    batches = work;
    open_seats += seats;
    sb_mutex_unlock(&lock);
    while (seats--) {
        sb_condition_wake_one(&has_work);
    }
}

static void withdraw(batch *work) {
    sb_mutex_lock(&lock);
    batch **link = &batches;
    while (*link != work) {
        link = &(*link)->next;
    }
    *link = work->next;
    open_seats -= work->seats;
    sb_mutex_unlock(&lock);
}

void sb_run_on_pool(size_t count, int threads, void (*job)(void *context, size_t index),
                    void *context) {
    batch work = {job, context, count,
                  .seats = (count < (size_t)threads ? count : (size_t)threads) - 1};
    offer(&work);
    work_on(&work);
    withdraw(&work);
    spin_while(&work.helping, false);
    if (work.helping) {
        sb_mutex_lock(&lock);
        while (work.helping) {
            sb_condition_wait(&has_left, &lock);
        }
        sb_mutex_unlock(&lock);
    }
}

/* A child has none of the threads, and Python warns of a fork in a process that has any. */
static void dismiss_helpers(void) {
    sb_mutex_lock(&lock);
    forks++;
    sb_condition_wake_all(&has_work);
    while (helpers) {
        helper *leaving = helpers;
        helpers = leaving->next;
        helper_count--;
        sb_mutex_unlock(&lock);
        sb_thread_join(&leaving->thread);
        free(leaving);
        sb_mutex_lock(&lock);
    }
}

static void go_on_in_parent(void) {
    forks--;
    sb_mutex_unlock(&lock);
}

static void go_on_in_child(void) {
    batches = NULL;
    open_seats = forks = 0;
    has_work = has_left = (sb_condition)SB_NEW_CONDITION;
    sb_mutex_unlock(&lock);
}

__attribute__((constructor)) static void dismiss_helpers_before_forks(void) {
    sb_around_forks(dismiss_helpers, go_on_in_parent, go_on_in_child);
}
