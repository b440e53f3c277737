#include "core/fill/selfcheck.h"

const sb_known_answer sb_known_answers_jax[] = {
    {0xD31F8E0308945275, {.op = "normal", .dtype = "float32"}},
    {0xEC1603640C5231CE, {.op = "normal", .dtype = "float64"}},
    {0x801F4A2EEB64B565, {.op = "truncated_normal", .dtype = "bfloat16"}},
    {0x370F002C55202105, {.op = "randint", .dtype = "int32", SB_KNOWN_ATTR("high", 1000)}},
    {0x2CEDBE765BE3B4FD, {.op = "gumbel", .dtype = "float32"}},
    {0xACAD2CFED2BC8DFE, {.op = "exponential", .dtype = "float32"}},
    {0x92E12BC7C7862704, {.op = "exponential", .dtype = "float64"}},
    {0x22F7EDFFCD442442, {.op = "gumbel", .dtype = "float64", .version = "0.12.1"}},
    {0x9D84AB9EABE14161, {.op = "normal", .dtype = "float32", .version = "0.12.1"}},
    {0},
};

const sb_known_answer sb_known_answers_jax_0_4[] = {{0}};
