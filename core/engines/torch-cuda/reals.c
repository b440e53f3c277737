/* The real distributions. The card works in float64 for float64, and else in float32, which it
 * rounds once to the dtype. */
#include "core/distributions/pytorch.h"
#include "core/distributions/race.h"
#include "core/dtypes/convert.h"
#include "core/engines/torch-cuda/samplers.h"
#include "core/engines/torch-cuda/transforms.h"
#include "core/generators/philox.h"
#include "core/math/libm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    sb_cuda_call call;
    sb_cuda_interval interval; /* uniform's; the others use only its line */
    double low, high;          /* truncated_normal's bounds, for values that are not yet rounded */
    uint64_t blocks_per_round;
    uint64_t *most_blocks; /* only while the draw is being settled */
} real_params;

#define REAL(draw) SB_PARAMS(real_params, draw)

typedef union {
    _Alignas(64) float singles[SB_THREAD_BATCH];
    double doubles[SB_THREAD_BATCH];
} working_values;

/* multinomial draws in the dtype of its weights. */
static const sb_dtype *drawn_dtype(const sb_draw *draw) {
    return draw->x_dtype ? draw->x_dtype : draw->dtype;
}

static bool is_double(const sb_draw *draw) {
    return drawn_dtype(draw)->id == SB_FLOAT64;
}

static const sb_dtype *working_dtype(const sb_draw *draw) {
    return &sb_dtypes[is_double(draw) ? SB_FLOAT64 : SB_FLOAT32];
}

static void store(const sb_draw *draw, const working_values *values, size_t count, void *out) {
    sb_convert((sb_conversion){working_dtype(draw), drawn_dtype(draw), false}, values, count, out);
}

static bool plan_call(sb_draw *draw, sb_cuda_transform *transform, sb_error *error) {
    sb_cuda_kernel kernel = {transform, is_double(draw) ? 2 : 4, (unsigned)drawn_dtype(draw)->size};
    return sb_cuda_plan_call(draw, kernel, draw->x_dtype ? draw->x_count : draw->count, error);
}

static void uniform(const sb_draw *draw, sb_cuda_batch *batch, unsigned lane, void *out) {
    const sb_cuda_interval *interval = &REAL(draw)->interval;
    working_values values;
    if (is_double(draw)) {
        SB_KERNEL(sb_cuda_uniform_f64)(interval, &batch->words, lane, batch->count, values.doubles);
    } else {
        SB_KERNEL(sb_cuda_uniform_f32)
        (interval, batch->words.words[lane], batch->count, values.singles);
    }
    store(draw, &values, batch->count, out);
}

bool sb_cuda_uniform_prepare(sb_draw *draw, sb_error *error) {
    const sb_dtype *dtype = draw->dtype;
    double low = draw->attr[SB_LOW], high = draw->attr[SB_HIGH];
    if (fmax(fabs(low), fabs(high)) > dtype->largest) {
        return sb_fail_attr(error, draw, fabs(low) > dtype->largest ? SB_LOW : SB_HIGH,
                            "finite in the dtype");
    }
    double start = sb_dtype_round(dtype, low), end = sb_dtype_round(dtype, high);
    double span = sb_dtype_round(dtype, end - start);
    if (low > high || high - low > dtype->largest || isinf(span)) {
        return sb_fail_attr(error, draw, SB_HIGH,
                            "at least low, and within the dtype's largest value of it");
    }
    REAL(draw)->interval = (sb_cuda_interval){
        .line = {span, start},
        .least_like_high = sb_pytorch_rounding_edge(dtype, end, -INFINITY),
        .most_like_high = sb_pytorch_rounding_edge(dtype, end, INFINITY),
    };
    return plan_call(draw, uniform, error);
}

/* Two lanes share a radius and an angle. The even one takes the sine, the odd one the cosine. */
static void draw_normals(const sb_draw *draw, sb_cuda_batch *batch, unsigned lane,
                         working_values *values) {
    sb_line line = REAL(draw)->interval.line;
    bool is_odd = lane % 2, starts_pair = !is_odd || lane == batch->first_lane;
    if (is_double(draw)) {
        if (starts_pair) {
            SB_KERNEL(sb_cuda_normals_f64)
            (line, &batch->words, batch->count, values->doubles, batch->cosines);
        }
        if (is_odd) {
            memcpy(values->doubles, batch->cosines, sizeof batch->cosines);
        }
        return;
    }
    uint32_t *radii = batch->words.words[lane & 2], *angles = batch->words.words[lane | 1];
    if (starts_pair) {
        SB_KERNEL(sb_cuda_polar_f32)(radii, angles, batch->count);
    }
    SB_KERNEL(sb_cuda_normal_f32)(line, radii, angles, is_odd, batch->count, values->singles);
}

static void normal(const sb_draw *draw, sb_cuda_batch *batch, unsigned lane, void *out) {
    working_values values;
    draw_normals(draw, batch, lane, &values);
    store(draw, &values, batch->count, out);
}

static void log_normal(const sb_draw *draw, sb_cuda_batch *batch, unsigned lane, void *out) {
    working_values values;
    draw_normals(draw, batch, lane, &values);
    if (is_double(draw)) {
        SB_KERNEL(sb_cuda_exp_f64)(values.doubles, batch->count);
    } else {
        SB_KERNEL(sb_cuda_exp_f32)(values.singles, batch->count);
    }
    store(draw, &values, batch->count, out);
}

static bool plan_normals(sb_draw *draw, sb_cuda_transform *transform, sb_error *error) {
    sb_line line = {sb_dtype_round(working_dtype(draw), draw->attr[SB_STD]),
                    sb_dtype_round(working_dtype(draw), draw->attr[SB_MEAN])};
    if (draw->attr[SB_STD] < 0 || isinf(line.scale)) {
        return sb_fail_attr(error, draw, SB_STD,
                            "at least 0, and finite in the type that the card works in");
    }
    REAL(draw)->interval.line = line;
    return plan_call(draw, transform, error);
}

bool sb_cuda_normal_prepare(sb_draw *draw, sb_error *error) {
    return plan_normals(draw, normal, error);
}

bool sb_cuda_log_normal_prepare(sb_draw *draw, sb_error *error) {
    return draw->attr[SB_STD] > 0 ? plan_normals(draw, log_normal, error)
                                  : sb_fail_attr(error, draw, SB_STD, "above 0");
}

static bool is_inside(const sb_draw *draw, double x) {
    return x >= REAL(draw)->low && x <= REAL(draw)->high;
}

static double value_at(const sb_draw *draw, const working_values *values, size_t i) {
    return is_double(draw) ? values->doubles[i] : values->singles[i];
}

/* trunc_normal_ draws whole tensors until each element has had one candidate inside the bounds. All
 * rounds have one layout, so an element's next candidate comes from the same thread and lane. */
static void truncated_normal(const sb_draw *draw, sb_cuda_batch *batch, unsigned lane, void *out) {
    working_values values, candidates;
    draw_normals(draw, batch, lane, &values);
    sb_cuda_batch open; /* the threads that still lack a value, side by side */
    open.block = batch->block;
    open.first_lane = lane;
    open.count = 0;
    uint32_t places[SB_THREAD_BATCH];
    for (uint32_t i = 0; i < batch->count; i++) {
        places[open.count] = i;
        open.count += !is_inside(draw, value_at(draw, &values, i));
    }
    if (open.count) {
        open.words = batch->words; /* so that the kernels read nothing unset */
    }
    while (open.count) {
        size_t count = open.count, size = working_dtype(draw)->size;
        open.block += REAL(draw)->blocks_per_round;
        for (size_t i = 0; i < count; i++) {
            uint32_t words[4];
            sb_philox_block(draw->seed, batch->first_thread + places[i], open.block, words);
            for (size_t j = 0; j < 4; j++) {
                open.words.words[j][i] = words[j];
            }
        }
        draw_normals(draw, &open, lane, &candidates);
        open.count = 0;
        for (size_t i = 0; i < count; i++) {
            memcpy((char *)&values + places[i] * size, (char *)&candidates + i * size, size);
            places[open.count] = places[i];
            open.count += !is_inside(draw, value_at(draw, &candidates, i));
        }
    }
    uint64_t *most = REAL(draw)->most_blocks;
    if (most) {
        *most = SB_MAX(*most, open.block - batch->block + REAL(draw)->blocks_per_round);
    }
    store(draw, &values, batch->count, out);
}

/* The generator moves by as many rounds as the unluckiest element takes. */
static void count_rounds(sb_draw *draw, uint64_t first, size_t count) {
    real_params *params = REAL(draw);
    uint64_t most = first ? params->call.blocks : 0;
    double unused[SB_TILE];
    params->most_blocks = &most;
    sb_cuda_fill(draw, first, count, unused);
    params->most_blocks = NULL;
    params->call.blocks = most;
}

static bool accepts(const sb_draw *draw, double z) {
    sb_line line = REAL(draw)->interval.line;
    return is_inside(draw, sb_dtype_round(working_dtype(draw), fma(z, line.scale, line.shift)));
}

bool sb_cuda_truncated_prepare(sb_draw *draw, sb_error *error) {
    double low = draw->attr[SB_LOW], high = draw->attr[SB_HIGH];
    double mean = draw->attr[SB_MEAN], std = draw->attr[SB_STD];
    if (std <= 0) {
        return sb_fail_attr(error, draw, SB_STD, "above 0");
    }
    /* The margin covers what PyTorch's own erf may differ by. */
    double mass =
        (sb_erf((high - mean) / std / M_SQRT2) - sb_erf((low - mean) / std / M_SQRT2)) / 2;
    if (!(mass > 0.3 + 1e-12)) {
        return sb_fail(error, "attrs",
                       "the bounds must hold more than 0.3 of the normal, and hold %.2g. For less, "
                       "PyTorch judges uniform candidates by a chain of GPU operations whose "
                       "rounding is not known",
                       mass);
    }
    if (!plan_normals(draw, normal, error)) {
        return false;
    }
    real_params *params = REAL(draw);
    params->low =
        sb_pytorch_rounding_edge(draw->dtype, sb_dtype_round(draw->dtype, low), -INFINITY);
    params->high =
        sb_pytorch_rounding_edge(draw->dtype, sb_dtype_round(draw->dtype, high), INFINITY);
    /* The least unit is 2^-33, or 2^-54, which bounds a normal. */
    double reach = is_double(draw) ? 8.66 : 6.77;
    if (!draw->count || (accepts(draw, -reach) && accepts(draw, reach))) {
        return true;
    }
    params->call.kernel.transform = truncated_normal;
    params->blocks_per_round = params->call.blocks;
    params->call.blocks = SB_CUDA_UNKNOWN_BLOCKS;
    draw->settle = count_rounds;
    /* Rounding keeps the order, so all that lies between two accepted candidates is accepted. */
    int accepted = 0;
    for (int eighths = -8; eighths <= 8; eighths++) {
        accepted += accepts(draw, eighths / 8.0);
    }
    return accepted >= 3 ||
           sb_fail(
               error, "attrs",
               "once rounded to %s, hardly any candidate lies between these bounds, and PyTorch "
               "might never return",
               draw->dtype->name);
}

static void exponential(const sb_draw *draw, sb_cuda_batch *batch, unsigned lane, void *out) {
    double scale = REAL(draw)->interval.line.scale;
    working_values values;
    if (is_double(draw)) {
        SB_KERNEL(sb_cuda_exponential_f64)
        (scale, &batch->words, lane, batch->count, values.doubles);
    } else if (draw->release >= SB_RELEASE(2, 16, 0)) {
        float least = drawn_dtype(draw)->id == SB_FLOAT16 ? 0x1p-24F : 0;
        SB_KERNEL(sb_cuda_fine_exponential_f32)
        ((float)-scale, least, batch->words.words[lane], batch->count, values.singles);
    } else {
        SB_KERNEL(sb_cuda_exponential_f32)
        ((float)scale, batch->words.words[lane], batch->count, values.singles);
    }
    store(draw, &values, batch->count, out);
}

static bool plan_exponentials(sb_draw *draw, double rate, sb_error *error) {
    REAL(draw)->interval.line.scale = is_double(draw) ? -1 / rate : -1 / (float)rate;
    return plan_call(draw, exponential, error);
}

bool sb_cuda_exponential_prepare(sb_draw *draw, sb_error *error) {
    return plan_exponentials(draw, draw->attr[SB_RATE], error);
}

bool sb_cuda_multinomial_prepare(sb_draw *draw, sb_error *error) {
    if (draw->integer[SB_SAMPLES] != 1 && draw->integer[SB_REPLACEMENT]) {
        return sb_fail_attr(error, draw, SB_SAMPLES,
                            "1 with replacement, since how a card draws several so is not known");
    }
    return sb_race_prepare(draw, error) && plan_exponentials(draw, 1, error);
}

static void race_times(sb_walk *walk, uint64_t first, size_t count, double *times) {
    double drawn[SB_TILE];
    sb_cuda_fill(walk->draw, first, count, drawn);
    sb_convert((sb_conversion){walk->draw->x_dtype, &sb_dtypes[SB_FLOAT64], false}, drawn, count,
               times);
}

static int compare_ranks(const void *left, const void *right) {
    const sb_ranked *a = left, *b = right;
    int order = sb_ranks_above(b, a) - sb_ranks_above(a, b);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static void rank_stably(sb_ranked *entries, size_t count, size_t k) {
    (void)k;
    qsort(entries, count, sizeof *entries, compare_ranks);
}

bool sb_cuda_multinomial_build(sb_walk *walk) {
    return sb_race_build(walk, race_times, rank_stably);
}
