#include "core/dtypes/arithmetic.h"

#include "core/dtypes/encode.h"

#include <float.h>
#include <math.h>
#include <string.h>

const char *const sb_operation_names[SB_OPERATION_COUNT] = {"mul", "div", "add", "sub"};

/* CPUs differ in the NaN that they make. core/distributions/flushing.h says why a result is
 * flushed by twice its size. */
#define EACH(type, least, magnitude, result, twice)                                                \
    if (rule->flushes) {                                                                           \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++) {                                   \
            type x = values[i] * (magnitude(values[i]) < (least) ? 0 : (type)1);                   \
            values[i] = (result) * (magnitude(twice) < 2 * (least) ? 0 : (type)1);                 \
        }                                                                                          \
    } else {                                                                                       \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++) {                                   \
            type x = values[i];                                                                    \
            values[i] = (result);                                                                  \
        }                                                                                          \
    }

#define DEFINE_STEP(name, type, least, magnitude)                                                  \
    static void name(const sb_arithmetic_rule *rule, const sb_planned_step *step, size_t count,    \
                     type values[]) {                                                              \
        type y = (type)step->operand;                                                              \
        if (step->operation == SB_MUL) {                                                           \
            EACH(type, least, magnitude, (x) * (y), (x + x) * y)                                   \
        } else if (step->operation == SB_DIV) {                                                    \
            EACH(type, least, magnitude, x / y, (x + x) / y)                                       \
        } else {                                                                                   \
            EACH(type, least, magnitude, x + y, 2 * (x + y))                                       \
        }                                                                                          \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++) {                                   \
            values[i] = isnan(values[i]) ? (type)NAN : values[i];                                  \
        }                                                                                          \
    }
/* NOLINTBEGIN(bugprone-branch-clone): it cannot see into an OpenMP loop */
DEFINE_STEP(step_f32, float, FLT_MIN, fabsf)
DEFINE_STEP(step_f64, double, DBL_MIN, fabs)
/* NOLINTEND(bugprone-branch-clone) */

/* A float16's exponent, moved to float32's place, is too small by a fixed power of two. */
static void widen_halves(const uint16_t *halves, size_t count, float *out) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        uint32_t size = halves[i] & 0x7FFFU;
        uint32_t bits = (halves[i] & 0x8000U) << 16 | size << 13 | (size < 0x7C00 ? 0 : 0x7F800000);
        memcpy(&out[i], &bits, sizeof bits);
        out[i] *= 0x1p112F;
    }
}

static void widen(const sb_dtype *dtype, const void *values, size_t count, float *out) {
    if (dtype->id == SB_FLOAT16) {
        widen_halves(values, count, out);
    } else if (dtype->id == SB_BFLOAT16) {
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            uint32_t bits = (uint32_t)((const uint16_t *)values)[i] << 16;
            memcpy(&out[i], &bits, sizeof bits);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            out[i] = (float)sb_dtype_real(dtype, values, i);
        }
    }
}

static void apply(const sb_arithmetic_rule *rule, const sb_planned_step *step,
                  const sb_dtype *dtype, size_t count, void *values) {
    if (dtype->id == SB_FLOAT64) {
        step_f64(rule, step, count, values);
    } else if (dtype->id == SB_FLOAT32) {
        step_f32(rule, step, count, values);
    } else {
        _Alignas(64) float wide[SB_TILE];
        widen(dtype, values, count, wide);
        step_f32(rule, step, count, wide);
        SB_KERNEL(sb_store_floats)(dtype, wide, count, values);
    }
}

void sb_apply_steps(const sb_arithmetic_rule *rule, const sb_planned_step *steps, size_t step_count,
                    const sb_dtype *dtype, size_t count, void *values) {
    for (const sb_planned_step *step = steps; step < steps + step_count; step++) {
        apply(rule, step, dtype, count, values);
        if (rule->adds_zero && step->operation == SB_MUL) {
            apply(rule, &(sb_planned_step){.operation = SB_ADD}, dtype, count, values);
        }
    }
}
