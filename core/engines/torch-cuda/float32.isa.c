/* The float32 transforms, which the 16-bit types use too. The logarithm's polynomial is NVIDIA's,
 * from CUDA's logf. */
#include "core/engines/torch-cuda/function_unit.h"
#include "core/engines/torch-cuda/transforms.h"

#define LN_2 0x1.62e43p-1F
#define QUARTER_TURN (1U << 23)

SB_INLINE vf32 load_words(const uint32_t *words) {
    return __builtin_convertvector(v_load_u32(words), vf32);
}

SB_INLINE vf32 load_units(const uint32_t *words) {
    return load_words(words) * 0x1p-32F + 0x1p-33F;
}

SB_INLINE vf32 fused(vf32 value, float scale, float shift) {
    return v_fma_f32(value, v_splat_f32(scale), v_splat_f32(shift));
}

void SB_HERE(sb_cuda_uniform_f32)(const sb_cuda_interval *interval, const uint32_t *words,
                                  size_t count, float *out) {
    float span = (float)interval->line.scale, low = (float)interval->line.shift;
    float least = (float)interval->least_like_high, most = (float)interval->most_like_high;
    for (size_t i = 0; i < count; i += SB_LANES) {
        vf32 x = fused(load_units(words + i), span, low);
        v_store_f32(out + i, v_select_f32((x >= least) & (x <= most), v_splat_f32(low), x));
    }
}

void SB_HERE(sb_cuda_below_f32)(float limit, const uint32_t *words, size_t count, uint32_t *out) {
    for (size_t i = 0; i < count; i += SB_LANES) {
        v_store_i32(out + i, -(load_units(words + i) < limit));
    }
}

/* PyTorch keeps the logarithm away from 0. */
SB_INLINE vf32 guarded_log(vf32 unit, vu32 square) {
    return v_select_f32(unit >= 1 - 0x1p-24F, v_splat_f32(-0x1p-24F),
                        unit_log2(unit, square) * LN_2);
}

void SB_HERE(sb_cuda_exponential_f32)(float scale, const uint32_t *words, size_t count,
                                      float *out) {
    for (size_t i = 0; i < count; i += 2 * SB_LANES) {
        vf32 first = load_units(words + i), second = load_units(words + i + SB_LANES);
        v_pair squares = unit_squares((vu32)first, (vu32)second);
        v_store_f32(out + i, scale * guarded_log(first, squares.first));
        v_store_f32(out + i + SB_LANES, scale * guarded_log(second, squares.second));
    }
}

/* -log(1 - u), by its series where u is below 2^-8. Elsewhere 1 - u comes from the inverted word.
 */
void SB_HERE(sb_cuda_fine_exponential_f32)(float scale, float least, const uint32_t *words,
                                           size_t count, float *out) {
    for (size_t i = 0; i < count; i += SB_LANES) {
        vu32 word = v_load_u32(words + i);
        vi32 is_small = word < 0xFFFFFF;
        vf32 unit = __builtin_convertvector(v_select_u32(is_small, word, ~word), vf32) * 0x1p-32F +
                    0x1p-33F;
        vf32 series = unit * v_fma_f32(unit, fused(unit, 1.F / 3, 0.5F), v_splat_f32(1));
        vf32 log = unit_log2(unit, unit_squares((vu32)unit, (vu32)unit).first) * LN_2;
        vf32 value = v_select_f32(is_small, series, -log);
        v_store_f32(out + i, scale * v_select_f32(value < least, v_splat_f32(least), value));
    }
}

/* In place, on several vectors a step at a time; elementary.h says why. */
SB_INLINE void precise_logs(size_t n, vf32 *x) {
    static const float terms[] = {-0x1.0aa04ep-3F, 0x1.2073ecp-3F,  -0x1.f19b98p-4F,
                                  0x1.1e52aap-3F,  -0x1.55b172p-3F, 0x1.99da16p-3F,
                                  -0x1.fffe44p-3F, 0x1.5554fp-2F,   -0.5F};
    vi32 exponent[SB_ABREAST];
    vf32 sum[SB_ABREAST];
    EACH_OF(k, n) {
        exponent[k] = ((vi32)x[k] - 0x3F2AAAAB) >> 23;
        x[k] = (vf32)((vu32)x[k] - ((vu32)exponent[k] << 23)) - 1;
        sum[k] = v_splat_f32(terms[0]);
    }
#pragma GCC unroll 8
    for (size_t i = 1; i < SB_COUNT_OF(terms); i++) {
        EACH_OF(k, n) sum[k] = v_fma_f32(sum[k], x[k], v_splat_f32(terms[i]));
    }
    EACH_OF(k, n) x[k] = v_fma_f32(sum[k] * x[k], x[k], x[k]);
    EACH_OF(k, n) x[k] = v_fma_f32(v_i32_to_f32(exponent[k]), v_splat_f32(LN_2), x[k]);
}

/* The card divides an angle by a turn with a product that rounds toward zero. */
SB_INLINE vi32 phase_of(vf32 angle) {
    const float per_radian = 0x1.45f306p-3F * 0x1p25F;
    vf32 phase = angle * per_radian;
    vi32 rounded_up = (vi32)v_fma_f32(angle, v_splat_f32(per_radian), -phase) >> 31;
    return __builtin_convertvector((vf32)((vi32)phase + rounded_up), vi32);
}

SB_INLINE void square_radii(size_t n, uint32_t *words) {
    vf32 x[SB_ABREAST];
    EACH_OF(k, n) x[k] = load_units(words + k * SB_LANES);
    precise_logs(n, x);
    EACH_OF(k, n) v_store_f32(words + k * SB_LANES, -2 * x[k]);
}

void SB_HERE(sb_cuda_polar_f32)(uint32_t *radii, uint32_t *angles, size_t count) {
    size_t end = (count + 2 * SB_LANES - 1) / (2 * SB_LANES) * (2 * SB_LANES), done = 0;
    for (; done + SB_ABREAST * SB_LANES <= end; done += SB_ABREAST * SB_LANES) {
        square_radii(SB_ABREAST, radii + done);
    }
    if (done < end) {
        square_radii(2, radii + done);
    }
    for (size_t i = 0; i < end; i += SB_LANES) {
        vf32 angle = fused(load_words(angles + i), 0x1.921fb6p-30F, 0x1.921fb6p-31F);
        v_store_i32(angles + i, phase_of(angle));
        v_store_f32(radii + i, v_sqrt_f32(v_load_f32(radii + i)));
    }
}

void SB_HERE(sb_cuda_normal_f32)(sb_line line, const uint32_t *radii, const uint32_t *angles,
                                 bool cosine, size_t count, float *out) {
    float std = (float)line.scale, mean = (float)line.shift;
    uint32_t lead = cosine ? QUARTER_TURN : 0;
    for (size_t i = 0, j = SB_LANES; i < count; i += 2 * SB_LANES, j += 2 * SB_LANES) {
        vu32 first = v_load_u32(angles + i) + lead, second = v_load_u32(angles + j) + lead;
        v_pair squares = unit_squares(mirrored_phase(first), mirrored_phase(second));
        vf32 first_normal = v_load_f32(radii + i) * unit_sine(first, squares.first);
        vf32 second_normal = v_load_f32(radii + j) * unit_sine(second, squares.second);
        v_store_f32(out + i, fused(first_normal, std, mean));
        v_store_f32(out + j, fused(second_normal, std, mean));
    }
}

/* The unit gives no subnormals, so CUDA reaches them by squaring. */
void SB_HERE(sb_cuda_exp_f32)(float *values, size_t count) {
    for (size_t i = 0; i < count; i += SB_LANES) {
        vf32 y = v_load_f32(values + i) * 0x1.715476p+0F;
        vi32 tiny = y < -126;
        vu32 power = fixed_power(v_select_f32(tiny, y * 0.5F, y));
        vf32 result = unit_exp2(power, unit_squares(power, (vu32){0}).first);
        v_store_f32(values + i, result * v_select_f32(tiny, result, v_splat_f32(1)));
    }
}
