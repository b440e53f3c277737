/* TensorFlow's Box-Muller calls logf and sincosf, each on one of 2^23 inputs. On those inputs the
 * two functions here equal glibc's, though they fuse nothing. Their constants are from Arm's
 * optimized-routines, where glibc's come from. */
#include "core/engines/tensorflow/floats.h"

#include "core/distributions/flushing.h"

#define PAIRS (SB_TILE / 2)

/* For each sixteenth of [0.7, 1.4): the inverse of a point c in it, and log c. */
static const double point_inverses[16] = {0x1.661ec79f8f3bep+0, 0x1.571ed4aaf883dp+0,
                                          0x1.49539f0f010bp+0,  0x1.3c995b0b80385p+0,
                                          0x1.30d190c8864a5p+0, 0x1.25e227b0b8eap+0,
                                          0x1.1bb4a4a1a343fp+0, 0x1.12358f08ae5bap+0,
                                          0x1.0953f419900a7p+0, 1,
                                          0x1.e608cfd9a47acp-1, 0x1.ca4b31f026aap-1,
                                          0x1.b2036576afce6p-1, 0x1.9c2d163a1aa2dp-1,
                                          0x1.886e6037841edp-1, 0x1.767dcf5534862p-1};
static const double point_logs[16] = {-0x1.57bf7808caadep-2, -0x1.2bef0a7c06ddbp-2,
                                      -0x1.01eae7f513a67p-2, -0x1.b31d8a68224e9p-3,
                                      -0x1.6574f0ac07758p-3, -0x1.1aa2bc79c81p-3,
                                      -0x1.a4e76ce8c0e5ep-4, -0x1.1973c5a611cccp-4,
                                      -0x1.252f438e10c1ep-5, 0,
                                      0x1.aa5aa5df25984p-5,  0x1.c5e53aa362eb4p-4,
                                      0x1.526e57720db08p-3,  0x1.bc2860d22477p-3,
                                      0x1.1058bc8a07ee1p-2,  0x1.4043057b6ee09p-2};

static void take_logs(float *values, size_t count) {
    SB_ALIGNED int32_t exponents[PAIRS];
    SB_ALIGNED uint32_t points[PAIRS];
    for (size_t i = 0; i < count; i += SB_LANES) {
        vu32 bits = v_load_u32(values + i);
        vu32 offset = bits - 0x3F330000;
        v_store_i32(exponents + i, (vi32)offset >> 23);
        v_store_u32(points + i, offset >> 19 & 15);
        v_store_u32(values + i, bits - (offset & 0xFF800000));
    }
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 inverse = v_lookup_16_f64(point_inverses, points + i);
        vf64 log_point = v_lookup_16_f64(point_logs, points + i);
        vf64 r = v_load_f32_as_f64(values + i) * inverse - 1;
        vf64 r2 = r * r;
        vf64 curve = -0x1.00ea348b88334p-2 * r2 + (0x1.5575b0be00b6ap-2 * r - 0x1.ffffef20a4123p-2);
        vf64 base = v_load_i32_as_f64(exponents + i) * 0x1.62e42fefa39efp-1 + log_point;
        v_store_f64_as_f32(values + i, curve * r2 + (base + r));
    }
}

/* The angle 2 pi t is rounded to float32 first. The sine takes the place of t. */
static void take_sines(float *turns, float *cosines, size_t count) {
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        v_store_f64_as_f32(turns + i, v_load_f32_as_f64(turns + i) * 0x1.921fb54442d18p+2);
    }
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 angle = v_load_f32_as_f64(turns + i);
        vf64 aligned = angle * 0x1.45f306dc9c883p-1 + 0x1p52;
        vf64 x = angle - (aligned - 0x1p52) * 0x1.921fb54442d18p+0;
        vf64 x2 = x * x, x3 = x2 * x, x4 = x2 * x2;
        vf64 s = (x3 * x2) * (x2 * -0x1.994eb3774cf24p-13 + 0x1.1107605230bc4p-7) +
                 (x3 * -0x1.555545995a603p-3 + x);
        vf64 c = (x4 * x2) * (x2 * 0x1.99343027bf8c3p-16 - 0x1.6c087e89a359dp-10) +
                 (x4 * 0x1.55553e1068f19p-5 + (x2 * -0x1.ffffffd0c621cp-2 + 1));
        vu64 quadrant = (vu64)aligned;
        vu64 swap = ((vu64)s ^ (vu64)c) & -(quadrant & 1);
        v_store_f64_as_f32(turns + i, (vf64)((vu64)s ^ swap ^ quadrant >> 1 << 63));
        v_store_f64_as_f32(cosines + i, (vf64)((vu64)c ^ swap ^ (quadrant + 1) >> 1 << 63));
    }
}

void SB_HERE(sb_tensorflow_normals_f32)(const uint32_t *words, size_t count, float *out) {
    SB_ALIGNED float logs[PAIRS], sines[PAIRS], cosines[PAIRS];
    size_t pairs = count / 2;
    for (size_t i = 0; i < pairs; i += SB_LANES) {
        v_pair pair = v_unzip(v_load_u32(words + 2 * i), v_load_u32(words + 2 * i + SB_LANES));
        v_store_f32(logs + i, v_max_f32(v_low_fraction_f32(pair.first, 23), v_splat_f32(1e-7F)));
        v_store_f32(sines + i, v_low_fraction_f32(pair.second, 23));
    }
    take_logs(logs, pairs);
    take_sines(sines, cosines, pairs);
    for (size_t i = 0; i < pairs; i += SB_LANES) {
        vf32 radius = v_sqrt_f32(-2 * v_load_f32(logs + i));
        v_pair pair =
            v_zip((vu32)(v_load_f32(sines + i) * radius), (vu32)(v_load_f32(cosines + i) * radius));
        v_store_u32(out + 2 * i, pair.first);
        v_store_u32(out + 2 * i + SB_LANES, pair.second);
    }
}

void SB_HERE(sb_tensorflow_fractions_f32)(const sb_dtype *dtype, const uint32_t *words,
                                          size_t count, float *out) {
    int width = dtype->fraction_bits;
    for (size_t i = 0; i < count; i += SB_LANES) {
        v_store_f32(out + i, v_low_fraction_f32(v_load_u32(words + i), width));
    }
}

void SB_HERE(sb_tensorflow_fractions_f64)(const uint32_t *words, size_t count, double *out) {
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vu64 pairs = v_load_u64(words + 2 * i);
        v_store_f64(out + i, v_low_fraction_f64(pairs << 32 | pairs >> 32));
    }
}

void SB_HERE(sb_tensorflow_scale_f32)(const sb_dtype *dtype, sb_line scaling, size_t count,
                                      float *values) {
    sb_dtype_id id = dtype->id;
    vf32 scale = v_splat_f32((float)scaling.scale), shift = v_splat_f32((float)scaling.shift);
    if (id == SB_FLOAT32 && sb_needs_no_flush(scaling)) {
        for (size_t i = 0; i < count; i += SB_LANES) {
            v_store_f32(values + i, v_load_f32(values + i) * scale + shift);
        }
        return;
    }
    for (size_t i = 0; i < count; i += SB_LANES) {
        vf32 unit = v_round_to(id, v_load_f32(values + i));
        v_store_f32(values + i, v_scale_flushed(id, unit, scale, shift));
    }
}

void SB_HERE(sb_tensorflow_scale_f64)(sb_line scaling, size_t count, double *values) {
    vf64 scale = v_splat_f64(scaling.scale), shift = v_splat_f64(scaling.shift);
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 product = v_multiply_flushed_f64(v_load_f64(values + i), scale);
        v_store_f64(values + i, v_add_flushed_f64(product, shift));
    }
}
