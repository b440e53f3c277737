/* `cast`: a conversion by the rule of an engine's framework. */
#ifndef SB_CAST_H
#define SB_CAST_H

#include "core/base/release.h"
#include "core/dtypes/dtype.h"

/* The sets hold the types that are cast to. With zeros, values go by way of float32, and overflow
 * to infinity, or to the largest value where there is none. */
typedef struct sb_cast_rule {
    sb_release from;
    const struct sb_cast_rule
        *older; /* the same framework's rule before that; NULL if `from` is 0 */

    sb_dtype_set rounds_once; /* directly, and not by way of float32 */
    sb_dtype_set by_float16;

    /* The rest concerns only the edges: overflow, NaN and the tiniest values. */
    sb_dtype_set overflows_to_nan;
    sb_dtype_set saturates; /* an infinity too */
    /* Only what reaches the value after the largest saturates, and what rounds up to it overflows.
     * Where that value's code is the type's NaN, a NaN saturates too. */
    sb_dtype_set saturates_late;
    struct {
        sb_dtype_set from, to;
    } full_nans;  /* a NaN has every fraction bit set */
    bool flushes; /* subnormals count as zero wherever the CPU's own instructions convert */
    bool compares_bfloat16; /* those instructions also turn it into bool */
    bool revives_tiny_halves;
} sb_cast_rule;

extern const sb_cast_rule sb_cast_philox, sb_cast_numpy, sb_cast_torch, sb_cast_jax,
    sb_cast_tensorflow, sb_cast_paddle, sb_cast_mindspore, sb_cast_onnxruntime;

static inline const sb_cast_rule *sb_cast_rule_at(const sb_cast_rule *rule, sb_release release) {
    while (release < rule->from) {
        rule = rule->older;
    }
    return rule;
}

typedef struct {
    const sb_cast_rule *rule;
    const sb_dtype *from, *to;
    /* Whether the rule's edges are followed. That takes a second pass over the values, so a plan
     * asks for it only where they can lie there. */
    bool minds_edges;
} sb_casting;

/* As sb_convert. */
void sb_cast(sb_casting casting, const void *values, size_t count, void *out);

/* Paddle's conversion to float16 shifts by a count that wraps at 64. So a value too small for
 * float16 by that many places comes back, unless rounding it then carries out of the top bit. */
static inline float sb_revived_for_float16(float value) {
    return __builtin_fabsf(value) < 0x1.ffep-78F ? value * 0x1p64F : value;
}

#endif
