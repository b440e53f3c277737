#include "core/fill/selfcheck.h"

const sb_known_answer sb_known_answers_numpy[] = {
    {0x0496964EB3B773F1, {.op = "uniform", .dtype = "float32"}},
    {0x1B9139C293BAC73C, {.op = "uniform", .dtype = "float64", SB_KNOWN_ATTR("high", 3)}},
    {0},
};

const sb_known_answer sb_known_answers_numpy_legacy[] = {
    {0x1ADA86FC73A0A1A7, {.op = "uniform", .dtype = "float64"}},
    {0},
};
