/* How a call of PyTorch spreads a tensor over a card's threads, and so which words each element
 * gets.
 *
 * A launch of G threads gives element i to thread i mod G. A thread takes one block of words for
 * every `lanes` of its elements, which lie G apart. A tensor of 2 GiB takes several launches. */
#ifndef SB_TORCH_CUDA_LAUNCH_H
#define SB_TORCH_CUDA_LAUNCH_H

#include "core/engines/sampler.h"
#include "core/generators/philox_threads.h"

/* One block each of some neighbouring threads. */
typedef struct {
    sb_thread_words words;
    uint64_t block;
    uint32_t first_thread;
    size_t count;
    unsigned first_lane;
    double cosines[SB_THREAD_BATCH]; /* float64 normals that wait for their lane */
} sb_cuda_batch;

/* Writes the batch's elements of one lane. It is called for consecutive lanes, from `first_lane`,
 * and may overwrite the words. */
typedef void sb_cuda_transform(const sb_draw *draw, sb_cuda_batch *batch, unsigned lane, void *out);

typedef struct {
    sb_cuda_transform *transform;
    unsigned lanes; /* 4, or 2 where an element takes two words */
    unsigned size;  /* of an element, in bytes */
} sb_cuda_kernel;

/* Every sampler's `params` begins with this. */
typedef struct {
    sb_cuda_kernel kernel;
    uint64_t count;  /* of the tensor that is drawn, which need not be the result */
    uint64_t blocks; /* how far one call moves the generator */
} sb_cuda_call;

/* For `blocks`, where that depends on the values drawn. */
#define SB_CUDA_UNKNOWN_BLOCKS UINT64_MAX

#define SB_CUDA_CALL(draw) SB_PARAMS(sb_cuda_call, draw)

/* PyTorch's offset counts words. */
static inline uint64_t sb_cuda_first_block(const sb_draw *draw) {
    return draw->offset / 4;
}

/* Refuses a draw of `count` elements that would differ between cards, if it names none. */
bool sb_cuda_check_device(const sb_draw *draw, uint64_t count, sb_error *error);

/* The threads of one launch, and the blocks that each of them is given. */
uint32_t sb_cuda_threads(const sb_draw *draw, uint64_t count);
uint64_t sb_cuda_launch_blocks(const sb_draw *draw, uint64_t count, unsigned lanes);

/* Checks the device, and sets the draw's sb_cuda_call for `count` elements. */
bool sb_cuda_plan_call(sb_draw *draw, sb_cuda_kernel kernel, uint64_t count, sb_error *error);

/* For the rows of samplers that called sb_cuda_plan_call. */
void sb_cuda_fill(const sb_draw *draw, uint64_t first, size_t count, void *out);
void sb_cuda_fill_share(const sb_draw *draw, uint64_t first, size_t count, size_t share,
                        size_t shares, void *out);

#endif
