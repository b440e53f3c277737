#include "core/fill/parallel.h"

#include "core/math/fp_mode.h"
#include "core/plan/runs.h"

#include <omp.h>
#include <string.h>

/* Shorter runs share a sampler call, as each alone would waste much of one. */
#define GATHERED_RUN 128
#define BATCH ((size_t)4 * SB_QUAD_MULTIPLE)
/* Several pieces a thread, so that one slow core does not hold up the rest. */
#define PIECES_PER_THREAD 8

typedef struct {
    _Alignas(64) char bytes[SB_TILE * 8];
} tile_buffer;

static size_t round_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/* Fills some of the `count` elements, and returns how many. */
static size_t fill_tile(const sb_draw *draw, uint64_t source, size_t count, char *out) {
    const sb_sampler *sampler = draw->sampler;
    bool by_quads = sampler->fill_quads != NULL;
    size_t size = draw->dtype->size;
    size_t lead = by_quads ? source % 4 : 0;
    bool direct = !lead && !((uintptr_t)out & (size - 1)) && (!by_quads || count >= BATCH);
    tile_buffer tile;
    char *target = direct ? out : tile.bytes;
    count = SB_MIN(count, SB_TILE - lead);
    if (by_quads) {
        count -= direct ? count % BATCH : 0;
        sb_quads quads = {.first = source / 4, .count = round_up(lead + count, BATCH) / 4};
        sampler->fill_quads(draw, &quads, target);
    } else {
        sampler->fill(draw, source, count, target);
    }
    if (!direct) {
        memcpy(out, tile.bytes + lead * size, count * size);
    }
    return count;
}

/* Fills as many short runs as one tile holds, and returns the number of elements. */
static size_t gather_tile(const sb_draw *draw, sb_runs *runs, size_t count, char *out) {
    uint64_t list[SB_TILE / 4];
    struct {
        uint32_t offset, length;
    } pieces[SB_TILE / 4];
    size_t listed = 0, piece_count = 0, done = 0;
    while (done < count) {
        size_t length = SB_MIN(runs->left, count - done);
        size_t lead = runs->source % 4;
        size_t quad_count = (lead + length + 3) / 4;
        if (listed + quad_count > SB_TILE / 4) {
            break;
        }
        pieces[piece_count].offset = (uint32_t)(4 * listed + lead);
        pieces[piece_count++].length = (uint32_t)length;
        for (size_t i = 0; i < quad_count; i++) {
            list[listed++] = runs->source / 4 + i;
        }
        sb_runs_advance(runs, length);
        done += length;
    }
    while (listed % SB_QUAD_MULTIPLE) {
        list[listed++] = 0;
    }
    tile_buffer tile;
    draw->sampler->fill_quads(draw, &(sb_quads){.list = list, .count = listed}, tile.bytes);
    size_t size = draw->dtype->size;
    for (size_t i = 0; i < piece_count; i++) {
        out = mempcpy(out, tile.bytes + pieces[i].offset * size, pieces[i].length * size);
    }
    return done;
}

static void fill_on_this_thread(const sb_plan *plan, uint64_t first, size_t count, char *out) {
    femode_t callers = sb_fp_mode_enter();
    const sb_draw *draw = &plan->draw;
    sb_runs runs;
    sb_runs_start(&runs, plan, first);
    bool gathers = draw->sampler->fill_quads && runs.depth && runs.length < GATHERED_RUN;
    while (count) {
        size_t done;
        if (gathers) {
            done = gather_tile(draw, &runs, count, out);
        } else {
            done = fill_tile(draw, runs.source, SB_MIN(runs.left, count), out);
            sb_runs_advance(&runs, done);
        }
        out += done * draw->dtype->size;
        count -= done;
    }
    sb_fp_mode_leave(&callers);
}

static int team_size(size_t count, int threads) {
    if (count < (size_t)16 * 1024) {
        return 1;
    }
    threads = threads > 0 ? threads : omp_get_max_threads();
    return count <= (size_t)128 * 1024 ? SB_MIN(threads, 4) : threads;
}

void sb_fill_parallel(const sb_plan *plan, uint64_t first, size_t count, void *out, int threads) {
    int team = team_size(count, threads);
    if (team == 1) {
        fill_on_this_thread(plan, first, count, out);
        return;
    }
    size_t piece = round_up(count / ((size_t)team * PIECES_PER_THREAD) + 1, SB_TILE);
#pragma omp parallel for num_threads(team) schedule(dynamic)
    for (size_t start = 0; start < count; start += piece) {
        fill_on_this_thread(plan, first + start, SB_MIN(piece, count - start),
                            (char *)out + start * plan->draw.dtype->size);
    }
}
