/* A tile is the unit of filling: up to SB_TILE values that stay in the first-level cache. Its
 * elements are spans of the drawn tensor, laid end to end. */
#ifndef SB_TILE_H
#define SB_TILE_H

#include "core/engines/sampler.h"

typedef struct {
    uint64_t first; /* a flat index */
    size_t length;
} sb_span;

/* It is large, so set the two counts, and leave the spans uninitialised. */
typedef struct {
    size_t count; /* elements; at most SB_TILE / 2 if they are complex */
    size_t span_count;
    sb_span spans[SB_TILE];
} sb_tile;

typedef struct {
    _Alignas(64) char bytes[SB_TILE * SB_WIDEST_ELEMENT];
} sb_tile_buffer;

static inline void sb_tile_clear(sb_tile *tile) {
    tile->count = tile->span_count = 0;
}

static inline void sb_tile_add(sb_tile *tile, uint64_t first, size_t length) {
    sb_span *last = tile->span_count ? &tile->spans[tile->span_count - 1] : NULL;
    if (last && last->first + last->length == first) {
        last->length += length;
    } else {
        tile->spans[tile->span_count++] = (sb_span){first, length};
    }
    tile->count += length;
}

/* Runs a random-access sampler over the tile. It writes `working` values to aligned memory. */
void sb_tile_sample(const sb_draw *draw, const sb_tile *tile, void *out);

/* Turns them into the draw's dtype, which must differ from the working type. */
void sb_tile_encode(const sb_draw *draw, const sb_tile *tile, const void *working, void *out);

/* Samples, and encodes if need be. */
void sb_tile_draw(const sb_draw *draw, const sb_tile *tile, void *out);

#endif
