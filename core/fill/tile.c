#include "core/fill/tile.h"

#include "core/dtypes/convert.h"

#include <string.h>

/* Shorter spans share a sampler call, as each alone would waste much of one. */
#define GATHERED_SPAN 128
#define BATCH ((size_t)4 * SB_QUAD_MULTIPLE)
#define QUADS (SB_TILE / 4)

static void sample_span(const sb_draw *draw, uint64_t first, size_t count, char *out) {
    if (!draw->sampler->fill_quads) {
        draw->sampler->fill(draw, first, count, out);
        return;
    }
    size_t size = draw->working->size;
    while (count) {
        size_t lead = first % 4, length = SB_MIN(count, SB_TILE - lead);
        bool direct = !lead && length >= BATCH;
        length -= direct ? length % BATCH : 0;
        sb_tile_buffer buffer;
        sb_quads quads = sb_quads_over(first, length);
        draw->sampler->fill_quads(draw, &quads, direct ? out : buffer.bytes);
        if (!direct) {
            memcpy(out, buffer.bytes + lead * size, length * size);
        }
        first += length;
        count -= length;
        out += length * size;
    }
}

/* Where a short span's elements lie in the output of the call that it shares. */
typedef struct {
    uint32_t offset, length;
} piece;

static inline __attribute__((always_inline)) char *
copy_pieces(size_t size, const piece *pieces, size_t count, const char *from, char *out) {
    for (const piece *p = pieces; p < pieces + count; p++) {
        size_t length = p->length;
        if (length == 1) {
            memcpy(out, from + p->offset * size, size);
        } else {
            memcpy(out, from + p->offset * size, length * size);
        }
        out += length * size;
    }
    return out;
}

/* Samples short spans from `span` on, as many as one call holds, and returns the next span. */
static const sb_span *gather(const sb_draw *draw, const sb_span *span, const sb_span *end,
                             char **out) {
    uint64_t list[QUADS];
    piece pieces[QUADS];
    size_t listed = 0, piece_count = 0, parts = draw->parts;
    for (; span < end; span++) {
        uint64_t first = span->first * parts;
        size_t count = span->length * parts, lead = first % 4, quad_count = (lead + count + 3) / 4;
        if (count >= GATHERED_SPAN || listed + quad_count > QUADS) {
            break;
        }
        pieces[piece_count++] = (piece){(uint32_t)(4 * listed + lead), (uint32_t)count};
        list[listed] = first / 4;
        for (size_t i = 1; i < quad_count; i++) {
            list[listed + i] = first / 4 + i;
        }
        listed += quad_count;
    }
    while (listed % SB_QUAD_MULTIPLE) {
        list[listed++] = 0;
    }
    sb_tile_buffer buffer;
    draw->sampler->fill_quads(draw, &(sb_quads){.list = list, .count = listed}, buffer.bytes);
    *out = SB_WITH_CONSTANT_SIZE(draw->working->size, copy_pieces, pieces, piece_count,
                                 buffer.bytes, *out);
    return span;
}

void sb_tile_sample(const sb_draw *draw, const sb_tile *tile, void *out) {
    bool may_gather = draw->sampler->fill_quads && tile->span_count > 1;
    char *next = out;
    for (const sb_span *span = tile->spans, *end = span + tile->span_count; span < end;) {
        size_t count = span->length * draw->parts;
        if (may_gather && count < GATHERED_SPAN) {
            span = gather(draw, span, end, &next);
        } else {
            sample_span(draw, span++->first * draw->parts, count, next);
            next += count * draw->working->size;
        }
    }
}

void sb_tile_encode(const sb_draw *draw, const sb_tile *tile, const void *working, void *out) {
    sb_convert((sb_conversion){draw->working, draw->dtype, false}, working,
               tile->count * draw->parts, out);
}

SB_OWN_FRAME void sample_and_encode(const sb_draw *draw, const sb_tile *tile, void *out) {
    sb_tile_buffer working;
    sb_tile_sample(draw, tile, working.bytes);
    sb_tile_encode(draw, tile, working.bytes, out);
}

void sb_tile_draw(const sb_draw *draw, const sb_tile *tile, void *out) {
    (draw->working == draw->dtype ? sb_tile_sample : sample_and_encode)(draw, tile, out);
}
