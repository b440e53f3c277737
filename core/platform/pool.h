/* The library's own threads. They start when they are first wanted, and end before a fork. */
#ifndef SB_PLATFORM_POOL_H
#define SB_PLATFORM_POOL_H

#include <stddef.h>

/* Runs job(context, i) for each i below `count`, on this thread and on up to `threads - 1` others.
 * Any number of threads may call it at once. */
void sb_run_on_pool(size_t count, int threads, void (*job)(void *context, size_t index),
                    void *context);

#endif
