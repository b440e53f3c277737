/* The `rule` and `range` functions that the rows of ops.def name. */
#ifndef SB_OPS_RULES_H
#define SB_OPS_RULES_H

#include "core/ops/draw.h"

bool sb_probability_rule(sb_draw *draw, sb_shape *shape, sb_error *error);
bool sb_randint_rule(sb_draw *draw, sb_shape *shape, sb_error *error);
bool sb_permutation_rule(sb_draw *draw, sb_shape *shape, sb_error *error);
bool sb_exponential_rule(sb_draw *draw, sb_shape *shape, sb_error *error);
bool sb_multinomial_rule(sb_draw *draw, sb_shape *shape, sb_error *error);
bool sb_floats_rule(sb_draw *draw, sb_shape *shape, sb_error *error);
bool sb_choice_rule(sb_draw *draw, sb_shape *shape, sb_error *error);
bool sb_categorical_rule(sb_draw *draw, sb_shape *shape, sb_error *error);
bool sb_iota_rule(sb_draw *draw, sb_shape *shape, sb_error *error);
bool sb_offsets_rule(sb_draw *draw, sb_shape *shape, sb_error *error);
bool sb_codes_rule(sb_draw *draw, sb_shape *shape, sb_error *error);

sb_range sb_mask_range(const sb_draw *draw);
sb_range sb_randint_range(const sb_draw *draw);
sb_range sb_permutation_range(const sb_draw *draw);
sb_range sb_constant_range(const sb_draw *draw);
sb_range sb_multinomial_range(const sb_draw *draw);
sb_range sb_iota_range(const sb_draw *draw);
sb_range sb_offsets_range(const sb_draw *draw);
sb_range sb_choice_range(const sb_draw *draw);

#endif
