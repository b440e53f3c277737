#include "api/imitate/roles.h"

#include "core/math/libm.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define CONSTANT(value) "\"op\": \"constant\", \"attrs\": {\"value\": " value "}"
#define NORMAL(std) "\"op\": \"normal\", \"attrs\": {\"std\": " std "}"
#define IOTA(attrs) "\"op\": \"iota\", \"attrs\": {" attrs "}"
#define BITS "\"op\": \"bits\""
#define CAUSAL_MASK                                                                                \
    CONSTANT("1") ", \"patches\": [{\"where\": {\"band\": [1, \"inf\"]}, \"value\": 0}]"

/* Random 4-bit codes average 7.5, half a step below their zero point. Summed over a layer's inputs,
 * that drowns the signal. These words of eight codes are the turns of one order of 1 to 15. */
#define BALANCED_CODES                                                                             \
    "\"op\": \"choice\", \"attrs\": {\"values\": [-466185769, 1130962299, 915527615, 1763539960, " \
    "-1848131700, 494663874, -675312603, 2079900250, -1081334354, -121480476, -1943687613, "       \
    "-1034230730, 632177513, 1524905617, -1371313891]}"

/* The same for sixteen codes of 2 bits: in each place, these words hold 1, 2 and 3 equally often.
 */
#define BALANCED_2_BIT_CODES                                                                       \
    "\"op\": \"choice\", \"attrs\": {\"values\": [-1503942243, -72483098, 1576425339, "            \
    "2103041719, -1766955047, -336086674, 1987737502, -1684039193, -303698311, -76587110, "        \
    "1572185583, -1495598475, -638653957, 1853324893, -1214670938]}"

#define UNKNOWN_LAYOUT                                                                             \
    "seems to hold quantised weights, in none of the known layouts: GPTQ, AWQ, "                   \
    "compressed-tensors, MXFP4 and 8-bit bitsandbytes. Imitate the unquantised model, or leave "   \
    "this tensor out of the header and add it to the request by hand"

/* The standard deviation of random float4 codes. */
#define FLOAT4_SPREAD 2.9
#define MXFP4_BLOCK 32
#define E8M0_BIAS 127

/* Counts from the end if `axis` is negative. An axis that is missing or empty counts as 1. */
static double size_of(const sb_stored_tensor *tensor, int axis) {
    axis += axis < 0 ? tensor->shape.rank : 0;
    return axis >= 0 && axis < tensor->shape.rank ? fmax(1, (double)tensor->shape.dims[axis]) : 1;
}

/* How many inputs each output sums. PyTorch's layers put the outputs on the first axis. */
static double fan_in(const sb_stored_tensor *weight) {
    double inputs = 1;
    for (int axis = 1; axis < weight->shape.rank; axis++) {
        inputs *= size_of(weight, axis);
    }
    return inputs;
}

/* A layer with such weights passes its input on at the same size. */
static const char *weights(const sb_model *model, const sb_stored_tensor *tensor) {
    return sb_model_text(model, NORMAL("%.2g"), 1 / sqrt(fan_in(tensor)));
}

/* The first axis counts experts. */
static const char *stacked_weights(const sb_model *model, const sb_stored_tensor *tensor) {
    return sb_model_text(model, NORMAL("%.2g"), 1 / sqrt(size_of(tensor, -1)));
}

static const char *positions(const sb_model *model, const sb_stored_tensor *tensor) {
    return sb_model_text(model, IOTA("\"period\": %.0f"), size_of(tensor, -1));
}

/* The matrix that a quantised module's codes stand for, and the codes' standard deviation. */
typedef struct {
    double outputs, inputs, spread;
} quantised;

/* These two are exact at whole powers, and the same on every host. */
static double power_of_two(double power) {
    double whole = floor(fmin(fmax(power, -DBL_MAX_EXP), DBL_MAX_EXP));
    return ldexp(sb_exp((power - whole) * M_LN2), (int)whole);
}

static double binary_log(double x) {
    int power = 0;
    double fraction = frexp(x, &power);
    return power + sb_log(fraction) / M_LN2;
}

static double spread_of_bits(double bits) {
    return bits == 2 ? sqrt(2.0 / 3) : power_of_two(fmin(bits, 32)) / sqrt(12);
}

/* GPTQ packs the inputs of `qweight` into int32, and AWQ its outputs. Both pack the outputs of
 * `qzeros`, which tells the width of a code. */
typedef struct {
    double outputs, bits;
    bool is_gptq;
} packing;

static packing packing_of(const sb_model *model, const sb_stored_tensor *member) {
    const sb_stored_tensor *codes = sb_model_sibling(model, member, "qweight");
    const sb_stored_tensor *scales = sb_model_sibling(model, member, "scales");
    const sb_stored_tensor *zeros = sb_model_sibling(model, member, "qzeros");
    double outputs = size_of(scales ? scales : member, -1);
    return (packing){outputs, zeros ? 32 * size_of(zeros, -1) / outputs : 4,
                     !codes || size_of(codes, -1) == outputs};
}

static quantised gptq_or_awq(const sb_model *model, const sb_stored_tensor *codes) {
    packing layout = packing_of(model, codes);
    double per_row = layout.is_gptq ? 32 / layout.bits : 1;
    return (quantised){layout.outputs, size_of(codes, 0) * per_row, spread_of_bits(layout.bits)};
}

static const char *codes_of_width(const sb_model *model, double bits,
                                  const sb_stored_tensor *tensor) {
    if (bits != 2 && bits != 4 && bits != 8) {
        return sb_refuse_tensor(
            model, tensor,
            sb_model_text(model, "has codes of %.2g bits; 2, 4 and 8 are known", bits));
    }
    return bits == 2 ? BALANCED_2_BIT_CODES : bits == 4 ? BALANCED_CODES : BITS;
}

static const char *gptq_or_awq_codes(const sb_model *model, const sb_stored_tensor *tensor) {
    if (!sb_model_sibling(model, tensor, "scales")) {
        return sb_refuse_tensor(model, tensor, UNKNOWN_LAYOUT);
    }
    return codes_of_width(model, packing_of(model, tensor).bits, tensor);
}

static const char *packed_codes(const sb_model *model, const sb_stored_tensor *tensor) {
    return codes_of_width(model, model->packed_bits, tensor);
}

/* Codes stand for weights of the right size only beside a scale that is understood. */
static const char *byte_codes(const sb_model *model, const sb_stored_tensor *tensor) {
    static const char *const scale_names[] = {"weight_scale", "weight_scale_inv", "scales", "SCB"};
    bool is_known = tensor == sb_model_sibling(model, tensor, "weight") ||
                    tensor == sb_model_sibling(model, tensor, "weight_packed");
    for (size_t i = 0; is_known && i < SB_COUNT_OF(scale_names); i++) {
        if (sb_model_sibling(model, tensor, scale_names[i])) {
            return tensor->dtype->id == SB_INT8
                       ? "\"op\": \"randint\", \"attrs\": {\"low\": -127, \"high\": 128}"
                       : BITS;
        }
    }
    return sb_refuse_tensor(model, tensor, UNKNOWN_LAYOUT);
}

static const char *bitsandbytes_settings(const sb_model *model, const sb_stored_tensor *tensor) {
    return sb_refuse_tensor(model, tensor,
                            "holds the shape and settings of a 4-bit bitsandbytes layer, which no "
                            "header shows. Imitate the unquantised model, and load that in 4 bits");
}

/* Zero is a valid index, and a valid count. But a matrix of narrow integers holds codes, unless
 * its name says otherwise. */
static const char *indices(const sb_model *model, const sb_stored_tensor *tensor) {
    bool is_index = tensor->shape.rank < 2 || tensor->dtype->bits == 64 ||
                    sb_ends_with(tensor->name, "ids") || strstr(tensor->name, "idx") ||
                    strstr(tensor->name, "index") || strstr(tensor->name, "indices");
    if (!is_index) {
        return sb_refuse_tensor(model, tensor, UNKNOWN_LAYOUT);
    }
    return CONSTANT("0");
}

/* The middle code in every place. Other widths are refused with their codes. */
static const char *middle_codes(const sb_model *model, double width, unsigned less) {
    unsigned bits = width == 2 || width == 8 ? (unsigned)width : 4;
    uint32_t ones = UINT32_MAX / ((1U << bits) - 1);
    return sb_model_text(model, CONSTANT("\"bits:0x%08x\""), ones * ((1U << (bits - 1)) - less));
}

/* GPTQ stores one less. */
static const char *zero_points(const sb_model *model, const sb_stored_tensor *tensor) {
    packing layout = packing_of(model, tensor);
    return middle_codes(model, layout.bits, layout.is_gptq);
}

static const char *packed_zero_points(const sb_model *model, const sb_stored_tensor *tensor) {
    (void)tensor;
    return middle_codes(model, model->packed_bits, 0);
}

/* Float codes of 8 bits are drawn as weights, and need no scale. They get a spread of 0. */
static quantised module_of(const sb_model *model, const sb_stored_tensor *member) {
    const sb_stored_tensor *codes = sb_model_sibling(model, member, "qweight");
    if (codes) {
        return gptq_or_awq(model, codes);
    }
    codes = sb_model_sibling(model, member, "weight_packed");
    codes = codes ? codes : sb_model_sibling(model, member, "weight");
    if (!codes) {
        return (quantised){1, 1, 0};
    }
    double outputs = size_of(codes, 0), inputs = fan_in(codes);
    switch (codes->dtype->id) {
    case SB_INT8:
        return (quantised){outputs, inputs, spread_of_bits(8)};
    case SB_INT32:
        return (quantised){outputs, inputs * 32 / model->packed_bits,
                           spread_of_bits(model->packed_bits)};
    case SB_UINT8:
        return (quantised){outputs, 2 * inputs, FLOAT4_SPREAD};
    case SB_FLOAT4_E2M1FN:
        return (quantised){outputs, inputs, FLOAT4_SPREAD};
    default:
        return (quantised){outputs, inputs, 0};
    }
}

/* Codes times this scale are as large as `weights` would be. */
static double scale_of(quantised module) {
    return module.spread > 0 ? 1 / (module.spread * sqrt(module.inputs)) : 1;
}

static const char *scales(const sb_model *model, const sb_stored_tensor *tensor) {
    return sb_model_text(model, CONSTANT("%.2g"), scale_of(module_of(model, tensor)));
}

/* bitsandbytes stores the weight that the largest code stands for. */
static const char *row_maxima(const sb_model *model, const sb_stored_tensor *tensor) {
    return sb_model_text(model, CONSTANT("%.2g"), INT8_MAX * scale_of(module_of(model, tensor)));
}

static const char *power_of_two_scales(const sb_model *model, const sb_stored_tensor *tensor) {
    return sb_model_text(model, CONSTANT("%.17g"),
                         power_of_two(round(binary_log(scale_of(module_of(model, tensor))))));
}

static const char *mxfp4_exponents(const sb_model *model, const sb_stored_tensor *tensor) {
    quantised module = {.inputs = MXFP4_BLOCK * size_of(tensor, -1), .spread = FLOAT4_SPREAD};
    return sb_model_text(model, CONSTANT("%.0f"), E8M0_BIAS + binary_log(scale_of(module)));
}

/* Which group of scales each input belongs to. */
static const char *group_numbers(const sb_model *model, const sb_stored_tensor *tensor) {
    const sb_stored_tensor *groups = sb_model_sibling(model, tensor, "scales");
    return sb_model_text(model, IOTA("\"each\": %.0f"),
                         ceil(size_of(tensor, 0) / (groups ? size_of(groups, 0) : 1)));
}

static const char *unpacked_shape(const sb_model *model, const sb_stored_tensor *tensor) {
    quantised module = module_of(model, tensor);
    return sb_model_text(model, IOTA("\"values\": [%.0f, %.0f]"), module.outputs, module.inputs);
}

#define ANY SB_ANY_RANK

const sb_role sb_roles[] = {
    /* Quantised layers: random codes around the middle of their range, and positive scales. */
    {{"*.quant_state.bitsandbytes*", NULL, ANY}, .fill_for = bitsandbytes_settings},
    {{"*SCB", "float", 1}, .fill_for = row_maxima},
    {{NULL, "float8_e8m0fnu", ANY}, .fill_for = power_of_two_scales},
    {{NULL, "float4_e2m1fn", ANY}, .fill = BITS},
    {{"*weight_scale_2", "float", ANY}, .fill = CONSTANT("1")},
    {{"*weight_scale*", "float", ANY}, .fill_for = scales},
    {{"*scales", "float", ANY}, .fill_for = scales},
    {{"*scales", "uint8", ANY}, .fill_for = mxfp4_exponents},
    {{"*weight_scale", "uint8", ANY}, .fill_for = mxfp4_exponents},
    {{"*input_scale", "float", ANY}, .fill = CONSTANT("0.05")},
    {{"*_scale", "float", ANY}, .fill = CONSTANT("1")},
    {{"*qzeros", "int32", ANY}, .fill_for = zero_points},
    {{"*weight_zero_point", "int32", 2}, .fill_for = packed_zero_points},
    {{"*zero_point", NULL, ANY}, .fill = CONSTANT("0")},
    {{"*g_idx", "integer", 1}, .fill_for = group_numbers},
    {{"*weight_shape", "integer", 1}, .fill_for = unpacked_shape},
    {{"*weight", "int8", ANY}, .fill_for = byte_codes},
    {{"*qweight", "int32", ANY}, .fill_for = gptq_or_awq_codes},
    {{"*weight_packed", "int32", ANY}, .fill_for = packed_codes},
    {{"*weight", "uint8", ANY}, .fill_for = byte_codes},
    {{"*weight_packed", "uint8", ANY}, .fill_for = byte_codes},
    {{"*blocks", "uint8", ANY}, .fill = BITS},

    /* Buffers. */
    {{"*attn.bias", NULL, 4}, .fill = CAUSAL_MASK},
    {{"*attention.bias", NULL, 4}, .fill = CAUSAL_MASK},
    {{"*masked_bias", "float", ANY}, .fill = CONSTANT("-10000")},
    {{"*position_ids", NULL, ANY}, .fill_for = positions},
    {{NULL, "integer", ANY}, .fill_for = indices},
    {{NULL, "bool", ANY}, .fill = CONSTANT("1")},

    /* What is added is 0. The remaining vectors multiply or divide, as norms' weights and variances
     * do under their many names, and are 1. */
    {{"*bias", "float", ANY}, .fill = CONSTANT("0")},
    {{"*bias_*", "float", 1}, .fill = CONSTANT("0")},
    {{"*beta", "float", 1}, .fill = CONSTANT("0")},
    {{"*mean", "float", ANY}, .fill = CONSTANT("0")},
    {{NULL, "float", 1}, .fill = CONSTANT("1")},
    {{NULL, "float", 0}, .fill = CONSTANT("1")},
    {{"*_var", "float", ANY}, .fill = CONSTANT("1")},
    {{"*weight_g", "float", ANY}, .fill = CONSTANT("1")},
    {{"*weight.original0", "float", ANY}, .fill = CONSTANT("1")},

    /* These embeddings also make the logits. T5 shrinks its output first, and GPT-2's are large. */
    {{"shared.weight", "float", 2},
     .fill = NORMAL("1"),
     .only_beside = "*relative_attention_bias*"},
    {{"*wte.weight", "float", 2}, .fill = NORMAL("0.1")},

    {{"*experts*", "float", 3}, .fill_for = stacked_weights},
    {{NULL, NULL, ANY}, .fill_for = weights},
};

const size_t sb_role_count = SB_COUNT_OF(sb_roles);
