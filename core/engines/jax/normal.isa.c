/* The constants are JAX's and XLA's, and steps are fused where XLA fuses them. */
#include "core/engines/jax/floats.h"

#include "core/engines/jax/arithmetic.h"
#include "core/engines/sampler.h"

#include <math.h>

/* erfinv(x) / x, from w = -log(1 - x^2), as before 0.12.1. */
SB_INLINE vf32 erfinv_ratio_f32(vf32 w) {
    static const float centre[] = {0x1.e2cb1p-26F,   0x1.70966cp-22F, -0x1.d8e6aep-19F,
                                   -0x1.26b582p-18F, 0x1.ca65b6p-13F, -0x1.48a81p-10F,
                                   -0x1.11c9dep-8F,  0x1.f91ec6p-3F,  0x1.805c5ep+0F};
    static const float tail[] = {-0x1.a3e136p-13F, 0x1.a76ad6p-14F, 0x1.61b8e4p-10F,
                                 -0x1.e17bcep-9F,  0x1.7824f6p-8F,  -0x1.f38baep-8F,
                                 0x1.354afcp-7F,   0x1.006db6p+0F,  0x1.6a9efcp+1F};
    vf32 ratio = FUSED_HORNER(w - 2.5F, centre);
    if (v_mask_bits(w >= 5)) {
        ratio = v_select_f32(w >= 5, FUSED_HORNER(v_sqrt_f32(w) - 3, tail), ratio);
    }
    return ratio;
}

SB_INLINE vf64 erfinv_ratio_f64(vf64 w) {
    static const double centre[] = {
        -0x1.135d2e746e627p-68, -0x1.8ddf93324d327p-63, 0x1.7b83eef0b7c9fp-60,
        0x1.9ba72cd589b91p-57,  -0x1.33689090a6b96p-53, 0x1.82e11898132ep-56,
        0x1.de4acfd9e26bap-48,  -0x1.6d33eed66c487p-45, -0x1.6f2167040d8e2p-44,
        0x1.72a22c2d77e2p-39,   -0x1.c8859c4e5c0afp-37, -0x1.dc583d118a561p-35,
        0x1.20f47ccf46b3cp-30,  -0x1.1a9e38dc84d6p-28,  -0x1.f36cd6d3d46a9p-26,
        0x1.c6b4f5d03b787p-22,  -0x1.6e8a5434ae8a2p-20, -0x1.d1d1f7b8736f6p-17,
        0x1.879c2a212f024p-13,  -0x1.845769484fca8p-11, -0x1.8b6c33114f909p-8,
        0x1.ebd80d9b13e28p-3,   0x1.a755e7c99ae86p+0};
    static const double tail[] = {
        0x1.3040f87dbd932p-29, 0x1.85cbe52878635p-24,  -0x1.2777453dd3955p-22,
        0x1.395abcd554c6cp-26, 0x1.936388a3790adp-20,  -0x1.0d5db812b5083p-18,
        0x1.8860cd5d652f6p-19, 0x1.a29a0cacdfb23p-17,  -0x1.8cef1f80281f2p-15,
        0x1.1e684d0b9188ap-14, 0x1.932cd54c8a222p-16,  -0x1.7448a89ef8aa3p-12,
        0x1.f3cc55ad40c25p-11, -0x1.ba924132f38b1p-10, 0x1.468eeca533cf8p-9,
        -0x1.ebadabb891bbdp-9, 0x1.5ffcfe5b76afcp-8,   0x1.0158a6d641d39p+0,
        0x1.8abcc380d5a48p+1};
    static const double far_tail[] = {
        -0x1.dcec3a7785389p-36, -0x1.18feec0e38727p-32, 0x1.9e6bf2dda45e3p-30,
        -0x1.0468fb24e2f5fp-28, 0x1.05ac6a8fba182p-27,  -0x1.0102e495fb9cp-26,
        0x1.f4c20e1334af8p-26,  -0x1.22d220fdf9c3ep-24, 0x1.ebc8bb824cb54p-23,
        -0x1.0a8d40ea372ccp-20, 0x1.2fbd29d093d2bp-18,  -0x1.4a3497e1e0facp-16,
        0x1.3ebf4eb00938fp-14,  -0x1.c2f36a8fc5d53p-13, -0x1.22ea5df04047cp-13,
        0x1.02a30d1fba0dcp+0,   0x1.3664ddd1ad7fbp+2};
    vf64 ratio = FUSED_HORNER(w - 3.125, centre);
    if (v_mask_bits((vi32)(w >= 6.25))) {
        ratio = v_select_f64(w >= 6.25, FUSED_HORNER(v_sqrt_f64(w) - 3.25, tail), ratio);
        ratio = v_select_f64(w >= 16, FUSED_HORNER(v_sqrt_f64(w) - 5, far_tail), ratio);
    }
    return ratio;
}

/* sqrt(w) + `rest`, with the sign of x. The root's rounding error is found from its upper bits,
 * whose square is exact, and added to `rest` first. */
#define DEFINE_PAST_ROOT(f, u, lower_bits)                                                         \
    SB_INLINE v##f past_root_##f(v##f x, v##f w, v##f root, v##f rest) {                           \
        v##f upper = (v##f)((v##u)root >> (lower_bits) << (lower_bits));                           \
        v##f size = (v_fma_##f(-upper, upper, w) / (root + upper) + rest) + upper;                 \
        return v_select_##f(x < 0, -size, size);                                                   \
    }
DEFINE_PAST_ROOT(f32, u32, 12)
DEFINE_PAST_ROOT(f64, u64, 27)

/* erfinv(x) itself, from 0.12.1. */
SB_INLINE vf32 newer_erfinv_f32(vf32 x, vf32 w) {
    static const float centre[] = {0x1.938558p-24F,  0x1.5cd332p-24F, -0x1.64551ep-18F,
                                   0x1.026b3ap-16F,  0x1.a737f8p-13F, -0x1.f2946ep-10F,
                                   -0x1.44d956p-11F, 0x1.006e84p-2F,  0x1.508eb4p+0F};
    static const float tail[] = {-0x1.917454p-17F, 0x1.c345ap-15F,  -0x1.b5b046p-15F,
                                 -0x1.c6429ep-13F, 0x1.2db682p-10F, -0x1.c3ce24p-9F,
                                 0x1.c06574p-8F,   0x1.5cfceap-9F,  -0x1.566be2p-3F};
    vf32 root = v_sqrt_f32(w);
    return v_select_f32(w < 3.5F, v_multiply_flushed_f32(x, FUSED_HORNER(w - 1.75F, centre)),
                        past_root_f32(x, w, root, FUSED_HORNER(root - 3, tail)));
}

SB_INLINE vf64 newer_erfinv_f64(vf64 x, vf64 w) {
    static const double centre[] = {
        -0x1.2ffccb301a77fp-55, 0x1.b058ee070e9a4p-54,  0x1.1d26f17f2447ap-49,
        -0x1.b73d097d71e3dp-47, -0x1.9feaa0741881cp-45, 0x1.b747c74f0b4fcp-41,
        -0x1.9087b763adfbfp-40, -0x1.0c6f0e94ac237p-35, 0x1.d672a920915cfp-33,
        0x1.ecf346d136385p-32,  -0x1.b146771d77374p-27, 0x1.57ea41d40b6f7p-25,
        0x1.c9571aa3cf69ap-22,  -0x1.1aedd3b03ed11p-18, 0x1.8d38bc4f859a4p-21,
        0x1.cf8b8bcbdb1f1p-13,  -0x1.821fe73cf0223p-10, -0x1.9d94b8d1cc026p-9,
        0x1.fce34214befaep-3,   0x1.7083a336cd764p+0};
    static const double tail[] = {
        0x1.5f3c32a44f21dp-31, 0x1.56ca0f8fc7bebp-31,  -0x1.6ad67e67ce1c9p-27,
        0x1.ffd498b130146p-27, 0x1.315f1ab1eab22p-25,  -0x1.57e6b5295de64p-23,
        0x1.9d40c1d9402a5p-23, 0x1.9883ecf6aa351p-22,  -0x1.0e35ac15520b9p-19,
        0x1.a67db4feb28e9p-19, 0x1.5677bcc9afc2ap-19,  -0x1.9420cb7edb35ap-16,
        0x1.d490539604ecbp-15, -0x1.32cc7e7e51e7bp-15, -0x1.cfecefc93c5cfp-13,
        0x1.2b7b99b463d5ep-10, -0x1.c38c06b7f2ac1p-9,  0x1.c0820afc709fep-8,
        0x1.5cf6bc26d4b0dp-9,  -0x1.566be9baa624ep-3};
    static const double far_tail[] = {
        -0x1.db803224318bap-44, 0x1.64aead41961a4p-47,  0x1.068d714fd68e8p-39,
        -0x1.f4afbb5188accp-38, 0x1.3d5558cee1095p-36,  -0x1.5e5575ec8c5f6p-35,
        0x1.0b05814447eebp-34,  0x1.9ca8e696af3dap-35,  -0x1.176ce2d17ac0dp-30,
        0x1.d1064f3f365e7p-28,  -0x1.426c13d3d9282p-25, 0x1.a10fbfbd8714bp-23,
        -0x1.014c93b9c770ap-20, 0x1.2dcd131fc6114p-18,  -0x1.49de79761feacp-16,
        0x1.3eb336279e7cbp-14,  -0x1.c2f0c4ba317f3p-13, -0x1.22eb371abdb35p-13,
        0x1.5186909252081p-7,   -0x1.336445cb78457p-3};
    vf64 inverse = v_multiply_flushed_f64(x, FUSED_HORNER(w - 2.25, centre));
    if (v_any((vi32)(w >= 4.5))) {
        vf64 root = v_sqrt_f64(w);
        vf64 rest =
            v_select_f64(w < 16, FUSED_HORNER(root - 3, tail), FUSED_HORNER(root - 5, far_tail));
        inverse = v_select_f64(w >= 4.5, past_root_f64(x, w, root, rest), inverse);
    }
    return inverse;
}

void SB_HERE(sb_jax_normal_f32)(const sb_dtype *dtype, sb_jax_normal normal, size_t count,
                                float *values) {
    sb_dtype_id id = dtype->id;
    bool is_newer = normal.logarithm == SB_JAX_LOG_RATIO;
    vf32 root_two = v_round_to(id, v_splat_f32((float)M_SQRT2));
    vf32 least = v_splat_f32((float)normal.least), most = v_splat_f32((float)normal.most);
    SB_ALIGNED float logs[SB_TILE];
    vf32 smallest = v_splat_f32(1), largest = v_splat_f32(0);
    for (size_t i = 0; i < count; i += SB_LANES) {
        vf32 x = v_load_f32(values + i);
        smallest = v_min_f32(smallest, x * x);
        largest = v_max_f32(largest, x * x);
        v_store_f32(logs + i, is_newer ? (1 - x) * (1 + x) : x * x);
    }
    if (is_newer) {
        SB_HERE(sb_jax_minus_log_f32)(normal.logarithm, &sb_dtypes[SB_FLOAT32], count, logs);
    } else {
        SB_HERE(sb_jax_minus_log1p_f32)(normal.logarithm, count, logs);
    }
    /* Nearly always, nothing is small enough to be flushed or large enough to be infinite. */
    if (id == SB_FLOAT32 && !is_newer && !v_any((smallest == 0) | (largest >= 1))) {
        for (size_t i = 0; i < count; i += SB_LANES) {
            vf32 z = v_load_f32(values + i) * erfinv_ratio_f32(v_load_f32(logs + i)) * root_two;
            v_store_f32(values + i, v_clamp_f32(z, least, most));
        }
        return;
    }
    /* float32's erf can pass 1. On x86 the NaN that follows takes the upper clip's sign. */
    vf32 not_a_number = is_newer ? v_splat_f32(NAN) : (vf32)((vu32)most | 0x7FFFFFFF);
    for (size_t i = 0; i < count; i += SB_LANES) {
        vf32 x = v_load_f32(values + i), w = v_load_f32(logs + i);
        vf32 z = is_newer ? newer_erfinv_f32(x, w) : v_multiply_flushed_f32(x, erfinv_ratio_f32(w));
        z = v_select_f32(v_abs_f32(x) < 1, z, x * INFINITY);
        z = minimum_f32(maximum_f32(v_round_to(id, v_round_to(id, z) * root_two), least), most);
        v_store_f32(values + i, v_select_f32(v_abs_f32(x) > 1, not_a_number, z));
    }
}

void SB_HERE(sb_jax_normal_f64)(sb_jax_normal normal, size_t count, double *values) {
    bool is_newer = normal.logarithm == SB_JAX_LOG_RATIO;
    SB_ALIGNED double logs[SB_TILE];
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 x = v_load_f64(values + i);
        v_store_f64(logs + i, is_newer ? (1 - x) * (1 + x) : x * x);
    }
    (is_newer ? SB_HERE(sb_jax_minus_log_f64) : SB_HERE(sb_jax_minus_log1p_f64))(normal.logarithm,
                                                                                 count, logs);
    vf64 least = v_splat_f64(normal.least), most = v_splat_f64(normal.most);
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 x = v_load_f64(values + i), w = v_load_f64(logs + i);
        vf64 z = is_newer ? newer_erfinv_f64(x, w) : v_multiply_flushed_f64(x, erfinv_ratio_f64(w));
        z = v_select_f64(v_abs_f64(x) < 1, z, x * INFINITY) * M_SQRT2;
        v_store_f64(values + i, minimum_f64(maximum_f64(z, least), most));
    }
}

float SB_HERE(sb_jax_erf)(float x) {
    static const float above[] = {0x1.e05aa2p-13F, 0x1.bebb44p-9F, 0x1.a16dd6p-5F, 0x1.7b4e8p-3F,
                                  0x1.20dd74p+0F};
    static const float below[] = {-0x1.fa720cp-24F,
                                  0x1.8b11bep-16F,
                                  0x1.0ada5p-10F,
                                  0x1.cd0fa8p-7F,
                                  0x1.c69842p-4F,
                                  0x1.fd6894p-2F,
                                  1};
    vf32 square = v_splat_f32(x * x);
    return x * FUSED_HORNER(square, above)[0] / FUSED_HORNER(square, below)[0];
}
