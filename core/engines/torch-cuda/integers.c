/* torch.randint, which takes a remainder, and torch.randperm, which sorts by random keys. */
#include "core/distributions/key_sort.h"
#include "core/distributions/pytorch.h"
#include "core/distributions/remainder.h"
#include "core/dtypes/convert.h"
#include "core/engines/torch-cuda/samplers.h"
#include "core/generators/philox.h"

static uint64_t wide_word(const sb_cuda_batch *batch, size_t lane, size_t i) {
    return (uint64_t)batch->words.words[2 * lane][i] << 32 | batch->words.words[2 * lane + 1][i];
}

static void randint(const sb_draw *draw, sb_cuda_batch *batch, unsigned lane, void *out) {
    uint64_t low = (uint64_t)draw->low, range = (uint64_t)(draw->high - draw->low);
    uint64_t values[SB_THREAD_BATCH];
    if (SB_CUDA_CALL(draw)->kernel.lanes == 4) {
        sb_divisor divisor = sb_divisor_of(SB_MIN(range, (uint64_t)1 << 32));
        const uint32_t *words = batch->words.words[lane];
        for (size_t i = 0; i < batch->count; i++) {
            values[i] = low + sb_remainder(words[i], divisor);
        }
    } else {
        /* A range of 2^64 has wrapped to 0. PyTorch then gives the words as they are. */
        for (size_t i = 0; i < batch->count; i++) {
            values[i] = range ? low + wide_word(batch, lane, i) % range : wide_word(batch, lane, i);
        }
    }
    sb_convert((sb_conversion){&sb_dtypes[SB_INT64], draw->dtype, false}, values, batch->count,
               out);
}

bool sb_cuda_randint_prepare(sb_draw *draw, sb_error *error) {
    unsigned lanes = sb_pytorch_takes_two_words(draw) ? 2 : 4;
    sb_cuda_kernel kernel = {randint, lanes, (unsigned)draw->dtype->size};
    return sb_pytorch_check_randint(draw, error) &&
           sb_cuda_plan_call(draw, kernel, draw->count, error);
}

typedef struct {
    sb_cuda_call keys;
    unsigned key_bits;
} permutation_params;

/* A key is a randint from the least value of int32 or int64 up to the largest. Its low `key_bits`
 * count, as a signed number if they are all its bits. They are written at the top of the element.
 */
static void sort_keys(const sb_draw *draw, sb_cuda_batch *batch, unsigned lane, void *out) {
    unsigned bits = SB_PARAMS(const permutation_params, draw)->key_bits;
    for (size_t i = 0; i < batch->count; i++) {
        bool is_wide = SB_CUDA_CALL(draw)->kernel.lanes == 2;
        uint64_t word = is_wide ? wide_word(batch, lane, i) : batch->words.words[lane][i];
        if (bits <= 32) {
            ((uint32_t *)out)[i] = (uint32_t)(word % UINT32_MAX) << (32 - bits);
        } else {
            ((uint64_t *)out)[i] = word % UINT64_MAX << (64 - bits);
        }
    }
}

static void leading_words(const sb_draw *draw, unsigned round, size_t first, size_t count,
                          uint32_t *words) {
    (void)round;
    if (SB_CUDA_CALL(draw)->kernel.size == sizeof *words) {
        sb_cuda_fill(draw, first, count, words);
        return;
    }
    uint64_t keys[SB_TILE];
    sb_cuda_fill(draw, first, count, keys);
    for (size_t i = 0; i < count; i++) {
        words[i] = (uint32_t)(keys[i] >> 32);
    }
}

/* Enough bits that all keys differ with probability 0.9. */
static unsigned key_bits(uint64_t count) {
    const double log_of_chance = -0.10536051565782628;
    double n = (double)count, needed = n - (6 * n * n + 1) / (12 * log_of_chance);
    unsigned bits = 1;
    while (bits < 64 && (double)((uint64_t)1 << bits) < needed) {
        bits++;
    }
    return bits;
}

bool sb_cuda_permutation_prepare(sb_draw *draw, sb_error *error) {
    if (draw->count > INT32_MAX) {
        return sb_fail(error, "shape", "torch.randperm on a card takes fewer than 2^31 elements");
    }
    permutation_params *params = SB_PARAMS(permutation_params, draw);
    params->key_bits = key_bits(draw->count);
    bool is_narrow = params->key_bits <= 32;
    unsigned lanes = is_narrow && draw->release < SB_RELEASE(2, 7, 0) ? 4 : 2;
    sb_cuda_kernel kernel = {sort_keys, lanes, is_narrow ? 4 : 8};
    if (!sb_cuda_plan_call(draw, kernel, draw->count, error)) {
        return false;
    }
    params->keys.blocks += (draw->count + 3) / 4; /* for the shuffles of equal keys */
    sb_key_sort_prepare(draw, 1);
    return true;
}

static size_t end_of_run(const sb_keyed *items, size_t first, size_t end) {
    size_t next = first + 1;
    while (next < end && items[next].key == items[first].key) {
        next++;
    }
    return next;
}

/* The sort saw only the leading word of a key. This puts the other in its place, and sorts by it.
 */
static void sort_by_trailing_word(const sb_draw *draw, sb_keyed *items, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        uint64_t key;
        sb_cuda_fill(draw, items[i].value, 1, &key);
        sb_keyed moving = {(uint32_t)key, items[i].value};
        size_t place = i;
        for (; place > first && items[place - 1].key > moving.key; place--) {
            items[place] = items[place - 1];
        }
        items[place] = moving;
    }
}

/* The thread at the start of a run of equal keys shuffles it. */
static void shuffle_run(const sb_draw *draw, sb_keyed *items, size_t first, size_t end) {
    uint64_t block = sb_cuda_first_block(draw) + SB_CUDA_CALL(draw)->blocks - (draw->count + 3) / 4;
    for (size_t last = end - first - 1, used = 0; last > 0; last--, used++) {
        uint32_t words[4];
        sb_philox_block(draw->seed, first, block + used / 4, words);
        sb_keyed *partner = &items[first + words[used % 4] % (last + 1)], held = *partner;
        *partner = items[first + last];
        items[first + last] = held;
    }
}

static void break_ties(const sb_draw *draw, sb_keyed *items, size_t first, size_t end) {
    if (SB_CUDA_CALL(draw)->kernel.size > sizeof items->key) {
        sort_by_trailing_word(draw, items, first, end);
    }
    for (size_t next; first < end; first = next) {
        next = end_of_run(items, first, end);
        shuffle_run(draw, items, first, next);
    }
}

bool sb_cuda_permutation_build(sb_walk *walk) {
    sb_sort_progress *progress = SB_VIEW(sb_sort_progress, walk->local);
    if (!progress->round) {
        sb_key_sort_step(walk, progress, leading_words);
        return false;
    }
    size_t n = walk->draw->count;
    size_t stop = SB_MIN(n, progress->done + SB_STEP_WORK / SB_KEY_SORT_WORK_PER_ITEM);
    for (size_t next; progress->done < stop; progress->done = next) {
        next = end_of_run(walk->scratch, progress->done, n);
        if (next > progress->done + 1) {
            break_ties(walk->draw, walk->scratch, progress->done, next);
        }
    }
    return progress->done == n;
}
