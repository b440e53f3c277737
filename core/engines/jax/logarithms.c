#include "core/engines/jax/logarithms.h"

#include "core/engines/sampler.h"

sb_jax_logarithm sb_jax_logarithm_of(const sb_draw *draw) {
    sb_release release = draw->release;
    sb_dtype_id id = draw->dtype->id;
    bool is_exponential = draw->sampler->op == SB_OP_EXPONENTIAL;
    if (release >= SB_RELEASE(0, 12, 1)) {
        return SB_JAX_LOG_RATIO;
    }
    if (release >= SB_RELEASE(0, 11, 1) && id == SB_FLOAT64) {
        return SB_JAX_LOG_ENDS_EARLY;
    }
    if (release < SB_RELEASE(0, 10, 2) && is_exponential && id == SB_FLOAT16) {
        return SB_JAX_LOG_IN_FLOAT16;
    }
    if (release < SB_RELEASE(0, 7, 0) && !(is_exponential && id == SB_FLOAT64)) {
        return SB_JAX_LOG_FUSES_CUBE;
    }
    return SB_JAX_LOG_USUAL;
}

/* Where the way depends on how LLVM vectorizes each loop, and so on the shape and on how many cores
 * share the tensor. */
static const struct {
    sb_releases releases;
    sb_dtype_id dtype;
    bool spares_normals;
    uint64_t least_count;
} unsteady[] = {
    /* Either term of log1p may be the fused one. */
    {{SB_RELEASE(0, 5, 1), SB_RELEASE(0, 6, 0)}, SB_FLOAT32, true, 1},
    {{SB_RELEASE(0, 5, 1), SB_RELEASE(0, 7, 0)}, SB_FLOAT64, true, 1},
    /* Only vectors call the C library's logf. Rounding to 16 bits hides that. */
    {{SB_RELEASE(0, 7, 0), SB_RELEASE(0, 8, 2)}, SB_FLOAT32, false, 8},
};

bool sb_jax_check_log1p(const sb_draw *draw, sb_error *error) {
    for (size_t i = 0; i < SB_COUNT_OF(unsteady); i++) {
        if (sb_release_in(draw->release, unsteady[i].releases) &&
            draw->dtype->id == unsteady[i].dtype && draw->count >= unsteady[i].least_count &&
            (draw->sampler->op == SB_OP_EXPONENTIAL || !unsteady[i].spares_normals)) {
            return sb_fail(
                error, "version",
                "in JAX %s, the last bits of this %s depend on how it is compiled for the machine; "
                "version \"%s\" gives most values exactly, and the others within a few ulp",
                sb_release_text(draw->release).text, draw->op->name,
                sb_release_text(unsteady[i].releases.before).text);
        }
    }
    return true;
}
