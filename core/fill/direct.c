#include "core/fill/direct.h"

#include "core/fill/stage.h"
#include "core/plan/runs.h"

#include <string.h>

/* A long run is cut at the start of a quad, so that the tiles after the first need no copy. */
static sb_tile take_tile(sb_runs *restrict runs, size_t count, unsigned parts,
                         sb_span *restrict spans) {
    size_t room = SB_MIN(count, (SB_TILE - runs->source * parts % 4) / parts);
    size_t taken = 0, span_count = 0;
    do {
        size_t length = SB_MIN(runs->left, room - taken);
        spans[span_count++] = (sb_span){runs->source, (uint16_t)length};
        taken += length;
        sb_runs_advance(runs, length);
    } while (taken + runs->left <= room);
    return (sb_tile){taken, span_count, spans};
}

/* A vector that straddles two cache lines costs two accesses. So ahead of a long run, a short tile
 * brings the output to the start of a line, if whole quads can. */
static size_t most_for_tile(const sb_runs *runs, size_t count, size_t size, const char *out) {
    size_t to_line = -(uintptr_t)out % SB_CACHE_LINE;
    bool is_long = SB_MIN(runs->left, count) >= (size_t)8 * SB_TILE;
    return to_line && is_long && to_line % size == 0 && (runs->source + to_line / size) % 4 == 0
               ? to_line / size
               : count;
}

void sb_fill_direct(const sb_plan *plan, const void *whole, const sb_axis *axes, uint64_t first,
                    size_t count, void *out) {
    size_t size = plan->dtype->size;
    bool in_place = sb_stage_in_place(plan, out);
    sb_runs runs;
    sb_runs_start(&runs, axes, plan->rank, first);
    for (char *next = out; count;) {
        size_t done;
        if (whole) {
            done = SB_MIN(runs.left, count);
            memcpy(next, (const char *)whole + runs.source * size, done * size);
            sb_runs_advance(&runs, done);
        } else {
            sb_span spans[SB_TILE];
            sb_tile_buffer buffer;
            void *values = in_place ? next : buffer.bytes;
            sb_tile tile =
                take_tile(&runs, most_for_tile(&runs, count, size, next), plan->draw.parts, spans);
            sb_tile_sample(&plan->draw, &tile, values);
            sb_stage_run(plan, &tile, values, next);
            done = tile.count;
        }
        next += done * size;
        count -= done;
    }
}
