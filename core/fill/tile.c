#include "core/fill/tile.h"

#include "core/dtypes/convert.h"

#include <string.h>

/* Shorter spans share a sampler call, as each alone would waste much of one. */
#define GATHERED_SPAN 128
#define BATCH ((size_t)4 * SB_QUAD_MULTIPLE)
#define QUADS (SB_TILE / 4)

static void sample_span(const sb_draw *draw, uint64_t first, size_t count, char *out) {
    if (draw->sampler->fill) {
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

/* Short spans that wait for one call. */
typedef struct {
    size_t quad_count, piece_count;
    uint64_t quads[QUADS];
    struct {
        uint32_t offset, length; /* in elements of the call's output */
    } pieces[QUADS];
} gathering;

static char *flush(const sb_draw *draw, gathering *waiting, char *out) {
    if (!waiting->quad_count) {
        return out;
    }
    while (waiting->quad_count % SB_QUAD_MULTIPLE) {
        waiting->quads[waiting->quad_count++] = 0;
    }
    sb_tile_buffer buffer;
    sb_quads quads = {.list = waiting->quads, .count = waiting->quad_count};
    draw->sampler->fill_quads(draw, &quads, buffer.bytes);
    size_t size = draw->working->size;
    for (size_t i = 0; i < waiting->piece_count; i++) {
        out = mempcpy(out, buffer.bytes + waiting->pieces[i].offset * size,
                      waiting->pieces[i].length * size);
    }
    waiting->quad_count = waiting->piece_count = 0;
    return out;
}

static char *gather(const sb_draw *draw, gathering *waiting, uint64_t first, size_t count,
                    char *out) {
    size_t lead = first % 4, quad_count = (lead + count + 3) / 4;
    if (waiting->quad_count + quad_count > QUADS) {
        out = flush(draw, waiting, out);
    }
    waiting->pieces[waiting->piece_count].offset = (uint32_t)(4 * waiting->quad_count + lead);
    waiting->pieces[waiting->piece_count++].length = (uint32_t)count;
    uint64_t *quads = waiting->quads + waiting->quad_count;
    for (size_t i = 0; i < quad_count; i++) {
        quads[i] = first / 4 + i;
    }
    waiting->quad_count += quad_count;
    return out;
}

void sb_tile_sample(const sb_draw *draw, const sb_tile *tile, void *out) {
    gathering waiting;
    waiting.quad_count = waiting.piece_count = 0;
    bool may_gather = draw->sampler->fill_quads && tile->span_count > 1;
    char *next = out;
    for (const sb_span *span = tile->spans; span < tile->spans + tile->span_count; span++) {
        uint64_t first = span->first * draw->parts;
        size_t count = span->length * draw->parts;
        if (may_gather && count < GATHERED_SPAN) {
            next = gather(draw, &waiting, first, count, next);
        } else {
            next = flush(draw, &waiting, next);
            sample_span(draw, first, count, next);
            next += count * draw->working->size;
        }
    }
    flush(draw, &waiting, next);
}

void sb_tile_draw(const sb_draw *draw, const sb_tile *tile, void *out) {
    if (draw->working == draw->dtype) {
        sb_tile_sample(draw, tile, out);
        return;
    }
    sb_tile_buffer working;
    sb_tile_sample(draw, tile, working.bytes);
    sb_convert((sb_conversion){draw->working, draw->dtype, false}, working.bytes,
               tile->count * draw->parts, out);
}
