/* An op's attributes: numbers, named values, flags and lists. Core checks them against the op. */
#ifndef SB_API_INPUT_ATTRS_H
#define SB_API_INPUT_ATTRS_H

#include "api/input/values.h"
#include "core/plan/spec.h"

/* Leaves the results alone if `object` is NULL. A lone attribute written as -0 is the integer 0,
 * unless `signs_zero` is set. */
bool sb_decode_attrs(const sb_json *object, bool signs_zero, const sb_spec_attr **attrs,
                     size_t *count, sb_arena *arena, sb_error *error);

#endif
