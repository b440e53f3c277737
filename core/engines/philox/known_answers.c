#include "core/fill/selfcheck.h"

static const sb_number one_two_three[] = {{.value = 1}, {.value = 2}, {.value = 3}};
static const sb_spec_attr weighted_values[] = {
    {.name = "values", .is_list = true, .list = one_two_three, .count = 3},
    {.name = "weights", .is_list = true, .list = one_two_three, .count = 3},
};

static const sb_spec_attr far_tail[] = {{.name = "mean", .number = {.value = -40}},
                                        {.name = "low", .number = {.value = -2}}};

static const sb_patch_spec sparse_and_dense[] = {{.keys = SB_WHERE_P, .p = 0.02, .op = "floats"},
                                                 {.keys = SB_WHERE_P, .p = 0.3, .op = "normal"}};

const sb_known_answer sb_known_answers_philox[] = {
    {0x87BBAD0C3A6A08BF, {.op = "bits", .dtype = "uint32"}},
    {0xA7D11D60EA66DA2A, {.op = "uniform", .dtype = "float32"}},
    {0x407A4E968508A088, {.op = "uniform", .dtype = "float64"}},
    {0xD85A17FDEF7C95DE, {.op = "normal", .dtype = "float32"}},
    {0xF2F49921EBC5DBB0, {.op = "normal", .dtype = "float64"}},
    {0x4EE83A43CA34DF76, {.op = "normal", .dtype = "float16"}},
    {0x4226EA290D947B31, {.op = "normal", .dtype = "bfloat16"}},
    {0xA04591CEF70BCAC2, {.op = "normal", .dtype = "float8_e4m3fn"}},
    {0xD4C713BB784B21C7, {.op = "log_normal", .dtype = "float32"}},
    {0xE63C7CBE6D47352C, {.op = "log_normal", .dtype = "float64"}},
    {0x0AD9C533866AA844, {.op = "truncated_normal", .dtype = "float32"}},
    {0xAA5A372EABEA57A7, {.op = "truncated_normal", .dtype = "float64"}},
    {0x4F997B851DCCFB27,
     {.op = "truncated_normal", .dtype = "float64", .attrs = far_tail, .attr_count = 2}},
    {0x7F66B7110CDE24FA,
     {.op = "truncated_normal", .dtype = "float16", .attrs = far_tail, .attr_count = 2}},
    {0xA1C80E6495B12B71, {.op = "bernoulli", .dtype = "bool", SB_KNOWN_ATTR("p", 0.3)}},
    {0x65CA4EFABFFE84DA, {.op = "randint", .dtype = "int16", SB_KNOWN_ATTR("high", 1000)}},
    {0xCE6F51FA1D92159D, {.op = "randint", .dtype = "int64", SB_KNOWN_ATTR("high", 3e9)}},
    {0xD6DCA34E6C8EC9DD, {.op = "randint", .dtype = "int64", SB_KNOWN_ATTR("high", 1e15)}},
    {0x2CEE983818D5DB9C, {.op = "permutation", .dtype = "int32"}},
    {0x0A46340A694E4E02, {.op = "exponential", .dtype = "float32"}},
    {0x33D1DD39C3C2A760, {.op = "exponential", .dtype = "float64"}},
    {0xD6A721B809B1EC59, {.op = "floats", .dtype = "float8_e4m3fnuz", SB_KNOWN_ATTR("signed", 1)}},
    {0xE76F6646B9F506AF, {.op = "floats", .dtype = "float64"}},
    {0x52DD491A985DC9DD,
     {.op = "choice", .dtype = "int4", .attrs = weighted_values, .attr_count = 2}},
    {0x56AF772AD55F6C86, {.op = "constant", .dtype = "bfloat16", SB_KNOWN_ATTR("value", -1.5)}},
    {0x46CCAEBBC0F279BD, {.op = "iota", .dtype = "float8_e5m2fnuz", SB_KNOWN_ATTR("each", 3)}},
    {0x7A29C6F69A7E79C9, {.op = "iota", .dtype = "int16", SB_KNOWN_ATTR("step", -7)}},
    {0xFAB08130803AAC43, {.op = "offsets", .dtype = "int32", SB_KNOWN_ATTR("total", 1e8)}},
    {0xA1CB8279BD243DC9,
     {.op = "uniform", .dtype = "float16", .patches = sparse_and_dense, .patch_count = 2}},
    {0},
};

/* It shares every kernel but that of its words. A permutation takes single blocks too. */
const sb_known_answer sb_known_answers_ars[] = {
    {0xA588460C52490941, {.op = "bits", .dtype = "uint32"}},
    {0xF071E8701ED34646,
     {.op = "permutation", .dtype = "int32", .shape = &(const sb_shape){2, {3, 40}}}},
    {0},
};
