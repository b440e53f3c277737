/* The exports that only seedbed's own Python package uses, so they may change in any release. */
#ifndef SB_API_LIBRARY_PRIVATE_H
#define SB_API_LIBRARY_PRIVATE_H

#include "core/seedbed.h"

/* A result's recipe, or with NULL the coefficients, as api/tensor/recipe.h describes them. The text
 * is written, with no NUL, if it fits. Returns its length, or -1 if memory runs out. */
SB_PUBLIC int64_t sb_result_recipe(sb_result *result, size_t size, char *out);

/* The 624 words of PyTorch's CPU generator, if they are the block of that number, from 0; or else
 * NULL. They live as long as the checkpoint. */
SB_PUBLIC const uint32_t *sb_checkpoint_block(const sb_checkpoint *checkpoint, uint64_t number);

#endif
