#include "core/engines/mindspore/initializers.h"
#include "core/math/elementary.h"
#include "core/math/libm.h"

#include <math.h>

void SB_HERE(sb_mindspore_uniform)(double low, double span, const uint32_t *words, size_t count,
                                   float *out) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 unit = word_unit_f64(v_load_u32_as_u64(words + i));
        v_store_f64_as_f32(out + i, span * unit + low);
    }
}

/* MindSpore writes these as 3.1415926f and 1e-7f. Its pi is not the nearest float. */
#define MINDSPORE_PI 0x1.921fb4p1
#define LEAST_UNIT 0x1.ad7f2ap-24

/* Box-Muller in float64 is rounded to float32, so its last bits rarely matter. Vector functions
 * estimate each value, and libm.h is called only where this margin around the estimate, relative to
 * the radius plus the mean, holds a rounding boundary. Both are within 2^-50 of the truth. */
#define MARGIN 0x1p-45

SB_INLINE vf64 positive_unit(vu64 word) {
    return v_max_f64(small_u64_to_f64(word & 0x7FFFFF) * 0x1p-23, v_splat_f64(LEAST_UNIT));
}

SB_INLINE vf64 angle_of(vu64 word_pair) {
    return 2 * MINDSPORE_PI * positive_unit(word_pair >> 32);
}

static void exact_pair(double mean, double std, const uint32_t *words, float *out) {
    vu64 word_pair = v_splat_u64((uint64_t)words[1] << 32 | words[0]);
    double radius = sqrt(-2 * sb_log(positive_unit(word_pair)[0])) * std;
    double sine, cosine;
    sb_sincos(angle_of(word_pair)[0], &sine, &cosine);
    out[0] = (float)(mean + radius * cosine);
    out[1] = (float)(mean + radius * sine);
}

typedef struct {
    vf64 cosine, sine;
} direction;

/* For angles in [0, 2 pi], by whole quarter turns and a remainder. */
SB_INLINE direction direction_of(vf64 angle) {
    vf64 shifted = angle * M_2_PI + 0x1.8p52;
    vf64 turns = shifted - 0x1.8p52;
    vf64 rest = angle - turns * 0x1.921fb544p0 - turns * 0x1.0b4611a626331p-34;
    vf64 sine = rest, cosine;
    stream_sines_f64(1, &sine, &cosine);
    vu64 quarter = (vu64)shifted;
    vi64 odd = (vi64)(0 - (quarter & 1));
    return (direction){(vf64)((vu64)v_select_f64(odd, sine, cosine) ^ ((quarter + 1) & 2) << 62),
                       (vf64)((vu64)v_select_f64(odd, cosine, sine) ^ (quarter & 2) << 62)};
}

/* The two ends of each margin, as float32. */
typedef union {
    float value[2][SB_TILE / 2];
    uint32_t bits[2][SB_TILE / 2];
} brackets;

SB_INLINE void bracket(brackets *ends, size_t i, vf64 estimate, vf64 margin) {
    v_store_f64_as_f32(&ends->value[0][i], estimate - margin);
    v_store_f64_as_f32(&ends->value[1][i], estimate + margin);
}

SB_INLINE uint32_t doubt(const brackets *ends, size_t i) {
    return ends->bits[0][i] ^ ends->bits[1][i];
}

void SB_HERE(sb_mindspore_normal)(double mean, double std, const uint32_t *words, size_t count,
                                  float *out) {
    size_t pairs = count / 2;
    SB_ALIGNED double lengths[SB_TILE / 2];
    for (size_t i = 0; i < pairs; i += SB_ABREAST * SB_LANES_64) {
        vf64 x[SB_ABREAST];
        EACH(k) x[k] = positive_unit(v_load_u64(words + 2 * (i + k * SB_LANES_64)));
        stream_logs_f64(SB_ABREAST, x);
        EACH(k) v_store_f64(lengths + i + k * SB_LANES_64, v_sqrt_f64(-2 * x[k]));
    }
    brackets first, second;
    for (size_t i = 0; i < pairs; i += SB_LANES_64) {
        vf64 length = v_load_f64(lengths + i);
        vf64 margin = (length * fabs(std) + fabs(mean)) * MARGIN;
        direction toward = direction_of(angle_of(v_load_u64(words + 2 * i)));
        bracket(&first, i, mean + length * std * toward.cosine, margin);
        bracket(&second, i, mean + length * std * toward.sine, margin);
    }
    uint32_t any_doubt = 0;
#pragma omp simd reduction(| : any_doubt)
    for (size_t i = 0; i < pairs; i++) {
        out[2 * i] = first.value[0][i];
        out[2 * i + 1] = second.value[0][i];
        any_doubt |= doubt(&first, i) | doubt(&second, i);
    }
    for (size_t i = 0; any_doubt && i < pairs; i++) {
        if (doubt(&first, i) | doubt(&second, i)) {
            exact_pair(mean, std, words + 2 * i, out + 2 * i);
        }
    }
}
