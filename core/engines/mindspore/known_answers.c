#include "core/fill/selfcheck.h"

const sb_known_answer sb_known_answers_mindspore[] = {
    {0x8B3BF7B9495655A9, {.op = "uniform", .dtype = "float32"}},
    {0x9413A6D1675D507E, {.op = "normal", .dtype = "float32"}},
    {0},
};
