#include "core/fill/selfcheck.h"

const sb_known_answer sb_known_answers_onnxruntime[] = {
    {0x4353536C8C790992, {.op = "uniform", .dtype = "float32"}},
    {0x1AD5ACE1DFAE3731, {.op = "uniform", .dtype = "float64"}},
    {0},
};
