/* The requests that digest.c tries under every engine. An op takes those that it accepts. */
#ifndef SB_TESTS_VARIANTS_H
#define SB_TESTS_VARIANTS_H

#include "core/dtypes/blocks.h"
#include "core/plan/spec.h"

/* The dtypes, and then the block types, each with a name and a place in a set of dtypes. */
#define TYPE_COUNT (SB_DTYPE_COUNT + SB_BLOCK_COUNT)
static inline sb_dtype type_at(size_t i) {
    return i < SB_DTYPE_COUNT
               ? sb_dtypes[i]
               : (sb_dtype){.id = SB_DTYPE_COUNT, .name = sb_blocks[i - SB_DTYPE_COUNT].name};
}

typedef struct {
    const char *label;
    sb_spec request;     /* less its engine, op, dtype and seed, and perhaps its shape */
    const char *op;      /* the only one to try, or NULL */
    sb_dtype_set dtypes; /* the only ones to try, or 0 */
    bool used;
} variant;

// clang-format off
#define LENGTH_OF(type, ...) (sizeof(type[]){__VA_ARGS__} / sizeof(type))
#define COUNTED(list, count, type, ...) \
    .list = (const type[]){__VA_ARGS__}, .count = LENGTH_OF(type, __VA_ARGS__)
#define AXES(...) &(const sb_shape){LENGTH_OF(int64_t, __VA_ARGS__), {__VA_ARGS__}}
#define SHAPE(...) .shape = AXES(__VA_ARGS__)
#define ATTRS(...) COUNTED(attrs, attr_count, sb_spec_attr, __VA_ARGS__)
#define NUMBER(key, given) {.name = (key), .number = {.value = (given)}}
#define NAMED(key, given) {.name = (key), .number = {.name = (given)}}
#define NUMBERS(key, a, b, c) {.name = (key), .is_list = true, \
    COUNTED(list, count, sb_number, {.value = (a)}, {.value = (b)}, {.value = (c)})}
// clang-format on
#define PATCH(...) COUNTED(patches, patch_count, sb_patch_spec, {__VA_ARGS__})
#define ZEROS .op = "constant", ATTRS(NUMBER("value", 0))
#define KEY_STEP(...) COUNTED(key_path, key_path_count, sb_key_step, {__VA_ARGS__})

/* Large enough for every thread to take part, and for a GPU's threads to come round again. */
#define LARGE SHAPE(170001)
#define SHARED SHAPE(17001)
#define MATRICES SHAPE(3, 84, 84)

/* The types that the kernels work in. The others differ only in how a tile is stored. */
#define WORKING .dtypes = (SB_WIDE_FLOATS | SB_ONLY(INT32) | SB_ONLY(INT64))
#define EACH_SIZE                                                                                  \
    .dtypes = (SB_ONLY(FLOAT4_E2M1FN) | SB_ONLY(FLOAT8_E5M2) | SB_ONLY(BFLOAT16) |                 \
               SB_WIDE_FLOATS | SB_ONLY(COMPLEX128))

static const float chances[3][7] = {{0.5F, 0.25F, 0, 1, 0.1F, 0.9F, 1e-9F},
                                    {1, 1, 1, 1, 1, 1, 1},
                                    {0.3F, 0, 0, 0.2F, 0.7F, 0, 0.01F}};
#define X                                                                                          \
    .x = &(const sb_input) {                                                                       \
        {2, {3, 7}}, "float32", chances                                                            \
    }

static variant variants[] = {
    {"large", .request = {LARGE}, WORKING},
    {"shared", .request = {SHARED}},
    {"whole-blocks", .request = {SHAPE(9, 2560), .slice = "1:,256:"}, "codes"},
    {"tiny", .request = {SHAPE(11)}},
    {"three", .request = {SHAPE(3)}},
    {"columns", .request = {SHAPE(90, 77), .slice = ":,5:8"}},
    {"far", .request = {SHAPE((int64_t)1 << 40), .slice = "-999:"}},
    {"past-2^32", .request = {SHAPE((int64_t)1 << 35), .slice = "4294967000:4294968000"}, WORKING},
    {"past-2^34", .request = {SHAPE((int64_t)1 << 35), .slice = "17179869000:17179870000"},
     WORKING},

    {"bounds", .request = {ATTRS(NUMBER("low", -0.3), NUMBER("high", 1.7))}},
    {"tail", .request = {ATTRS(NUMBER("low", 2.5), NUMBER("high", 3), NUMBER("std", 1))}},
    {"far-tail", .request = {ATTRS(NUMBER("low", 0), NUMBER("mean", -40), NUMBER("high", 1))}},
    {"moments", .request = {ATTRS(NUMBER("mean", 1.7), NUMBER("std", 0.3))}},
    {"subnormal", .request = {ATTRS(NUMBER("mean", 0), NUMBER("std", 1e-39))}},
    {"subnormal-bounds", .request = {ATTRS(NUMBER("low", 0), NUMBER("high", 1e-37))}},
    {"overflow", .request = {ATTRS(NUMBER("std", 3e38))}},
    {"rate", .request = {ATTRS(NUMBER("rate", 0.3))}},
    {"scale", .request = {ATTRS(NUMBER("scale", 0.3))}, WORKING},
    {"p", .request = {SHARED, ATTRS(NUMBER("p", 0.3))}},
    {"large-p", .request = {LARGE, ATTRS(NUMBER("p", 0.3))}, WORKING},
    {"two", .request = {ATTRS(NUMBER("high", 2))}},
    {"hundred", .request = {ATTRS(NUMBER("high", 100))}},
    {"billion", .request = {SHARED, ATTRS(NUMBER("high", 1e9))}},
    {"huge", .request = {ATTRS(NUMBER("high", 1e18))}},
    {"value", .request = {SHAPE(99), ATTRS(NUMBER("value", 1))}},
    {"x", .request = {X}},
    {"samples", .request = {X, ATTRS(NUMBER("samples", 3))}},
    {"replaced", .request = {X, ATTRS(NUMBER("samples", 99), NUMBER("replacement", 1))}},
    {"strided", .request = {ATTRS(NUMBER("strided", 1))}},
    {"rows", .request = {SHAPE(300, 8), ATTRS(NUMBER("n", 8))}},
    {"short-rows", .request = {SHAPE(300, 8), ATTRS(NUMBER("n", 256))}},
    {"long-rows", .request = {SHAPE(9, 99), ATTRS(NUMBER("n", 5000))}},
    {"signed", .request = {ATTRS(NAMED("low", "min_normal"), NUMBER("signed", 1))}},
    {"special", .request = {ATTRS(NAMED("values", "special"))}},
    {"weights", .request = {ATTRS(NUMBERS("values", 1, 1, 1), NUMBERS("weights", 1, 7, 3))}},
    {"values", .request = {ATTRS(NUMBERS("values", 1, 2, 4), NUMBERS("weights", 1, 7, 3))}},
    {"few-values", .request = {SHAPE(2), ATTRS(NUMBERS("values", 1, 2, 4))}},
    {"shares", .request = {ATTRS(NUMBER("n", 3), NUMBERS("weights", 0.1, 0.7, 0.2))}},
    {"few-shares", .request = {SHAPE(2), ATTRS(NUMBER("n", 3), NUMBER("replace", 0),
                                               NUMBERS("weights", 0.1, 0.7, 0.2))}},
    {"distinct", .request = {SHAPE(999), ATTRS(NUMBER("n", 5000), NUMBER("replace", 0))}},
    {"cycle", .request = {ATTRS(NUMBER("start", 1), NUMBER("each", 3), NUMBER("period", 2))}},
    {"steps", .request = {ATTRS(NUMBER("start", -7.3), NUMBER("step", 0.1))}},
    {"as-bits", .request = {ATTRS(NUMBER("as_bits", 1), NUMBER("period", 16))}},
    {"total", .request = {SHAPE(999), ATTRS(NUMBER("total", 7))}},
    {"wide-gaps", .request = {SHARED, ATTRS(NUMBER("total", 1.7e10))}},
    {"huge-gaps", .request = {ATTRS(NUMBER("total", 9e18), NUMBER("shortest", 1e15))}},
    {"tight-gaps", .request = {SHAPE(1025), ATTRS(NUMBER("total", 6100), NUMBER("shortest", 5),
                                                  NUMBER("longest", 6))}},
    {"gaps",
     .request = {ATTRS(NUMBER("total", 99999), NUMBER("shortest", 1), NUMBER("longest", 256))}},

    {"seed2", .request = {.seed2 = 0xFEDCBA9876543210, .has_seed2 = true}, WORKING},
    {"after",
     .request = {COUNTED(
         after, after_count, sb_earlier_spec,
         {.op = "normal", .shape = {(const int64_t[]){777}, 1, NULL}, .repeat = 3})},
     WORKING},
    {"offset", .request = {.offset = 123456, .has_offset = true}, WORKING},
    {"spare", .request = {SHAPE(3), .spare = 0.3, .has_spare = true}, WORKING},
    {"device", .request = {.device = &(const sb_device_spec){.geometry = {1, 256}}}, WORKING},
    {"old-torch", .request = {.version = "1.13.1"}, .op = "normal"},
    {"torch-2.12", .request = {.version = "2.12.0"}, .op = "normal"},
    {"spawn", .request = {KEY_STEP(.kind = SB_KEY_SPAWN, .index = 5)}, WORKING},
    {"fold-in", .request = {KEY_STEP(.kind = SB_KEY_FOLD_IN, .index = 5)}, WORKING},
    {"cast", .request = {.cast = "float16"}, .op = "normal", WORKING},
    {"then",
     .request = {COUNTED(then, then_count, sb_step, {SB_MUL, 0.1}, {SB_DIV, 4}, {SB_SUB, 1.7})},
     .op = "uniform", .dtypes = SB_FLOATS},
    {"symmetric", .request = {MATRICES, .symmetric = true}, .op = "uniform", EACH_SIZE},
    {"transposed", .request = {MATRICES, .transpose = AXES(2, 0, 1)}, .op = "uniform", EACH_SIZE},
    {"band",
     .request = {MATRICES, PATCH(.keys = SB_WHERE_BAND, .band = {-3, 0}, .inverted = true, ZEROS)},
     .op = "uniform", EACH_SIZE},
    {"sparse",
     .request = {MATRICES, PATCH(.keys = SB_WHERE_P, .p = 0.1, .op = "choice",
                                 ATTRS(NAMED("values", "special")))},
     .op = "uniform", EACH_SIZE},
    {"blocks",
     .request = {MATRICES, PATCH(.keys = SB_WHERE_P | SB_WHERE_BLOCK, .p = 0.4,
                                 .block = {2, {5, 16}}, .op = "normal")},
     .op = "uniform", EACH_SIZE},
    {"2-of-4", .request = {MATRICES, PATCH(.keys = SB_WHERE_N_OF_M, .n_of_m = {2, 4}, ZEROS)},
     .op = "uniform", EACH_SIZE},
    {"beyond",
     .request = {MATRICES, PATCH(.keys = SB_WHERE_BEYOND,
                                 COUNTED(beyond, beyond_count, int64_t, 7, 84, 0), ZEROS)},
     .op = "uniform", EACH_SIZE},
    {0},
};

#endif
