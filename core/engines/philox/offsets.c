/* offsets: the total is split between two halves of the gaps, again and again, so that one element
 * takes as many steps as the tensor's length has bits. */
#include "core/engines/philox/philox.h"

#include <math.h>

typedef struct {
    const sb_draw *draw;
    int64_t shortest, longest, spread;
    uint64_t first, end; /* the elements wanted */
    int64_t *out;
    const uint32_t *coarse, *fine; /* their words */
} bisection;

static uint64_t fraction_at(const bisection *b, uint64_t index) {
    if (index >= b->first && index < b->end) {
        return (uint64_t)b->coarse[index - b->first] << 32 | b->fine[index - b->first];
    }
    uint32_t coarse[4], fine[4];
    sb_philox_block(b->draw->seed, b->draw->seed2, SB_PLANE(0) + index / 4, coarse);
    sb_philox_block(b->draw->seed, b->draw->seed2, SB_PLANE(1) + index / 4, fine);
    return (uint64_t)coarse[index % 4] << 32 | fine[index % 4];
}

static int64_t integer_root(int64_t n) {
    int64_t root = n < 4 ? 1 : (int64_t)sqrt((double)n);
    root -= root * root > n;
    return root + ((root + 1) * (root + 1) <= n);
}

/* floor(sum * floor(n / 2) / n), without a product that could overflow. */
static int64_t left_share(int64_t sum, int64_t n) {
    return n % 2 ? (sum - sum / n - (sum % n != 0)) / 2 : sum / 2;
}

/* Products that pass the sum cannot bind, so they stop there. */
static int64_t times_within(int64_t a, int64_t b, int64_t sum) {
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) || product > sum ? sum : product;
}

/* Element `low` is `base`, and the `n` gaps after it add up to `sum`. */
static void bisect(const bisection *b, uint64_t low, int64_t n, int64_t base, int64_t sum) {
    while (n > 1 && low + 1 < b->end && low + (uint64_t)n > b->first) {
        int64_t left = n / 2, right = n - left, share = left_share(sum, n);
        int64_t reach = times_within(integer_root(n), b->spread, sum);
        int64_t least = SB_MAX(left * b->shortest, sum - times_within(right, b->longest, sum));
        int64_t most = SB_MIN(times_within(left, b->longest, sum), sum - right * b->shortest);
        least = SB_MAX(least, share - reach);
        most = share + SB_MIN(most - share, reach);
        uint64_t middle = low + (uint64_t)left, choices = (uint64_t)(most - least) + 1;
        int64_t left_sum = least + (int64_t)((sb_uint128)fraction_at(b, middle) * choices >> 64);
        if (middle >= b->first && middle < b->end) {
            b->out[middle - b->first] = base + left_sum;
        }
        if (left > 1) {
            bisect(b, low, left, base, left_sum);
        }
        low = middle;
        n = right;
        base += left_sum;
        sum -= left_sum;
    }
}

void sb_philox_fill_offsets(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    int64_t gaps = (int64_t)draw->count - 1, total = (int64_t)draw->integer[SB_TOTAL];
    int64_t mean = total / SB_MAX(gaps, 1);
    sb_word_run coarse, fine;
    bisection b = {.draw = draw,
                   .shortest = (int64_t)draw->integer[SB_SHORTEST],
                   .longest = (int64_t)draw->integer[SB_LONGEST],
                   .first = first,
                   .end = first + count,
                   .out = out,
                   .coarse = sb_plane_run(draw, 0, first, count, &coarse),
                   .fine = sb_plane_run(draw, 1, first, count, &fine)};
    b.spread = SB_MAX(1, SB_MIN(mean - b.shortest, b.longest - mean));
    if (!first) {
        b.out[0] = 0;
    }
    if (b.end == draw->count) {
        b.out[count - 1] = total;
    }
    bisect(&b, 0, gaps, 0, total);
}
