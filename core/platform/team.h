/* Sharing a fill among threads. */
#ifndef SB_PLATFORM_TEAM_H
#define SB_PLATFORM_TEAM_H

#include <stddef.h>

/* One thread below 16K elements, at most four up to 128K, and then all. 0 threads is as many
 * as OMP_NUM_THREADS says, or else one for each CPU. */
int sb_team_size(size_t elements, int threads);

/* Runs job(context, i) for each i below `count`, in any order. Each runs in the default
 * floating-point mode, and on the caller's instruction set. */
void sb_run_jobs(size_t count, int threads, void (*job)(void *context, size_t index),
                 void *context);

/* What gives those jobs their threads. It starts as sb_run_on_pool. A program that has threads of
 * its own for this puts them here, before it fills. */
extern void (*sb_team_runner)(size_t count, int threads, void (*job)(void *context, size_t index),
                              void *context);

#endif
