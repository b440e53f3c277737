/* Plain threads. Unlike a team, they are gone when their work is, and failing to start one is no
 * disaster. */
#ifndef SB_PLATFORM_THREADS_H
#define SB_PLATFORM_THREADS_H

#include <stdbool.h>
#include <stddef.h>

/* Runs job(context, i) for each i below `count`, begun in that order, on this thread and on as many
 * of `threads - 1` new ones as will start. */
void sb_share_jobs(size_t count, int threads, void (*job)(void *context, size_t index),
                   void *context);

/* A function on a thread of its own, which runs only while another thread waits for it. */
typedef struct sb_coroutine sb_coroutine;

/* NULL if no thread can be had. */
sb_coroutine *sb_coroutine_create(void (*run)(void *context), void *context);

/* Lets it run until it pauses. Returns false, and frees it, if it has returned instead. */
bool sb_coroutine_resume(sb_coroutine *coroutine);

/* From within the function. */
void sb_coroutine_pause(sb_coroutine *coroutine);

#endif
