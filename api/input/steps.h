/* The field `then`. */
#ifndef SB_API_INPUT_STEPS_H
#define SB_API_INPUT_STEPS_H

#include "api/input/values.h"
#include "core/plan/spec.h"

bool sb_decode_steps(const sb_json *value, sb_spec *spec, sb_arena *arena, sb_error *error);

#endif
