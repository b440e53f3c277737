/* Which elements of a tile lie in a patch's region. docs/stream.md defines the keys. */
#ifndef SB_REGION_H
#define SB_REGION_H

#include "core/fill/tile.h"
#include "core/plan/plan.h"

/* Bit i % 64 of word i / 64 stands for element i of the tile. */
#define SB_MASK_WORDS (SB_TILE / 64)
typedef struct {
    uint64_t words[SB_MASK_WORDS + 1]; /* one more, so that a write may run over the last */
} sb_mask;

/* `shape` is the drawn tensor's. */
sb_mask sb_region_mask(const sb_patch *patch, const sb_shape *shape, const sb_tile *tile);

#endif
