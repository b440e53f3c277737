/* Half a block is not whole vectors of eight words. */
#define SB_MOST_LANES 8

#include "core/generators/mt19937_64.h"
#include "core/isa/vector.h"

#define HALF (SB_MT64_BLOCK / 2)
_Static_assert(HALF % SB_LANES_64 == 0, "half a block is whole vectors");

SB_INLINE void twist_half(uint64_t *half, const uint64_t *other) {
    const uint64_t lower = 0x7FFFFFFF;
    for (size_t i = 0; i < HALF; i += SB_LANES_64) {
        vu64 y = (v_load_u64(half + i) & ~lower) | (v_load_u64(half + i + 1) & lower);
        v_store_u64(half + i, v_load_u64(other + i) ^ y >> 1 ^ (-(y & 1) & 0xB5026F5AA96619E9));
    }
}

static void twist(sb_mt64 *mt) {
    twist_half(mt->state, mt->state + HALF);
    mt->state[SB_MT64_BLOCK] = mt->state[0];
    twist_half(mt->state + HALF, mt->state);
    mt->used = 0;
}

static void temper(const uint64_t *state, size_t count, uint64_t *words) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        uint64_t z = state[i];
        z ^= z >> 29 & 0x5555555555555555;
        z ^= z << 17 & 0x71D67FFFEDA60000;
        z ^= z << 37 & 0xFFF7EEE000000000;
        words[i] = z ^ z >> 43;
    }
}

void SB_HERE(sb_mt64_words)(sb_mt64 *mt, size_t count, uint64_t *words) {
    mt->words_used += count;
    for (size_t done = 0; done < count;) {
        if (mt->used == SB_MT64_BLOCK) {
            twist(mt);
        }
        size_t run = SB_MIN(count - done, SB_MT64_BLOCK - mt->used);
        if (words) {
            temper(mt->state + mt->used, run, words + done);
        }
        mt->used += run;
        done += run;
    }
}

/* word / 2^64, rounded once. Each half goes into the mantissa of a power of two, since AVX2 cannot
 * convert 64-bit integers. */
SB_INLINE vf64 fraction(vu64 word) {
    vf64 high = (vf64)(word >> 32 | (vu64)v_splat_f64(0x1p20));
    vf64 low = (vf64)((word & UINT32_MAX) | (vu64)v_splat_f64(0x1p-12));
    return (high - (0x1p20 + 0x1p-12)) + low;
}

/* Folds the bits that a double has no room for into one, so that narrowing rounds only once. */
SB_INLINE vu64 fit_double(vu64 word) {
    vu64 dropped = (vu64)(word >> 53 != 0) & 0x7FF;
    return (word | ((word & dropped) + dropped)) & ~dropped;
}

static inline void store_unit_f32(void *to, vu64 word) {
    v_store_f64_as_f32(to, v_min_f64(fraction(fit_double(word)), v_splat_f64(0x1.fffffep-1)));
}

static inline void store_unit_f64(void *to, vu64 word) {
    v_store_f64(to, v_min_f64(fraction(word), v_splat_f64(0x1.fffffffffffffp-1)));
}

SB_INLINE void draw_units(sb_mt64 *mt, size_t count, char *units, size_t size,
                          void (*store)(void *, vu64)) {
    SB_ALIGNED uint64_t words[SB_TILE + SB_LANES_64];
    SB_HERE(sb_mt64_words)(mt, count, words);
    v_store_u64(words + count, v_splat_u64(0));
    size_t whole = count / SB_LANES_64 * SB_LANES_64;
    for (size_t i = 0; i < whole; i += SB_LANES_64) {
        store(units + i * size, v_load_u64(words + i));
    }
    if (whole < count) {
        SB_ALIGNED char rest[SB_VECTOR_BYTES];
        store(rest, v_load_u64(words + whole));
        memcpy(units + whole * size, rest, (count - whole) * size);
    }
}

void SB_HERE(sb_mt64_units_f32)(void *generator, size_t count, void *units) {
    draw_units(generator, count, units, sizeof(float), store_unit_f32);
}

void SB_HERE(sb_mt64_units_f64)(void *generator, size_t count, void *units) {
    draw_units(generator, count, units, sizeof(double), store_unit_f64);
}
