/* compressed-tensors packs codes of any width into `weight_packed`, and no header says which. */
#ifndef SB_API_IMITATE_PACKED_H
#define SB_API_IMITATE_PACKED_H

#include "api/imitate/model.h"

/* The first such tensor, or NULL. Only a model that has one has a use for its config. */
const sb_stored_tensor *sb_first_packed(const sb_model *model);

/* Sets `packed_bits`, from the config or else from the shapes. Refuses if neither tells. A model
 * with no such tensor gets the usual 4. */
bool sb_find_packed_bits(sb_model *model);

#endif
