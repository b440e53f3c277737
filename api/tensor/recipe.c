#include "api/tensor/recipe.h"

#include "core/engines/philox/philox.h"
#include "core/math/coefficients.h"

static bool is_bare_philox(const sb_plan *plan) {
    sb_plan encoded = *plan; /* Of the stage's steps, the kernels have only the encoding. */
    encoded.draw.working = plan->draw.dtype;
    return plan->engine == &sb_engine_philox && !sb_plan_has_stage(&encoded) &&
           !sb_plan_is_reordered(plan) && !plan->draw.x_dtype && plan->draw.parts == 1 &&
           plan->dtype->bits >= 8;
}

static const char *kernel_of(const sb_draw *draw) {
    bool is_real = sb_dtype_in(draw->dtype, SB_ONLY(FLOAT32) | SB_HALF_FLOATS);
    bool is_narrow = is_real && draw->working->id == SB_FLOAT32;
    switch (draw->op->id) {
    case SB_OP_BITS:
        return "bits";
    case SB_OP_BERNOULLI:
        return "bernoulli";
    case SB_OP_RANDINT:
        if (!is_real && !sb_dtype_is_integer(draw->dtype)) {
            return NULL;
        }
        return draw->high - draw->low > (sb_int128)1 << 32 ? "wide_randint" : "randint";
    case SB_OP_UNIFORM:
        return is_narrow ? "uniform" : NULL;
    case SB_OP_NORMAL:
    case SB_OP_STANDARD_NORMAL:
    case SB_OP_RANDOM_NORMAL:
        return is_narrow ? "normal" : NULL;
    case SB_OP_LOG_NORMAL:
        return is_narrow ? "log_normal" : NULL;
    case SB_OP_TRUNCATED_NORMAL:
        if (is_narrow || !is_real) {
            return is_narrow ? "truncated" : NULL;
        }
        return SB_PARAMS(const sb_real_params, draw)->from_bound ? "from_bound" : "wide_truncated";
    default:
        return NULL;
    }
}

static void add_number(sb_text *text, const char *name, uint64_t bits) {
    sb_text_add(text, ",");
    sb_text_add_json_string(text, name);
    sb_text_add(text, ":");
    sb_text_add_integer(text, (int64_t)bits);
}

static void add_real(sb_text *text, const char *name, const sb_dtype *type, double value) {
    add_number(text, name, sb_dtype_code_of(type, sb_dtype_round(type, value)));
}

static void add_reals(const sb_draw *draw, sb_text *text) {
    const sb_real_params *params = SB_PARAMS(const sb_real_params, draw);
    add_real(text, "offset", draw->working, params->offset);
    add_real(text, "scale", draw->working, params->scale);
    add_real(text, "least", draw->working, params->least);
    add_real(text, "most", draw->working, params->most);
    if (draw->op->id == SB_OP_TRUNCATED_NORMAL) {
        const sb_dtype *wide = &sb_dtypes[SB_FLOAT64];
        add_real(text, "mass", wide, params->mass);
        add_real(text, "centre", wide, params->centre);
        add_real(text, "below", wide, params->below);
        add_real(text, "above", wide, params->above);
        add_real(text, "curvature", wide, params->curvature);
    }
}

/* randint has its low bound and its range, modulo 2^64. bernoulli gives `most` where its 64 bits
 * lie below `mass`, and else `least`. */
static void add_numbers(const sb_draw *draw, sb_text *text) {
    if (draw->op->id == SB_OP_RANDINT) {
        add_number(text, "offset", (uint64_t)draw->low);
        add_number(text, "scale", (uint64_t)(draw->high - draw->low));
    } else if (draw->op->id == SB_OP_BERNOULLI) {
        double p = draw->attr[SB_P];
        uint64_t one = *SB_PARAMS(const uint64_t, draw);
        add_number(text, "mass", p < 1 ? (uint64_t)(p * 0x1p64) : 0);
        add_number(text, "least", p < 1 ? 0 : one);
        add_number(text, "most", one);
    } else if (draw->op->id != SB_OP_BITS) {
        add_reals(draw, text);
    }
}

void sb_recipe_add(const sb_plan *plan, sb_text *text) {
    const char *kernel = is_bare_philox(plan) ? kernel_of(&plan->draw) : NULL;
    if (!kernel) {
        return;
    }
    sb_text_add(text, "{\"kernel\":");
    sb_text_add_json_string(text, kernel);
    sb_text_add(text, ",\"numbers\":{\"seed\":");
    sb_text_add_integer(text, (int64_t)plan->draw.seed);
    add_number(text, "seed2", plan->draw.seed2);
    add_numbers(&plan->draw, text);
    sb_text_add(text, "},\"axes\":[");
    for (int i = 0; i < plan->rank; i++) {
        sb_text_add(text, i ? ",{\"size\":" : "{\"size\":");
        sb_text_add_integer(text, plan->axes[i].size);
        add_number(text, "start", (uint64_t)plan->axes[i].start);
        add_number(text, "length", (uint64_t)plan->axes[i].length);
        sb_text_add(text, "}");
    }
    sb_text_add(text, "]}");
}

#define LIST(name)                                                                                 \
    { #name, sb_##name, sizeof *sb_##name, SB_COUNT_OF(sb_##name) }

void sb_recipe_add_coefficients(sb_text *text) {
    static const struct {
        const char *name;
        const void *terms;
        size_t size, count;
    } lists[] = {
        LIST(log_f32),
        LIST(log_f64),
        LIST(sin_f32),
        LIST(cos_f32),
        LIST(exp_f32),
        LIST(central_f32_top),
        LIST(central_f32_bottom),
        LIST(central_f64_top),
        LIST(central_f64_bottom),
        LIST(near_tail_top),
        LIST(near_tail_bottom),
        LIST(far_tail_top),
        LIST(far_tail_bottom),
    };
    for (size_t i = 0; i < SB_COUNT_OF(lists); i++) {
        const sb_dtype *type = &sb_dtypes[lists[i].size == 4 ? SB_FLOAT32 : SB_FLOAT64];
        sb_text_add(text, i ? "]," : "{");
        sb_text_add_json_string(text, lists[i].name);
        for (size_t k = 0; k < lists[i].count; k++) {
            sb_text_add(text, k ? "," : ":[");
            sb_text_add_json_real(text, &sb_dtypes[SB_FLOAT64],
                                  sb_dtype_real(type, lists[i].terms, k));
        }
    }
    sb_text_add(text, "]}");
}
