#include "core/fill/selfcheck.h"

#include "core/fill/checksum.h"
#include "core/isa/dispatch.h"

#define ELEMENTS 1096

typedef struct {
    const char *engine, *op, *dtype;
    uint64_t checksum;
    sb_attr attr;
} known_answer;

/* Draws that avoid libm, chosen to reach every kernel. Each is of ELEMENTS values from seed 1. */
static const known_answer known_answers[] = {
    {"philox", "bits", "uint32", 0x87BBAD0C3A6A08BF, {0}},
    {"philox", "uniform", "float32", 0xA7D11D60EA66DA2A, {0}},
    {"philox", "uniform", "float64", 0x407A4E968508A088, {0}},
    {"philox", "normal", "float32", 0xD85A17FDEF7C95DE, {0}},
    {"philox", "normal", "float64", 0xF2F49921EBC5DBB0, {0}},
    {"philox", "normal", "float16", 0x4EE83A43CA34DF76, {0}},
    {"philox", "normal", "bfloat16", 0x4226EA290D947B31, {0}},
    {"philox", "normal", "float8_e4m3fn", 0xA04591CEF70BCAC2, {0}},
    {"philox", "log_normal", "float32", 0xD4C713BB784B21C7, {0}},
    {"philox", "log_normal", "float64", 0xE63C7CBE6D47352C, {0}},
    {"philox", "truncated_normal", "float32", 0x0AD9C533866AA844, {0}},
    {"philox", "truncated_normal", "float64", 0xAA5A372EABEA57A7, {0}},
    {"philox", "truncated_normal", "float64", 0x4F997B851DCCFB27, {"mean", -40, 0}},
    {"philox", "bernoulli", "bool", 0xA1C80E6495B12B71, {"p", 0.3, 0}},
    {"philox", "randint", "int16", 0x65CA4EFABFFE84DA, {"high", 1000, 0}},
    {"philox", "randint", "int64", 0xCE6F51FA1D92159D, {"high", 3000000000.0, 0}},
    {"philox", "randint", "int64", 0xD6DCA34E6C8EC9DD, {"high", 1000000000000000.0, 0}},
    {"philox", "permutation", "int32", 0x2CEE983818D5DB9C, {0}},
    {"mindspore", "uniform", "float32", 0x8B3BF7B9495655A9, {0}},
    {"paddle", "uniform", "float32", 0xCF55841B4EC3AC74, {0}},
    {"paddle", "uniform", "float64", 0xE4FF0819FCD8B9D1, {0}},
    {"onnxruntime", "uniform", "float32", 0x4353536C8C790992, {0}},
    {"onnxruntime", "uniform", "float64", 0x1AD5ACE1DFAE3731, {0}},
    {"torch", "uniform", "float32", 0x9A61FF0A7AAFCD68, {0}},
    {"torch", "uniform", "float64", 0xC6AF152D17BC93C3, {0}},
    {"torch", "normal", "float32", 0x3739537A8599C93F, {0}},
    {"torch", "bernoulli", "float32", 0xC8134A721F01A411, {"p", 0.3, 0}},
    {"numpy", "uniform", "float32", 0x0496964EB3B773F1, {0}},
    {"numpy", "uniform", "float64", 0x1B9139C293BAC73C, {"high", 3, 0}},
    {"numpy-legacy", "uniform", "float64", 0x1ADA86FC73A0A1A7, {0}},
};

static bool check(const known_answer *known, sb_error *error) {
    sb_request request = {.engine = known->engine,
                          .op = known->op,
                          .dtype = known->dtype,
                          .shape = &(sb_shape){1, {ELEMENTS}},
                          .seed = 1,
                          .attrs = &known->attr,
                          .attr_count = known->attr.name != NULL};
    sb_plan *plan = sb_plan_create(&request, error);
    if (!plan) {
        return false;
    }
    uint64_t values[ELEMENTS] = {0};
    sb_status status = sb_fill(plan, 0, ELEMENTS, values, 1);
    sb_plan_free(plan);
    if (status != SB_OK) {
        return sb_fail_no_memory(error);
    }
    return sb_checksum(0, values, sizeof values) == known->checksum ||
           sb_fail(error, "isa",
                   "the %s kernels give wrong %s %s under engine %s, so this "
                   "build or this CPU is faulty",
                   sb_isa_name(), known->dtype, known->op, known->engine);
}

bool sb_self_check(sb_error *error) {
    for (size_t i = 0; i < SB_COUNT_OF(known_answers); i++) {
        if (!check(&known_answers[i], error)) {
            return false;
        }
    }
    return true;
}
