#include "core/fill/selfcheck.h"

const sb_known_answer sb_known_answers_torch_cuda[] = {
    {0x3623AE3A846A2A6A, {.op = "uniform", .dtype = "float32"}},
    {0xCCE6D1FA5B111D02, {.op = "uniform", .dtype = "float64"}},
    {0x312E08E886173B8B, {.op = "log_normal", .dtype = "float32"}},
    {0x245D7B07F4FE4FBD, {.op = "log_normal", .dtype = "float64"}},
    {0xC3E9D93FE0095446, {.op = "exponential", .dtype = "float32"}},
    {0xEFFA912BFFF9A9CA, {.op = "exponential", .dtype = "float64"}},
    {0x311E069D1ED60707, {.op = "dropout_mask", .dtype = "float32"}},
    {0xD2983C1C9B5AC450, {.op = "exponential", .dtype = "float32", .version = "2.16.0"}},
    {0},
};
