/* Sharing work among OpenMP's threads. Nothing else in seedbed starts a team. */
#ifndef SB_PLATFORM_TEAM_H
#define SB_PLATFORM_TEAM_H

#include <stddef.h>

/* One thread below 16K elements, at most four up to 128K, and then all. 0 threads is OpenMP's
 * default. */
int sb_team_size(size_t elements, int threads);

/* Runs job(context, i) for each i below `count`, in any order. Each runs in the default
 * floating-point mode, and on the caller's instruction set. */
void sb_run_jobs(size_t count, int threads, void (*job)(void *context, size_t index),
                 void *context);

#endif
