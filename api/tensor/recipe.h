/* A recipe tells a card's kernel how to make a plan's result, so that no rule is written twice. */
#ifndef SB_API_TENSOR_RECIPE_H
#define SB_API_TENSOR_RECIPE_H

#include "api/base/text.h"
#include "core/plan/plan.h"

/* Adds a JSON object, or nothing if no kernel makes the plan:
 *   kernel    its name
 *   numbers   its arguments by name, each as 64 signed bits; a real is its code
 *   axes      for each axis as drawn, its size, and the slice's start and length */
void sb_recipe_add(const sb_plan *plan, sb_text *text);

/* The coefficients that the kernels share, as a JSON object of lists. */
void sb_recipe_add_coefficients(sb_text *text);

#endif
