#include "core/engines/torch-cuda/launch.h"

#include "core/engines/torch-cuda/cards.h"

#include <inttypes.h>

/* Threads come in groups of this many. */
#define GROUP 256
/* The threads that a share takes in one turn. */
#define TURN ((uint64_t)8 * SB_THREAD_BATCH)

bool sb_cuda_check_device(const sb_draw *draw, uint64_t count, sb_error *error) {
    return draw->device.multiprocessors || count <= SB_CUDA_COMMON_THREADS ||
           sb_fail(error, "device",
                   "device is required: cards give different numbers for a draw of more than %d "
                   "elements, and this one has %" PRIu64 ". Name the card, such as \"A100\"",
                   SB_CUDA_COMMON_THREADS, count);
}

uint32_t sb_cuda_threads(const sb_draw *draw, uint64_t count) {
    sb_device device = draw->device;
    uint64_t held = device.multiprocessors ? device.multiprocessors * (device.threads / GROUP)
                                           : SB_CUDA_COMMON_THREADS / GROUP;
    return (uint32_t)(GROUP * SB_MIN(held, (count + GROUP - 1) / GROUP));
}

uint64_t sb_cuda_launch_blocks(const sb_draw *draw, uint64_t count, unsigned lanes) {
    return count ? (count - 1) / ((uint64_t)sb_cuda_threads(draw, count) * lanes) + 1 : 0;
}

/* PyTorch halves a tensor until each piece's byte offsets fit int32. */
static bool fits_one_launch(const sb_cuda_kernel *kernel, uint64_t count) {
    return count <= (INT32_MAX - 1) / kernel->size + 1;
}

/* The blocks of all the pieces. After any number of halvings they have at most two sizes. */
static uint64_t blocks_of_pieces(const sb_draw *draw, uint64_t count) {
    const sb_cuda_kernel *kernel = &SB_CUDA_CALL(draw)->kernel;
    uint64_t blocks = 0, pieces[2] = {1, 0}; /* of `count` elements, and of one more */
    for (; pieces[0] || pieces[1]; count /= 2) {
        for (size_t more = 0; more < 2; more++) {
            if (fits_one_launch(kernel, count + more)) {
                blocks += pieces[more] * sb_cuda_launch_blocks(draw, count + more, kernel->lanes);
                pieces[more] = 0;
            }
        }
        pieces[count % 2] = 2 * pieces[count % 2] + pieces[1 - count % 2];
    }
    return blocks;
}

/* Before it splits a tensor, PyTorch has set blocks aside for the whole. They go unused. */
static uint64_t unused_blocks(const sb_draw *draw) {
    const sb_cuda_call *call = SB_CUDA_CALL(draw);
    return fits_one_launch(&call->kernel, call->count)
               ? 0
               : sb_cuda_launch_blocks(draw, call->count, call->kernel.lanes);
}

bool sb_cuda_plan_call(sb_draw *draw, sb_cuda_kernel kernel, uint64_t count, sb_error *error) {
    sb_cuda_call *call = SB_CUDA_CALL(draw);
    *call = (sb_cuda_call){.kernel = kernel, .count = count};
    call->blocks = unused_blocks(draw) + blocks_of_pieces(draw, count);
    if (!sb_cuda_check_device(draw, count, error)) {
        return false;
    }
    /* Somewhere after 2.1, such a call came to set aside as many blocks as it uses. */
    return draw->release >= SB_RELEASE(2, 6, 0) || kernel.lanes == 4 || call->blocks <= 1 ||
           sb_fail(error, "version",
                   "before PyTorch 2.6, a draw of 64-bit values on this card is known only up to "
                   "%" PRIu32 " elements",
                   2 * sb_cuda_threads(draw, count));
}

typedef struct {
    uint64_t first, count, block;
} launch;

static launch launch_holding(const sb_draw *draw, uint64_t index) {
    const sb_cuda_call *call = SB_CUDA_CALL(draw);
    launch piece = {0, call->count, sb_cuda_first_block(draw) + unused_blocks(draw)};
    while (!fits_one_launch(&call->kernel, piece.count)) {
        uint64_t half = piece.count / 2;
        if (index < piece.first + half) {
            piece.count = half;
        } else {
            piece = (launch){piece.first + half, piece.count - half,
                             piece.block + blocks_of_pieces(draw, half)};
        }
    }
    return piece;
}

typedef struct {
    const sb_draw *draw;
    size_t shares, turns_to_wait;
} worker;

/* Writes places `first` to `end` of the threads * lanes elements that one block of each thread
 * serves. The first `threads` of them meet every thread concerned, so each block is made once, and
 * gives all its lanes that lie before `end`. */
static void fill_from_block(worker *self, uint64_t block, uint64_t threads, uint64_t first,
                            uint64_t end, char *out) {
    const sb_cuda_kernel *kernel = &SB_CUDA_CALL(self->draw)->kernel;
    sb_cuda_batch batch;
    batch.block = block;
    for (uint64_t at = first, length; at < SB_MIN(end, first + threads); at += length) {
        uint64_t thread = at % threads, more_lanes = (end - at - 1) / threads;
        length = SB_MIN(SB_MIN(first + threads, end - more_lanes * threads) - at,
                        SB_MIN(threads - thread, TURN));
        if (self->turns_to_wait--) {
            continue;
        }
        self->turns_to_wait = self->shares - 1;
        batch.first_lane = (unsigned)(at / threads);
        for (uint64_t done = 0; done < length; done += SB_THREAD_BATCH) {
            batch.first_thread = (uint32_t)(thread + done);
            batch.count = SB_MIN(length - done, SB_THREAD_BATCH);
            SB_KERNEL(sb_philox_threads)
            (self->draw->seed, block, batch.first_thread, batch.count, &batch.words);
            for (unsigned i = 0; i <= more_lanes; i++) {
                kernel->transform(self->draw, &batch, batch.first_lane + i,
                                  out + (at - first + done + i * threads) * kernel->size);
            }
        }
    }
}

void sb_cuda_fill_share(const sb_draw *draw, uint64_t first, size_t count, size_t share,
                        size_t shares, void *out) {
    const sb_cuda_kernel *kernel = &SB_CUDA_CALL(draw)->kernel;
    worker self = {draw, shares, share};
    for (uint64_t at = first, end = first + count; at < end;) {
        launch piece = launch_holding(draw, at);
        uint64_t threads = sb_cuda_threads(draw, piece.count), served = threads * kernel->lanes;
        for (uint64_t stop = SB_MIN(end, piece.first + piece.count), length; at < stop;
             at += length) {
            uint64_t place = (at - piece.first) % served;
            length = SB_MIN(stop - at, served - place);
            fill_from_block(&self, piece.block + (at - piece.first) / served, threads, place,
                            place + length, (char *)out + (at - first) * kernel->size);
        }
    }
}

void sb_cuda_fill(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    sb_cuda_fill_share(draw, first, count, 0, 1, out);
}
