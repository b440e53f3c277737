#include "core/fill/selfcheck.h"

const sb_known_answer sb_known_answers_webui_nv[] = {
    {0x70B9D361C2200B7B, {.op = "normal", .dtype = "float32"}},
    {0},
};
