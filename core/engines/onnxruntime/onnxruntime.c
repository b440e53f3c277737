/* ONNX Runtime 1.24.2 on the CPU, x86-64 Linux: the first run of a model with one random node. */
#include "core/distributions/libstdcxx.h"
#include "core/generators/minstd.h"

#include <math.h>

/* ONNX stores the seed as a float32, and x86-64 casts that to uint32 by way of int64. */
static sb_minstd seeded(const sb_draw *draw) {
    float stored = (float)(double)(int64_t)draw->seed;
    return sb_minstd_seeded(fabsf(stored) < 0x1p63F ? (uint32_t)(int64_t)stored : 0);
}

static void seed_generator(void *generator, const sb_draw *draw) {
    *(sb_minstd *)generator = seeded(draw);
}

static sb_unit_draws *units_of(const sb_draw *draw) {
    return draw->dtype->id == SB_FLOAT64 ? SB_KERNEL(sb_minstd_units_f64)
                                         : SB_KERNEL(sb_minstd_units_f32);
}

/* This release is built with libstdc++'s assertions, which end the process. */
static bool prepare_uniform(sb_draw *draw, sb_error *error) {
    if (sb_attr_f32(draw, SB_HIGH) < sb_attr_f32(draw, SB_LOW)) {
        return sb_fail_attr(error, draw, SB_HIGH, "at least low, or ONNX Runtime aborts");
    }
    /* A float64 takes a division, which wider vectors do no faster. */
    draw->mostly_scalar = draw->dtype->id == SB_FLOAT64;
    return sb_cxx_prepare_uniform(draw, error);
}

static bool prepare_normal(sb_draw *draw, sb_error *error) {
    if (sb_attr_f32(draw, SB_STD) <= 0) {
        return sb_fail_attr(error, draw, SB_STD, "above 0 as a float32, or ONNX Runtime aborts");
    }
    return sb_cxx_prepare_normal(draw, error);
}

static void fill_uniform(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    sb_minstd generator = seeded(draw);
    uint64_t words = draw->dtype->id == SB_FLOAT64 ? 2 * first : first;
    generator.x = sb_minstd_advanced(generator.x, SB_MINSTD_MULTIPLIER, words);
    sb_cxx_uniform(draw, units_of(draw), &generator, count, out);
}

static void next_normal(sb_walk *walk, size_t count, void *out) {
    sb_cxx_normal(walk, units_of(walk->draw), count, out);
}

static uint64_t skip_normal(sb_walk *walk, uint64_t count) {
    return sb_cxx_skip_normal(walk, units_of(walk->draw), count);
}

#define NORMAL_ROW(id, scale)                                                                      \
    {                                                                                              \
        .op = (id), .dtypes = SB_WIDE_FLOATS, .default_dtype = SB_FLOAT32,                         \
        .libm_dtypes = SB_WIDE_FLOATS, .slice_cost = SB_SLICE_REPLAY,                              \
        .call = "first_run('RandomNormal', {shape}, '{dtype}', mean={mean}, scale=" scale ")",     \
        .prepare = prepare_normal, .next = next_normal, .skip = skip_normal,                       \
    }

static const sb_sampler samplers[] = {
    {
        .op = SB_OP_UNIFORM,
        .dtypes = SB_WIDE_FLOATS,
        .default_dtype = SB_FLOAT32,
        .slice_cost = SB_SLICE_JUMP,
        .call = "first_run('RandomUniform', {shape}, '{dtype}', low={low}, high={high})",
        .note = "Rounding can give high.",
        .prepare = prepare_uniform,
        .fill = fill_uniform,
    },
    NORMAL_ROW(SB_OP_NORMAL, "{std}"),
    NORMAL_ROW(SB_OP_RANDOM_NORMAL, "{scale}"),
};

const sb_engine sb_engine_onnxruntime = {
    .name = "onnxruntime",
    .aliases = "onnx ort",
    .reference = "ONNX Runtime 1.24.2, CPU",
    .seeding =
        "def first_run(op, shape, dtype, **attrs):\n"
        "    from onnx import helper as h\n"
        "    code = h.np_dtype_to_tensor_dtype(np.dtype(dtype))\n"
        "    node = h.make_node(op, [], ['y'], dtype=code, seed=float({seed}),\n"
        "                       **dict(zip(attrs, map(float, attrs.values()))))\n"
        "    node.attribute.append(h.make_attribute('shape', shape, attr_type=7))  # INTS\n"
        "    graph = h.make_graph([node], 'g', [], [h.make_tensor_value_info('y', code, None)])\n"
        "    model = h.make_model(graph, opset_imports=[h.make_opsetid('', 21)], ir_version=10)\n"
        "    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, dict())[0]",
    .quirks = "The seed and the attributes are rounded to float32, for float64 output too: seed "
              "16777217 acts as 16777216. Seeds 0, 1, 2^31 and -1 give one stream, which repeats "
              "after 2^31 - 2 words. Only a session's first run is reproduced.",
    .stream_version = 1,
    .like_lends_dtype = true,
    .cast = &sb_cast_onnxruntime,
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
    .why_not = {[SB_OP_BERNOULLI] = "its own is inverted, and gives 1 with probability 1 - p"},
    .generator_size = sizeof(sb_minstd),
    .seed_generator = seed_generator,
};
