#include "core/platform/team.h"

#include "core/platform/cpu.h"
#include "core/platform/fp_mode.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>

int sb_team_size(size_t elements, int threads) {
    if (elements < (size_t)16 * 1024) {
        return 1;
    }
    threads = threads > 0 ? threads : omp_get_max_threads();
    return elements <= (size_t)128 * 1024 && threads > 4 ? 4 : threads;
}

/* It is looked up by name, since a host such as PyTorch 2.6 brings a libgomp that lacks it, and
 * beside that the library would not load. */
static int (*pause_threads)(omp_pause_resource_t);

/* A child would inherit libgomp's record of its threads, but not the threads, and wait for them for
 * ever. They may be those of a host that uses OpenMP too. Both processes start new ones when they
 * next need them. */
static void dismiss_threads(void) {
    if (pause_threads) {
        pause_threads(omp_pause_soft);
    }
}

__attribute__((constructor)) static void dismiss_threads_before_forks(void) {
    *(void **)&pause_threads = dlsym(RTLD_DEFAULT, "omp_pause_resource_all");
    pthread_atfork(dismiss_threads, NULL, NULL);
}

static void run_job(void (*job)(void *, size_t), void *context, size_t index) {
    femode_t callers = sb_fp_mode_enter();
    job(context, index);
    sb_fp_mode_leave(&callers);
}

void sb_run_jobs(size_t count, int threads, void (*job)(void *context, size_t index),
                 void *context) {
    if (threads == 1 || count < 2) {
        for (size_t index = 0; index < count; index++) {
            run_job(job, context, index);
        }
        return;
    }
    bool narrowed = sb_isa_narrowed;
#pragma omp parallel for num_threads(threads > 0 ? threads : omp_get_max_threads())                \
    schedule(dynamic)
    for (size_t index = 0; index < count; index++) {
        sb_isa_narrowed = narrowed;
        run_job(job, context, index);
    }
}
