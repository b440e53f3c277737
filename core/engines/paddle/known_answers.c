#include "core/fill/selfcheck.h"

const sb_known_answer sb_known_answers_paddle[] = {
    {0xCF55841B4EC3AC74, {.op = "uniform", .dtype = "float32"}},
    {0xE4FF0819FCD8B9D1, {.op = "uniform", .dtype = "float64"}},
    {0xE28DEA8262503B23, {.op = "log_normal", .dtype = "float32"}},
    {0xDA5FED2B846BA4FD, {.op = "log_normal", .dtype = "float64"}},
    {0xCCE89D0CBF7F653D, {.op = "truncated_normal", .dtype = "float32"}},
    {0xFB370C0C58FA3F15, {.op = "truncated_normal", .dtype = "float64"}},
    {0x1D7087E59BF51E50, {.op = "randint", .dtype = "int32", SB_KNOWN_ATTR("high", 1000)}},
    {0},
};
