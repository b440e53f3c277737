#include "core/generators/mt19937_64.h"

#include "core/generators/jump.h"

#include <string.h>

/* std::seed_seq::generate, as the C++ standard fixes it for this many words. */
enum { WORDS = 2 * SB_MT64_BLOCK, NEAR_LAG = 306, FAR_LAG = 317 };

static uint32_t fold(uint32_t word) {
    return word ^ word >> 27;
}

void sb_mt64_seed(sb_mt64 *mt, uint32_t seed) {
    uint32_t words[WORDS];
    for (size_t k = 0; k < WORDS; k++) {
        words[k] = 0x8B8B8B8B;
    }
    uint32_t previous = words[WORDS - 1];
    for (uint32_t k = 0; k < WORDS; k++) {
        uint32_t *near = &words[(k + NEAR_LAG) % WORDS], *far = &words[(k + FAR_LAG) % WORDS];
        uint32_t mixed = 1664525U * fold(words[k] ^ *near ^ previous);
        /* Step 0 takes in the sequence's length, and step 1 its one element. */
        previous = mixed + k + (k == 0) + (k == 1 ? seed : 0);
        *near += mixed;
        *far += previous;
        words[k] = previous;
    }
    for (uint32_t k = 0; k < WORDS; k++) {
        uint32_t *near = &words[(k + NEAR_LAG) % WORDS], *far = &words[(k + FAR_LAG) % WORDS];
        uint32_t mixed = 1566083941U * fold(words[k] + *near + previous);
        previous = mixed - k;
        *near ^= mixed;
        *far ^= previous;
        words[k] = previous;
    }
    for (size_t i = 0; i < SB_MT64_BLOCK; i++) {
        mt->state[i] = (uint64_t)words[2 * i + 1] << 32 | words[2 * i];
    }
    mt->used = SB_MT64_BLOCK;
    mt->words_used = 0;
}

/* From this many words on, a jump is quicker than twisting. */
#define JUMP_WORDS ((uint64_t)1 << 23)
#define WORDS_PER_UNIT_OF_WORK 4

/* The characteristic polynomial's exponents below its degree, by Berlekamp-Massey. */
static const uint16_t terms[] = {
    0,     312,   468,   1092,  1248,  1716,  1872,  2028,  2496,  2652,  2808,  3120,  3276,
    3432,  3588,  3900,  4056,  4368,  4680,  4992,  5303,  5460,  5613,  5615,  5616,  6078,
    6084,  6234,  6237,  6240,  6388,  6390,  6396,  6543,  6544,  6546,  6552,  6702,  6855,
    6858,  6864,  7008,  7014,  7163,  7164,  7170,  7176,  7475,  7632,  7636,  7644,  7787,
    7788,  7791,  7792,  7938,  7956,  8093,  8094,  8099,  8103,  8112,  8250,  8256,  8268,
    8406,  8411,  8412,  8558,  8713,  8714,  8717,  8723,  8868,  8870,  8880,  9023,  9024,
    9026,  9035,  9036,  9048,  9182,  9333,  9335,  9338,  9347,  9360,  9494,  9650,  9798,
    9953,  9954,  9957,  9961,  9984,  10110, 10116, 10266, 10271, 10272, 10295, 10422, 10434,
    10578, 10581, 10583, 10589, 10590, 10605, 10607, 10734, 10746, 10890, 10902, 11046, 11054,
    11070, 11202, 11205, 11209, 11210, 11213, 11226, 11229, 11358, 11364, 11366, 11380, 11382,
    11514, 11519, 11520, 11522, 11535, 11536, 11538, 11670, 11678, 11694, 11826, 11829, 11831,
    11834, 11847, 11850, 11982, 11990, 12000, 12006, 12138, 12146, 12155, 12156, 12162, 12294,
    12450, 12453, 12457, 12467, 12606, 12612, 12624, 12628, 12762, 12767, 12768, 12779, 12780,
    12783, 12784, 12918, 12930, 13074, 13077, 13079, 13085, 13086, 13091, 13095, 13230, 13242,
    13248, 13386, 13398, 13403, 13404, 13542, 13550, 13698, 13701, 13705, 13706, 13709, 13715,
    13854, 13860, 13862, 13872, 14010, 14015, 14016, 14018, 14027, 14028, 14166, 14174, 14322,
    14325, 14327, 14330, 14339, 14478, 14486, 14634, 14642, 14790, 14946, 14949, 14953, 15102,
    15108, 15258, 15263, 15264, 15414, 15426, 15570, 15573, 15575, 15581, 15582, 15726, 15738,
    15882, 15894, 16038, 16046, 16194, 16197, 16201, 16202, 16205, 16350, 16356, 16358, 16506,
    16511, 16512, 16514, 16662, 16670, 16818, 16821, 16823, 16826, 16974, 16982, 17130, 17138,
    17286, 17442, 17445, 17449, 17598, 17604, 17754, 17759, 17760, 17910, 18066, 18069, 18071,
    18222, 18378, 18534, 18690, 18693, 18846, 19002, 19158, 19314, 19470, 19626};

/* Moves the state on by `words`. Of its first word only the upper 33 bits are right, which is all
 * that the next twist reads. */
static void jump(sb_mt64 *mt, uint64_t words) {
    uint64_t polynomial[SB_MT19937_LIMBS], window[2 * SB_MT64_BLOCK], sum[SB_MT64_BLOCK] = {0};
    sb_power_of_x((sb_characteristic){terms, SB_COUNT_OF(terms)}, words, polynomial);
    for (size_t first = 0; first < SB_MT19937_DEGREE; first += SB_MT64_BLOCK) {
        memcpy(window, mt->state, sizeof sum);
        SB_KERNEL(sb_mt64_words)(mt, SB_MT64_BLOCK, NULL);
        memcpy(window + SB_MT64_BLOCK, mt->state, sizeof sum);
        for (size_t i = 0; i < SB_MT64_BLOCK; i++) {
            if (polynomial[(first + i) / 64] >> (first + i) % 64 & 1) {
#pragma omp simd
                for (size_t j = 0; j < SB_MT64_BLOCK; j++) {
                    sum[j] ^= window[i + j];
                }
            }
        }
    }
    memcpy(mt->state, sum, sizeof sum);
}

void sb_mt64_skip(sb_mt64 *mt, uint64_t count) {
    if (count < JUMP_WORDS) {
        SB_KERNEL(sb_mt64_words)(mt, count, NULL);
        return;
    }
    uint64_t end = mt->words_used + count;
    count -= SB_MT64_BLOCK - mt->used;
    mt->used = SB_MT64_BLOCK;
    jump(mt, count);
    mt->words_used = end;
}

uint64_t sb_mt64_skip_work(uint64_t count) {
    return (SB_MIN(count, JUMP_WORDS) + WORDS_PER_UNIT_OF_WORK - 1) / WORDS_PER_UNIT_OF_WORK;
}
