/* seedbed's `philox` stream, for your own kernel in C99, C++11, CUDA, HIP or OpenCL 1.2. It has no
 * state, allocates nothing and links nothing. docs/stream.md defines the numbers.
 *
 * Each function that draws writes one quad: elements 4 * quad to 4 * quad + 3, in C order, of the
 * tensor with that `seed` and `seed2`. For a `name`, /v1/infer tells the `seed2`.
 *
 * Flags that fuse arithmetic change nothing. Where subnormals are flushed, as under nvcc's
 * --use_fast_math, only attributes and results below 2^-102 can differ. OpenCL without cl_khr_fp64
 * has only the functions that need no double. */
#ifndef SEEDBED_STREAM_H
#define SEEDBED_STREAM_H

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) ||     \
    defined(__FAST_RELAXED_MATH__) || defined(_M_FP_FAST)
#error "fast-math would give other numbers; compile this file without it"
#endif
#if defined(__FLT_EVAL_METHOD__) && (__FLT_EVAL_METHOD__ == 1 || __FLT_EVAL_METHOD__ == 2)
#error "excess precision would give other numbers; on x86, compile with -msse2 -mfpmath=sse"
#endif

/* What differs between compilers. */

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#define SB_STREAM_OPENCL
#pragma OPENCL FP_CONTRACT OFF /* for the rest of the program */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#else
#define SB_STREAM_NO_DOUBLE
#endif
typedef uint sb_u32;
typedef ulong sb_u64;
typedef long sb_i64;
#elif defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__) /* which have no headers */
typedef unsigned sb_u32;
typedef unsigned long long sb_u64;
typedef long long sb_i64;
#else
#include <stdint.h>
typedef uint32_t sb_u32;
typedef uint64_t sb_u64;
typedef int64_t sb_i64;
#endif

#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
#define SB_STREAM static inline __device__
#elif defined(__HIP__)
#define SB_STREAM static inline __attribute__((host, device))
#elif defined(__CUDACC__)
#define SB_STREAM static inline __host__ __device__
#else
#define SB_STREAM static inline
#endif

/* SB_STREAM_EXACT defines a type's product, which nothing fuses, and its quotient and square root,
 * which are rounded to nearest. A divisor is positive. */
#if defined(__CUDA_ARCH__)
#define SB_STREAM_PTX_f32 "=f"(r) : "f"(a), "f"(b)
#define SB_STREAM_PTX_f64 "=d"(r) : "d"(a), "d"(b)
#define SB_STREAM_PTX(T, t, code)                                                                  \
    T r;                                                                                           \
    asm(code : SB_STREAM_PTX_##t);                                                                 \
    return r
#define SB_STREAM_EXACT(T, t, f)                                                                   \
    SB_STREAM T sb_mul_##t(T a, T b) {                                                             \
        SB_STREAM_PTX(T, t, "mul.rn." #t " %0, %1, %2;");                                          \
    }                                                                                              \
    SB_STREAM T sb_div_##t(T a, T b) {                                                             \
        SB_STREAM_PTX(T, t, "div.rn." #t " %0, %1, %2;");                                          \
    }                                                                                              \
    SB_STREAM T sb_sqrt_##t(T a) {                                                                 \
        T b = a;                                                                                   \
        SB_STREAM_PTX(T, t, "sqrt.rn." #t " %0, %1;");                                             \
    }
#else

#if defined(SB_STREAM_OPENCL)
#define SB_STREAM_ROUNDED(T, x)
#define SB_STREAM_MATH(name, f) name
#elif defined(__HIP_DEVICE_COMPILE__)
#define SB_STREAM_ROUNDED(T, x) __asm__("" : "+v"(x))
#define SB_STREAM_MATH(name, f) __builtin_##name##f
#elif defined(__GNUC__) && defined(__SSE2__)
#define SB_STREAM_ROUNDED(T, x) __asm__("" : "+x"(x))
#elif defined(__GNUC__) && defined(__aarch64__)
#define SB_STREAM_ROUNDED(T, x) __asm__("" : "+w"(x))
#else
#define SB_STREAM_ROUNDED(T, x)                                                                    \
    volatile T stored = x;                                                                         \
    x = stored
#endif

#if defined(SB_STREAM_MATH)
/* These cards may be some ulp off. A residual is exact enough to tell if a neighbour is nearer. */
#define SB_STREAM_DIVIDE_AND_ROOT(T, t, f)                                                         \
    SB_STREAM T sb_nearest_quotient_##t(T q, T a, T b) {                                           \
        for (int step = 0; step < 8 && q != 0; step++) {                                           \
            T left = SB_STREAM_MATH(fma, f)(-q, b, a);                                             \
            T other = sb_from_bits_##t(sb_bits_##t(q) + ((left < 0) == (q < 0) ? 1 : -1));         \
            T other_left = SB_STREAM_MATH(fma, f)(-other, b, a);                                   \
            if (!(SB_STREAM_MATH(fabs, f)(other_left) < SB_STREAM_MATH(fabs, f)(left))) {          \
                break;                                                                             \
            }                                                                                      \
            q = other;                                                                             \
        }                                                                                          \
        return q;                                                                                  \
    }                                                                                              \
    SB_STREAM T sb_nearest_root_##t(T r, T a) {                                                    \
        for (int step = 0; step < 8 && a > 0; step++) {                                            \
            T down = sb_from_bits_##t(sb_bits_##t(r) - 1),                                         \
              up = sb_from_bits_##t(sb_bits_##t(r) + 1);                                           \
            if (SB_STREAM_MATH(fma, f)(-down, r, a) <= 0) {                                        \
                r = down;                                                                          \
            } else if (SB_STREAM_MATH(fma, f)(-up, r, a) > 0) {                                    \
                r = up;                                                                            \
            } else {                                                                               \
                break;                                                                             \
            }                                                                                      \
        }                                                                                          \
        return r;                                                                                  \
    }                                                                                              \
    SB_STREAM T sb_div_##t(T a, T b) {                                                             \
        return sizeof a == 8 ? a / b : sb_nearest_quotient_##t(a / b, a, b);                       \
    }                                                                                              \
    SB_STREAM T sb_sqrt_##t(T a) {                                                                 \
        return sb_nearest_root_##t(SB_STREAM_MATH(sqrt, f)(a), a);                                 \
    }
#else
/* sqrtf would need libm, for the sake of errno. */
#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#define SB_STREAM_ROOT_f32(a) a = _mm_cvtss_f32(_mm_sqrt_ss(_mm_set_ss(a)))
#define SB_STREAM_ROOT_f64(a) a = _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set_sd(a)))
#elif defined(__GNUC__) && defined(__aarch64__)
#define SB_STREAM_ROOT_f32(a) __asm__("fsqrt %s0, %s0" : "+w"(a))
#define SB_STREAM_ROOT_f64(a) __asm__("fsqrt %d0, %d0" : "+w"(a))
#else
#include <math.h>
#define SB_STREAM_ROOT_f32(a) a = sqrtf(a)
#define SB_STREAM_ROOT_f64(a) a = sqrt(a)
#endif
#define SB_STREAM_DIVIDE_AND_ROOT(T, t, f)                                                         \
    SB_STREAM T sb_div_##t(T a, T b) {                                                             \
        return a / b;                                                                              \
    }                                                                                              \
    SB_STREAM T sb_sqrt_##t(T a) {                                                                 \
        SB_STREAM_ROOT_##t(a);                                                                     \
        return a;                                                                                  \
    }
#endif

#define SB_STREAM_EXACT(T, t, f)                                                                   \
    SB_STREAM T sb_mul_##t(T a, T b) {                                                             \
        T product = a * b;                                                                         \
        SB_STREAM_ROUNDED(T, product);                                                             \
        return product;                                                                            \
    }                                                                                              \
    SB_STREAM_DIVIDE_AND_ROOT(T, t, f)
#endif

/* The arithmetic of one type. A polynomial's terms begin with the constant one. Constants are
 * decimal, since C++11 has no hexadecimal ones. */
#define SB_STREAM_ARITHMETIC(T, t, f, U)                                                           \
    SB_STREAM U sb_bits_##t(T x) {                                                                 \
        union {                                                                                    \
            T real;                                                                                \
            U bits;                                                                                \
        } both;                                                                                    \
        both.real = x;                                                                             \
        return both.bits;                                                                          \
    }                                                                                              \
    SB_STREAM T sb_from_bits_##t(U x) {                                                            \
        union {                                                                                    \
            T real;                                                                                \
            U bits;                                                                                \
        } both;                                                                                    \
        both.bits = x;                                                                             \
        return both.real;                                                                          \
    }                                                                                              \
    SB_STREAM_EXACT(T, t, f)                                                                       \
    SB_STREAM T sb_clamp_##t(T x, T least, T most) {                                               \
        return x < least ? least : x > most ? most : x;                                            \
    }                                                                                              \
    SB_STREAM T sb_horner_##t(T x, const T *terms, int count) {                                    \
        T sum = terms[count - 1];                                                                  \
        for (int k = count - 2; k >= 0; k--) {                                                     \
            sum = sb_mul_##t(sum, x) + terms[k];                                                   \
        }                                                                                          \
        return sum;                                                                                \
    }                                                                                              \
    SB_STREAM T sb_log_1_plus_##t(T x, const T *terms, int count) {                                \
        T s = sb_div_##t(x, 2 + x), square = sb_mul_##t(s, s);                                     \
        return x - sb_mul_##t(s, x - sb_mul_##t(square, sb_horner_##t(square, terms, count)));     \
    }

SB_STREAM_ARITHMETIC(float, f32, f, sb_u32)

SB_STREAM float sb_stream_log(float x) {
    const float terms[] = {0.66666776F, 0.3997754F, 0.29871804F};
    sb_u32 shifted = sb_bits_f32(x) + (0x3F800000 - 0x3F3504F3);
    float f = sb_from_bits_f32((shifted & 0x7FFFFF) + 0x3F3504F3) - 1;
    return sb_mul_f32((float)((int)(shifted >> 23) - 127), 0.6931472F) +
           sb_log_1_plus_f32(f, terms, 3);
}

/* Adding 1.5 * 2^23 rounds to an integer. Scaling in two halves lets a subnormal round once. */
SB_STREAM float sb_stream_exp(float x) {
    const float terms[] = {0.49999994F, 0.16666521F, 0.04166839F, 0.008368714F, 0.0013814567F};
    x = sb_clamp_f32(x, -104, 89);
    float shifted = sb_mul_f32(x, 1.442695F) + 12582912, k = shifted - 12582912;
    float r = x - sb_mul_f32(k, 0.69314575F) - sb_mul_f32(k, 1.4286068e-06F);
    r = r + sb_mul_f32(sb_mul_f32(r, r), sb_horner_f32(r, terms, 5));
    sb_u32 biased = sb_bits_f32(shifted) - (0x4B400000 - 2 * 127), half_of = biased >> 1;
    return sb_mul_f32(sb_mul_f32(1 + r, sb_from_bits_f32(half_of << 23)),
                      sb_from_bits_f32((biased - half_of) << 23));
}

/* The integer ops. */

/* `bits` in uint32. In other dtypes it is the same bytes, little-endian. */
SB_STREAM void sb_stream_bits(sb_u64 seed, sb_u64 seed2, sb_u64 quad, sb_u32 out[4]) {
    sb_u32 k0 = (sb_u32)seed, k1 = (sb_u32)(seed >> 32);
    sb_u32 c0 = (sb_u32)quad, c1 = (sb_u32)(quad >> 32), c2 = (sb_u32)seed2,
           c3 = (sb_u32)(seed2 >> 32);
    for (int i = 0; i < 10; i++) {
        sb_u64 p = (sb_u64)0xD2511F53U * c0, q = (sb_u64)0xCD9E8D57U * c2;
        c0 = (sb_u32)(q >> 32) ^ c1 ^ k0;
        c1 = (sb_u32)q;
        c2 = (sb_u32)(p >> 32) ^ c3 ^ k1;
        c3 = (sb_u32)p;
        k0 += 0x9E3779B9U;
        k1 += 0xBB67AE85U;
    }
    out[0] = c0;
    out[1] = c1;
    out[2] = c2;
    out[3] = c3;
}

#define SB_STREAM_PLANE(n) ((sb_u64)(n) << 60)

/* In [low, high). The bounds count modulo 2^64, so equal ones give all 64-bit integers. */
SB_STREAM void sb_stream_randint(sb_u64 seed, sb_u64 seed2, sb_u64 quad, sb_i64 low, sb_i64 high,
                                 sb_i64 out[4]) {
    sb_u64 range = (sb_u64)high - (sb_u64)low, one = (sb_u64)1 << 32;
    sb_u64 upper = range ? range >> 32 : one, lower = range % one;
    sb_u32 w0[4], w1[4], w2[4] = {0, 0, 0, 0};
    sb_stream_bits(seed, seed2, quad, w0);
    sb_stream_bits(seed, seed2, SB_STREAM_PLANE(1) + quad, w1);
    if (range - 1 >= one) {
        sb_stream_bits(seed, seed2, SB_STREAM_PLANE(2) + quad, w2);
    }
    for (int i = 0; i < 4; i++) { /* Three times, carry = (word * range + carry) / 2^32. */
        sb_u64 carry = w2[i] * upper + (w2[i] * lower >> 32);
        carry = w1[i] * upper + (carry >> 32) + ((w1[i] * lower + carry % one) >> 32);
        carry = w0[i] * upper + (carry >> 32) + ((w0[i] * lower + carry % one) >> 32);
        out[i] = (sb_i64)((sb_u64)low + carry);
    }
}

/* The real ops. Those in _f32 have the default attributes. For others, make an sb_stream_attrs
 * once, on the host or the device, and give it to the function in _with. That writes floats which
 * the dtype holds exactly. It writes NaN if the attributes are not finite and in order, or if a
 * mean, a std, `low` or the width of `uniform` overflows float32. */

typedef enum { SB_STREAM_FLOAT32, SB_STREAM_BFLOAT16, SB_STREAM_FLOAT16 } sb_stream_dtype;

typedef struct {
    float offset, scale, least, most;
    int dtype;
} sb_stream_attrs;

#define SB_STREAM_FLOAT32_MAX 3.4028235e+38F

SB_STREAM float sb_stream_finish(float value, const sb_stream_attrs *attrs) {
    value = sb_clamp_f32(value, attrs->least, attrs->most);
    sb_u32 bits = sb_bits_f32(value), size = bits & 0x7FFFFFFF;
    if (attrs->dtype == SB_STREAM_FLOAT32 || size > 0x7F800000) {
        return value;
    }
    if (attrs->dtype == SB_STREAM_FLOAT16 && size < 0x38800000) { /* a subnormal there */
        return sb_from_bits_f32(sb_bits_f32(sb_from_bits_f32(size) + 0.5F - 0.5F) | (bits ^ size));
    }
    int lost = attrs->dtype == SB_STREAM_FLOAT16 ? 13 : 16;
    return sb_from_bits_f32((bits + (1U << (lost - 1)) - 1 + (bits >> lost & 1)) >> lost << lost);
}

SB_STREAM float sb_stream_scaled(float noise, const sb_stream_attrs *attrs) {
    return sb_mul_f32(noise, attrs->scale) + attrs->offset;
}

SB_STREAM void sb_stream_uniform_f32(sb_u64 seed, sb_u64 seed2, sb_u64 quad, float out[4]) {
    sb_u32 words[4];
    sb_stream_bits(seed, seed2, quad, words);
    for (int i = 0; i < 4; i++) {
        out[i] = sb_mul_f32((float)(int)(words[i] >> 8), 5.9604645e-08F);
    }
}

SB_STREAM void sb_stream_uniform_with(sb_u64 seed, sb_u64 seed2, sb_u64 quad,
                                      const sb_stream_attrs *attrs, float out[4]) {
    sb_stream_uniform_f32(seed, seed2, quad, out);
    for (int i = 0; i < 4; i++) {
        out[i] = sb_stream_finish(sb_stream_scaled(out[i], attrs), attrs);
    }
}

SB_STREAM void sb_stream_pair(sb_u32 word, sb_u32 turn, float out[2]) {
    const float sines[] = {-0.16666655F, 0.008332178F, -0.00019517278F};
    const float cosines[] = {-0.49999896F, 0.041656293F, -0.0013597804F};
    float u = sb_mul_f32((float)(int)(word >> 1 | 1), 4.656613e-10F);
    float r = sb_sqrt_f32(sb_mul_f32(-2, sb_stream_log(u)));
    r = sb_from_bits_f32(sb_bits_f32(r) ^ (turn << 1 & 0x80000000U));
    float x = sb_mul_f32((float)(int)(turn << 2), 3.6572953e-10F), square = sb_mul_f32(x, x);
    float sine = x + sb_mul_f32(sb_mul_f32(x, square), sb_horner_f32(square, sines, 3));
    float cosine = 1 + sb_mul_f32(square, sb_horner_f32(square, cosines, 3));
    out[0] = sb_mul_f32(r, turn >> 31 ? sine : cosine);
    out[1] = sb_mul_f32(r, turn >> 31 ? cosine : sine);
}

SB_STREAM void sb_stream_pairs(sb_u64 seed, sb_u64 seed2, sb_u64 quad, float out[4]) {
    sb_u32 words[4];
    sb_stream_bits(seed, seed2, quad, words);
    sb_stream_pair(words[0], words[1], out);
    sb_stream_pair(words[2], words[3], out + 2);
}

SB_STREAM void sb_stream_normal_with(sb_u64 seed, sb_u64 seed2, sb_u64 quad,
                                     const sb_stream_attrs *attrs, float out[4]) {
    sb_stream_pairs(seed, seed2, quad, out);
    for (int i = 0; i < 4; i++) {
        out[i] = sb_stream_finish(sb_stream_scaled(out[i], attrs), attrs);
    }
}

SB_STREAM void sb_stream_normal_f32(sb_u64 seed, sb_u64 seed2, sb_u64 quad, float out[4]) {
    sb_stream_pairs(seed, seed2, quad, out);
    for (int i = 0; i < 4; i++) {
        out[i] += 0.0F; /* The mean, which turns -0 into 0. */
    }
}

SB_STREAM void sb_stream_log_normal_with(sb_u64 seed, sb_u64 seed2, sb_u64 quad,
                                         const sb_stream_attrs *attrs, float out[4]) {
    sb_stream_pairs(seed, seed2, quad, out);
    for (int i = 0; i < 4; i++) {
        out[i] = sb_stream_finish(sb_stream_exp(sb_stream_scaled(out[i], attrs)), attrs);
    }
}

/* Its defaults are a mean of 1 and a std of 2. */
SB_STREAM void sb_stream_log_normal_f32(sb_u64 seed, sb_u64 seed2, sb_u64 quad, float out[4]) {
    const sb_stream_attrs attrs = {1, 2, 0, SB_STREAM_FLOAT32_MAX, SB_STREAM_FLOAT32};
    sb_stream_log_normal_with(seed, seed2, quad, &attrs, out);
}

#ifndef SB_STREAM_NO_DOUBLE
SB_STREAM_ARITHMETIC(double, f64, , sb_u64)

/* 1 with probability p, or else 0. */
SB_STREAM void sb_stream_bernoulli(sb_u64 seed, sb_u64 seed2, sb_u64 quad, double p,
                                   unsigned char out[4]) {
    sb_u64 threshold = p > 0 && p < 1 ? (sb_u64)sb_mul_f64(p, 1.8446744073709552e+19) : 0;
    sb_u32 words[4], fine[4] = {0, 0, 0, 0}, coarse = (sb_u32)(threshold >> 32);
    sb_stream_bits(seed, seed2, quad, words);
    if (words[0] == coarse || words[1] == coarse || words[2] == coarse || words[3] == coarse) {
        sb_stream_bits(seed, seed2, SB_STREAM_PLANE(1) + quad, fine);
    }
    for (int i = 0; i < 4; i++) {
        out[i] = p >= 1 || ((sb_u64)words[i] << 32 | fine[i]) < threshold;
    }
}

#define SB_STREAM_INFINITY sb_from_bits_f64((sb_u64)0x7FF << 52)

SB_STREAM int sb_stream_fits_f32(double x) {
    return x > -3.4028235677973366e+38 && x < 3.4028235677973366e+38;
}

/* The least finite value of the dtype above `bound`, or at it if that is allowed; or infinity. */
SB_STREAM double sb_stream_above(double bound, int may_equal, sb_stream_dtype dtype) {
    int digits = dtype == SB_STREAM_FLOAT32 ? 23 : dtype == SB_STREAM_BFLOAT16 ? 7 : 10;
    int least_power = 1023 - (dtype == SB_STREAM_FLOAT16 ? 14 : 126);
    double largest = digits == 23  ? 3.4028234663852886e+38
                     : digits == 7 ? 3.3895313892515355e+38
                                   : 65504;
    if (!(bound >= -largest && bound <= largest)) {
        return bound < 0 ? -largest : SB_STREAM_INFINITY;
    }
    int power = (int)(sb_bits_f64(bound) >> 52 & 0x7FF);
    power -= bound < 0 && !(sb_bits_f64(bound) << 12); /* Values are closer below a power of two. */
    double spacing =
        sb_from_bits_f64((sb_u64)((power > least_power ? power : least_power) - digits) << 52);
    double value = sb_mul_f64((double)(int)sb_div_f64(bound, spacing), spacing);
    return value > bound || (may_equal && value == bound) ? value : value + spacing;
}

SB_STREAM sb_stream_attrs sb_stream_attrs_of(int valid, double offset, double scale, double least,
                                             double most, sb_stream_dtype dtype) {
    sb_stream_attrs attrs = {sb_from_bits_f32(0x7FC00000), 1, 0, 0, (int)dtype};
    if (valid && least <= most && sb_stream_fits_f32(offset) && sb_stream_fits_f32(scale)) {
        attrs.offset = (float)offset;
        attrs.scale = (float)scale;
        attrs.least = (float)least;
        attrs.most = (float)most;
    }
    return attrs;
}

SB_STREAM sb_stream_attrs sb_stream_uniform_attrs(double low, double high, sb_stream_dtype dtype) {
    return sb_stream_attrs_of(low < high, low, high - low, sb_stream_above(low, 1, dtype),
                              0 - sb_stream_above(-high, 0, dtype), dtype);
}

SB_STREAM sb_stream_attrs sb_stream_normal_attrs(double mean, double std, sb_stream_dtype dtype) {
    double least = sb_stream_above(-SB_STREAM_INFINITY, 1, dtype);
    return sb_stream_attrs_of(std >= 0, mean, std, least, -least, dtype);
}

SB_STREAM sb_stream_attrs sb_stream_log_normal_attrs(double mean, double std,
                                                     sb_stream_dtype dtype) {
    return sb_stream_attrs_of(std >= 0, mean, std, sb_stream_above(0, 0, dtype),
                              -sb_stream_above(-SB_STREAM_INFINITY, 1, dtype), dtype);
}

/* truncated_normal. Its names are those of docs/stream.md. */

typedef struct {
    double offset, scale, mass, centre, below, above, curvature;
    sb_stream_attrs narrow;
    int from_bound;
} sb_stream_truncation;

SB_STREAM double sb_stream_wide_log(double x) {
    const double terms[] = {0.6666666666666734,  0.3999999999941451, 0.2857142874241871,
                            0.22222198570401494, 0.1818356445561186, 0.15314047532038955,
                            0.14795977614736397};
    const sb_u64 root_half = 0x3FE6A09E667F3BCD;
    sb_u64 shifted = sb_bits_f64(x) + (((sb_u64)1023 << 52) - root_half);
    double f = sb_from_bits_f64((shifted << 12 >> 12) + root_half) - 1;
    return sb_mul_f64((int)(shifted >> 52) - 1023, 0.6931471805599453) +
           sb_log_1_plus_f64(f, terms, 7);
}

SB_STREAM double sb_stream_wide_expm1(double r) {
    const double terms[] = {0.5000000000000011,    0.16666666666666413,    0.04166666666653004,
                            0.008333333333494201,  0.0013888888943646759,  0.0001984126950703096,
                            2.480149309245432e-05, 2.7557586040756258e-06, 2.763024765681999e-07,
                            2.5000151025856075e-08};
    return r + sb_mul_f64(sb_mul_f64(r, r), sb_horner_f64(r, terms, 10));
}

SB_STREAM double sb_stream_wide_exp(double x) {
    x = sb_clamp_f64(x, -746, 710);
    double shifted = sb_mul_f64(x, 1.4426950408889634) + 6755399441055744.0,
           k = shifted - 6755399441055744.0;
    double r = x - sb_mul_f64(k, 0.6931471803691238) - sb_mul_f64(k, 1.9082149292705877e-10);
    sb_u64 biased = sb_bits_f64(shifted) - (0x4338000000000000 - 2046), half_of = biased >> 1;
    return sb_mul_f64(sb_mul_f64(1 + sb_stream_wide_expm1(r), sb_from_bits_f64(half_of << 52)),
                      sb_from_bits_f64((biased - half_of) << 52));
}

typedef struct {
    double inner, outer, excess;
} sb_stream_gauss;

SB_STREAM sb_stream_gauss sb_stream_gauss_at(double x) {
    double square = sb_mul_f64(x, x), series = 1;
    double density = sb_mul_f64(sb_stream_wide_exp(sb_mul_f64(-0.5, square)), 0.3989422804014327);
    sb_stream_gauss at = {0, 0, 0};
    if (x < 1.5) {
        for (int n = 49; n >= 3; n -= 2) {
            series = 1 + sb_div_f64(sb_mul_f64(series, square), n);
        }
        at.inner = sb_mul_f64(density, sb_mul_f64(x, series));
        at.outer = 0.5 - at.inner;
        at.excess = sb_div_f64(density, at.outer) - x;
    } else {
        for (int n = 200; n >= 1; n--) {
            at.excess = sb_div_f64(n, x + at.excess);
        }
        at.outer = sb_div_f64(density, x + at.excess);
        at.inner = 0.5 - at.outer;
    }
    return at;
}

SB_STREAM double sb_stream_as_f32(double x) {
    volatile float narrow =
        sb_stream_fits_f32(x) ? (float)x : 0; /* GCC 12 may drop a plain cast. */
    return narrow == 0 ? x : (double)narrow;
}

SB_STREAM sb_stream_truncation sb_stream_truncated_normal_attrs(double low, double high,
                                                                double mean, double std,
                                                                sb_stream_dtype dtype) {
    int valid = low < high && std > 0 && sb_stream_fits_f32(mean) && sb_stream_fits_f32(std);
    mean = sb_stream_as_f32(mean);
    std = sb_stream_as_f32(std);
    int mirrored = high <= mean;
    double a = sb_div_f64(mirrored ? mean - high : low - mean, std);
    double b = sb_div_f64(mirrored ? mean - low : high - mean, std),
           w = sb_div_f64(high - low, std);
    sb_stream_truncation t = {mean, mirrored ? -std : std, 0, 0, 0, 0, 0, {0, 0, 0, 0, 0}, 0};
    t.narrow = sb_stream_attrs_of(valid, t.offset, t.scale, sb_stream_above(low, 1, dtype),
                                  0 - sb_stream_above(-high, 1, dtype), dtype);
    if ((sb_bits_f32(t.narrow.offset) & 0x7FFFFFFF) > 0x7F800000) {
        t.offset = (double)t.narrow.offset;
    } else if (a > 32 || (a > 0 && w < 9.5367431640625e-07)) {
        a = a < 1.0715086071862673e+301 ? a : 1.0715086071862673e+301;
        double e = sb_stream_gauss_at(a).excess, h = a + e,
               g = sb_clamp_f64(sb_mul_f64(h, w), 0, 64);
        t.from_bound = 1;
        t.offset = mirrored ? high : low;
        t.scale = sb_div_f64(t.scale, h);
        t.curvature = sb_div_f64(e, h);
        double y = -(g + sb_mul_f64(sb_mul_f64(0.5, t.curvature), sb_mul_f64(g, g)));
        t.mass = y > -0.25 ? -sb_stream_wide_expm1(y) : 1 - sb_stream_wide_exp(y);
    } else {
        sb_stream_gauss n = sb_stream_gauss_at(sb_from_bits_f64(sb_bits_f64(a) << 1 >> 1)),
                        f = sb_stream_gauss_at(b);
        t.centre = a < 0 ? -n.inner : n.inner;
        t.below = a < 0 ? n.outer : 1 - n.outer;
        t.above = f.outer;
        t.mass = a > 1 ? n.outer - f.outer : f.inner - t.centre;
    }
    return t;
}

SB_STREAM double sb_stream_tail(double u, const sb_stream_truncation *t) {
    const double near_top[] = {1.4234371107496837,   4.63109853779627,     5.771824415420362,
                               3.6504280703644794,   1.2717790139018876,   0.2421027284600936,
                               0.022757779226556224, 0.0007756604569179057};
    const double near_bottom[] = {1.0,
                                  2.053726031448467,
                                  1.677378597196001,
                                  0.6904336156333878,
                                  0.14829743646768093,
                                  0.015221407176319523,
                                  0.0005483824923542262,
                                  1.050683545846207e-09};
    const double far_top[] = {6.657904643501103,    5.477049827923578,    1.7948285144224867,
                              0.29948233293740417,  0.026948720390667404, 0.001272479288635648,
                              2.80933294528031e-05, 2.118395463958003e-07};
    const double far_bottom[] = {1.0,
                                 0.6018245626303177,
                                 0.137992211207783,
                                 0.015082224697790676,
                                 0.0008047126098222895,
                                 1.911639660955595e-05,
                                 1.4979213786427877e-07,
                                 2.379705453772162e-15};
    double taken = sb_mul_f64(u, t->mass);
    int lower = t->centre + taken < 0;
    double p = lower ? t->below + taken : t->above + sb_mul_f64(1 - u, t->mass);
    double r = sb_sqrt_f64(-sb_stream_wide_log(p));
    double z =
        r > 5 ? sb_div_f64(sb_horner_f64(r - 5, far_top, 8), sb_horner_f64(r - 5, far_bottom, 8))
              : sb_div_f64(sb_horner_f64(r - 1.6, near_top, 8),
                           sb_horner_f64(r - 1.6, near_bottom, 8));
    return lower ? -z : z;
}

SB_STREAM double sb_stream_wide_truncated(double u, const sb_stream_truncation *t) {
    const double top[] = {3.3871328727963665, 133.12322140464894, 1970.9919856772192,
                          13724.808737895904, 45888.111642660915, 67197.51878113247,
                          33385.92745231757,  2504.82361828644};
    const double bottom[] = {1.0,
                             42.30788465391744,
                             686.9938054263793,
                             5391.702827600696,
                             21199.437460033972,
                             39271.390204178286,
                             28694.05921285149,
                             5218.420337857721};
    double taken = sb_mul_f64(u, t->mass), q = t->centre + taken, r = 0.180625 - sb_mul_f64(q, q);
    if (t->from_bound) {
        double rest = 1 - taken,
               e = sb_div_f64(taken - (1 - rest), rest) - sb_stream_wide_log(rest);
        return sb_div_f64(e + e, 1 + sb_sqrt_f64(1 + sb_mul_f64(t->curvature + t->curvature, e)));
    }
    return q > 0.425 || q < -0.425
               ? sb_stream_tail(u, t)
               : sb_div_f64(sb_mul_f64(q, sb_horner_f64(r, top, 8)), sb_horner_f64(r, bottom, 8));
}

SB_STREAM float sb_stream_truncated(sb_u32 word, const sb_stream_truncation *t) {
    const float top[] = {3.3871326F, 50.43231F, 159.2752F, 59.09835F};
    const float bottom[] = {1.0F, 17.89459F, 78.75132F, 67.17738F};
    double u = sb_mul_f64(word + 0.5, 2.3283064365386963e-10);
    if (t->from_bound || t->mass < 0.25) {
        double value = sb_mul_f64(sb_stream_wide_truncated(u, t), t->scale) + t->offset;
        return (float)sb_clamp_f64(value, (double)t->narrow.least, (double)t->narrow.most);
    }
    float step = (float)sb_mul_f64(t->mass, 2.3283064365386963e-10),
          middle = (float)(t->centre + sb_mul_f64(t->mass, 0.5));
    float q = sb_mul_f32((float)(int)(word ^ 0x80000000U), step) + middle,
          r = 0.180625F - sb_mul_f32(q, q);
    float z = q > 0.425F || q < -0.425F ? (float)sb_stream_tail(u, t)
                                        : sb_div_f32(sb_mul_f32(q, sb_horner_f32(r, top, 4)),
                                                     sb_horner_f32(r, bottom, 4));
    return sb_stream_scaled(z, &t->narrow);
}

SB_STREAM void sb_stream_truncated_normal_with(sb_u64 seed, sb_u64 seed2, sb_u64 quad,
                                               const sb_stream_truncation *attrs, float out[4]) {
    sb_u32 words[4];
    sb_stream_bits(seed, seed2, quad, words);
    for (int i = 0; i < 4; i++) {
        out[i] = sb_stream_finish(sb_stream_truncated(words[i], attrs), &attrs->narrow);
    }
}

/* Its default bounds are -2 and 2. The numbers are what sb_stream_truncated_normal_attrs gives. */
SB_STREAM void sb_stream_truncated_normal_f32(sb_u64 seed, sb_u64 seed2, sb_u64 quad,
                                              float out[4]) {
    const double inner = 0.4772498680518208, outer = 0.02275013194817921;
    const sb_stream_truncation attrs = {
        0, 1, inner + inner, -inner, outer, outer, 0, {0, 1, -2, 2, SB_STREAM_FLOAT32}, 0};
    sb_stream_truncated_normal_with(seed, seed2, quad, &attrs, out);
}
#endif

#endif
