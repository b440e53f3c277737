/* The one export that only seedbed's own Python package uses, so it may change in any release. */
#ifndef SB_API_LIBRARY_RECIPE_H
#define SB_API_LIBRARY_RECIPE_H

#include "core/seedbed.h"

/* A result's recipe, or with NULL the coefficients, as api/tensor/recipe.h describes them. The text
 * is written, with no NUL, if it fits. Returns its length, or -1 if memory runs out. */
SB_PUBLIC int64_t sb_result_recipe(sb_result *result, size_t size, char *out);

#endif
