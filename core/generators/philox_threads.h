/* Philox as cuRAND lays it out: each thread of a GPU has a stream of its own, and all stand at the
 * same block. */
#ifndef SB_GENERATORS_PHILOX_THREADS_H
#define SB_GENERATORS_PHILOX_THREADS_H

#include "core/isa/dispatch.h"

#define SB_THREAD_BATCH 256

/* words[j][i] is word j of the batch's thread i. */
typedef struct {
    _Alignas(64) uint32_t words[4][SB_THREAD_BATCH];
} sb_thread_words;

/* One block each of `count` threads, at most SB_THREAD_BATCH. It writes on to a multiple of two
 * vectors, so that the kernels which follow need no tail. */
SB_DECLARE_KERNEL(void, sb_philox_threads,
                  (uint64_t key, uint64_t block, uint32_t first_thread, size_t count,
                   sb_thread_words *out))

#endif
