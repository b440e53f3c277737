#include "core/fill/selfcheck.h"

const sb_known_answer sb_known_answers_tensorflow[] = {
    {0x21CDBA5D80621598,
     {.op = "uniform", .dtype = "float32", .has_seed = true, .has_seed2 = true}},
    {0xD71AFC4573981E3E,
     {.op = "uniform", .dtype = "float64", .has_seed = true, .has_seed2 = true}},
    {0x60EACCEF39D31155, {.op = "normal", .dtype = "float32", .has_seed = true, .has_seed2 = true}},
    {0},
};

const sb_known_answer sb_known_answers_tensorflow_stateless[] = {
    {0x9F91C5CD8591FC94, {.op = "uniform", .dtype = "float16"}},
    {0},
};

const sb_known_answer sb_known_answers_tensorflow_generator[] = {{0}};
