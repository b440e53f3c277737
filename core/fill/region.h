/* Which elements of a tile lie in a patch's region. docs/stream.md defines the keys. */
#ifndef SB_REGION_H
#define SB_REGION_H

#include "core/fill/mask.h"
#include "core/fill/tile.h"
#include "core/plan/plan.h"

void sb_region_mask(const sb_patch *patch, const sb_tile *tile, sb_mask *region);

#endif
