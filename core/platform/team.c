#include "core/platform/team.h"

#include "core/platform/cpu.h"
#include "core/platform/fp_mode.h"
#include "core/platform/pool.h"
#include "core/platform/system.h"

#include <stdlib.h>

#define MOST_THREADS 1024

void (*sb_team_runner)(size_t count, int threads, void (*job)(void *context, size_t index),
                       void *context) = sb_run_on_pool;

static int default_threads;

/* Launchers such as torchrun share out a machine through this variable. */
static void count_threads(void) {
    const char *text = getenv("OMP_NUM_THREADS");
    long count = text ? strtol(text, NULL, 10) : 0;
    count = count > 0 ? count : sb_cpu_count();
    default_threads = count < 1 ? 1 : count > MOST_THREADS ? MOST_THREADS : (int)count;
}

int sb_team_size(size_t elements, int threads) {
    static sb_once_flag counted = SB_NEW_ONCE_FLAG;
    if (elements < (size_t)16 * 1024) {
        return 1;
    }
    if (threads <= 0) {
        sb_once(&counted, count_threads);
        threads = default_threads;
    }
    return elements <= (size_t)128 * 1024 && threads > 4 ? 4 : threads;
}

typedef struct {
    void (*job)(void *context, size_t index);
    void *context;
    bool narrowed;
} team_job;

static void run_job(void *context, size_t index) {
    const team_job *work = context;
    sb_isa_narrowed = work->narrowed;
    sb_fp_mode callers = sb_fp_mode_enter();
    work->job(work->context, index);
    sb_fp_mode_leave(&callers);
}

void sb_run_jobs(size_t count, int threads, void (*job)(void *context, size_t index),
                 void *context) {
    team_job work = {job, context, sb_isa_narrowed};
    threads = threads > 0 ? threads : sb_team_size(SIZE_MAX, 0);
    if (threads > 1 && count > 1) {
        sb_team_runner(count, threads, run_job, &work);
        return;
    }
    for (size_t index = 0; index < count; index++) {
        run_job(&work, index);
    }
}
