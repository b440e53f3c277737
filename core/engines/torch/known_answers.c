#include "core/fill/selfcheck.h"

const sb_known_answer sb_known_answers_torch[] = {
    {0x9A61FF0A7AAFCD68, {.op = "uniform", .dtype = "float32"}},
    {0xC6AF152D17BC93C3, {.op = "uniform", .dtype = "float64"}},
    {0x3739537A8599C93F, {.op = "normal", .dtype = "float32"}},
    {0xC8134A721F01A411, {.op = "bernoulli", .dtype = "float32", SB_KNOWN_ATTR("p", 0.3)}},
    {0xA63B28D7D20C1974, {.op = "normal", .dtype = "float64"}},
    /* This slice starts far enough in for the generator to jump. */
    {0x0A003F218E63926F,
     {.op = "uniform",
      .dtype = "float32",
      .shape = &(const sb_shape){1, {7680000}},
      .slice = "-99:"}},
    {0},
};

/* It has no kernel of its own. */
const sb_known_answer sb_known_answers_torch_2_6[] = {{0}};
