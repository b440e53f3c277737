/* A tile is the unit of filling: up to SB_TILE values that stay in the first-level cache. Its
 * elements are spans of the drawn tensor, laid end to end. */
#ifndef SB_TILE_H
#define SB_TILE_H

#include "core/engines/sampler.h"

/* musl gives a thread only 128 KiB of stack. Inlined, the buffers of such a function would stay
 * there while its caller does other things. */
#define SB_OWN_FRAME static __attribute__((noinline))

/* Packed, since a tile's worth of them stands on the stack. */
typedef struct __attribute__((packed, aligned(2))) {
    uint64_t first; /* a flat index */
    uint16_t length;
} sb_span;

typedef struct {
    size_t count; /* elements; at most SB_TILE / 2 if they are complex */
    size_t span_count;
    sb_span *spans; /* the caller's, with room for all that it adds */
} sb_tile;

typedef struct {
    _Alignas(64) char bytes[SB_TILE * sizeof(uint64_t)];
} sb_tile_buffer;

static inline void sb_tile_add(sb_tile *tile, uint64_t first, size_t length) {
    sb_span *last = tile->span_count ? &tile->spans[tile->span_count - 1] : NULL;
    if (last && last->first + last->length == first) {
        last->length += (uint16_t)length;
    } else {
        tile->spans[tile->span_count++] = (sb_span){first, (uint16_t)length};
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
