/* Three ways to draw zeros and ones. Each compares a unit with a probability, and each has its own
 * layout of the words. */
#include "core/distributions/pytorch.h"
#include "core/engines/torch-cuda/samplers.h"
#include "core/engines/torch-cuda/transforms.h"

#include <string.h>

typedef struct {
    sb_cuda_call call;
    float limit;    /* an element is 1 where its unit is below this */
    unsigned width; /* the neighbouring elements that a thread of dropout takes at once */
} mask_params;

#define MASK(draw) SB_PARAMS(mask_params, draw)

/* The least float32 above p, or at it if p itself does not count. p lies in [0, 1]. */
static float limit_for(double p, bool inclusive) {
    union {
        float value;
        uint32_t bits;
    } limit = {(float)p};
    limit.bits += inclusive ? limit.value <= p : limit.value < p;
    return limit.value;
}

static void below_limit(const sb_draw *draw, sb_cuda_batch *batch, unsigned lane, void *out) {
    uint32_t *words = batch->words.words[lane];
    SB_KERNEL(sb_cuda_below_f32)(MASK(draw)->limit, words, batch->count, words);
    sb_pytorch_store_flags(draw->dtype, words, batch->count, out);
}

static void below_p_f64(const sb_draw *draw, sb_cuda_batch *batch, unsigned lane, void *out) {
    static const sb_cuda_interval whole = {.line = {.scale = 1}};
    double units[SB_THREAD_BATCH];
    SB_KERNEL(sb_cuda_uniform_f64)(&whole, &batch->words, lane, batch->count, units);
    for (size_t i = 0; i < batch->count; i++) {
        ((double *)out)[i] = units[i] < draw->attr[SB_P];
    }
}

bool sb_cuda_bernoulli_scalar_prepare(sb_draw *draw, sb_error *error) {
    MASK(draw)->limit = (float)draw->attr[SB_P];
    unsigned size = (unsigned)draw->dtype->size;
    return sb_cuda_plan_call(draw,
                             draw->dtype->id == SB_FLOAT64 ? (sb_cuda_kernel){below_p_f64, 2, size}
                                                           : (sb_cuda_kernel){below_limit, 4, size},
                             draw->count, error);
}

static bool spares_words(const sb_draw *draw) {
    return draw->release >= SB_RELEASE(2, 16, 0);
}

/* The words of up to a tile of elements, where each of `threads` takes `width` neighbours in turn
 * and starts a new block each time. From PyTorch 2.16, two turns of two share a block. */
static void neighbours_words(const sb_draw *draw, uint64_t threads, size_t width, uint64_t first,
                             size_t count, uint32_t *out) {
    size_t words_per_turn = spares_words(draw) ? width : SB_MAX(width, 4);
    for (size_t done = 0, length; done < count; done += length) {
        uint64_t group = (first + done) / width, thread = group % threads;
        uint64_t word = group / threads * words_per_turn;
        size_t lead = (first + done) % width;
        size_t groups = SB_MIN(SB_MIN((lead + count - done + width - 1) / width, threads - thread),
                               SB_THREAD_BATCH);
        uint32_t ordered[8 * SB_THREAD_BATCH];
        sb_thread_words batch;
        for (size_t place = 0; place < width; place++, word++) {
            if (place % 4 == 0) {
                SB_KERNEL(sb_philox_threads)
                (draw->seed, sb_cuda_first_block(draw) + word / 4, (uint32_t)thread, groups,
                 &batch);
            }
            for (size_t i = 0; i < groups; i++) {
                ordered[i * width + place] = batch.words[word % 4][i];
            }
        }
        length = SB_MIN(count - done, groups * width - lead);
        memcpy(out + done, ordered + lead, length * sizeof *out);
    }
}

/* One launch has a thread for every four elements, so the card does not matter. */
bool sb_cuda_bernoulli_prepare(sb_draw *draw, sb_error *error) {
    const sb_dtype *p_dtype = sb_pytorch_chance_dtype(draw);
    *MASK(draw) = (mask_params){
        .call.blocks = draw->count ? 3 : 0,
        .limit = limit_for(sb_dtype_round(p_dtype, draw->attr[SB_P]), true),
    };
    return draw->count <= UINT32_MAX ||
           sb_fail(error, "shape",
                   "what torch.bernoulli gives on a card is known only below 2^32 elements; "
                   "bernoulli_scalar takes any size");
}

void sb_cuda_bernoulli_fill(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    uint32_t words[SB_TILE] = {0};
    neighbours_words(draw, UINT32_MAX, 4, first, count, words);
    if (draw->x) {
        for (size_t i = 0; i < count; i++) {
            words[i] = sb_cuda_unit(words[i]) <= sb_dtype_real(draw->x_dtype, draw->x, first + i);
        }
    } else {
        SB_KERNEL(sb_cuda_below_f32)(MASK(draw)->limit, words, count, words);
    }
    sb_pytorch_store_flags(draw->dtype, words, count, out);
}

/* Dropout loads 16 bytes at once, or as much of that as divides the tensor, and never splits one.
 * With p of 0 or 1 it draws nothing. */
bool sb_cuda_dropout_prepare(sb_draw *draw, sb_error *error) {
    double p = draw->attr[SB_P], keep = draw->dtype->id == SB_FLOAT64 ? 1 - p : (float)(1 - p);
    bool draws = p > 0 && p < 1;
    mask_params *params = MASK(draw);
    *params = (mask_params){
        .limit = limit_for(keep, p == 0),
        .width = 16 / (unsigned)draw->dtype->size,
    };
    while (draw->count % params->width) {
        params->width /= 2;
    }
    if (draws && draw->count && draw->release < SB_RELEASE(2, 11, 0) &&
        (params->width == 2 || params->width == 8)) {
        return sb_fail(error, "version",
                       "before PyTorch 2.11, dropout on a card is not known where a thread takes "
                       "%u neighbours, as for this dtype and size",
                       params->width);
    }
    /* Before 2.16, a call could use more blocks than it set aside. */
    unsigned words = spares_words(draw) ? SB_MAX(params->width, 4) : 4;
    params->call.blocks = draws ? sb_cuda_launch_blocks(draw, draw->count, words) * (words / 4) : 0;
    return sb_cuda_check_device(draw, draws ? draw->count : 0, error);
}

/* A thread that takes single elements uses all four words of a block before the next. */
static void single_words(const sb_draw *draw, uint64_t threads, uint64_t first, size_t count,
                         uint32_t *out) {
    for (size_t done = 0, length; done < count; done += length) {
        uint64_t turn = (first + done) / threads, thread = (first + done) % threads;
        length = SB_MIN(SB_MIN(count - done, threads - thread), SB_THREAD_BATCH);
        sb_thread_words batch;
        SB_KERNEL(sb_philox_threads)
        (draw->seed, sb_cuda_first_block(draw) + turn / 4, (uint32_t)thread, length, &batch);
        memcpy(out + done, batch.words[turn % 4], length * sizeof *out);
    }
}

void sb_cuda_dropout_fill(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    uint32_t words[SB_TILE] = {0}, threads = sb_cuda_threads(draw, draw->count);
    if (MASK(draw)->width == 1) {
        single_words(draw, threads, first, count, words);
    } else {
        neighbours_words(draw, threads, MASK(draw)->width, first, count, words);
    }
    SB_KERNEL(sb_cuda_below_f32)(MASK(draw)->limit, words, count, words);
    sb_pytorch_store_flags(draw->dtype, words, count, out);
}
