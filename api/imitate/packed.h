/* compressed-tensors packs codes of any width into `weight_packed`, and no header says which. */
#ifndef SB_IMITATE_PACKED_H
#define SB_IMITATE_PACKED_H

#include "api/imitate/model.h"

/* That width, from config.json or else from the shapes. Exits if neither tells. A model with no
 * such tensor gets the usual 4. */
int sb_packed_bits(const sb_model *model);

#endif
