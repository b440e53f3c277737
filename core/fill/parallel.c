#include "core/fill/parallel.h"

#include "core/fill/direct.h"
#include "core/fill/reorder.h"
#include "core/fill/stage.h"
#include "core/isa/dispatch.h"
#include "core/plan/runs.h"
#include "core/platform/team.h"

/* Several pieces a thread, so that one slow core does not hold up the rest. */
#define PIECES_PER_THREAD 8
#define SHORTEST_SHARED_RUN ((size_t)32 * 1024)

typedef struct {
    const sb_plan *plan;
    const void *whole;
    uint64_t first;
    size_t count, piece, pieces;
    char *out;
} filling;

static void fill_piece(void *context, size_t index) {
    const filling *f = context;
    size_t start = index * f->piece, count = SB_MIN(f->piece, f->count - start);
    char *out = f->out + start * f->plan->dtype->size;
    if (sb_plan_is_reordered(f->plan)) {
        sb_fill_reordered(f->plan, f->whole, f->first + start, count, out);
    } else {
        sb_fill_direct(f->plan, f->whole, f->plan->axes, f->first + start, count, out);
    }
}

static void fill_share(void *context, size_t index) {
    const filling *f = context;
    const sb_draw *draw = &f->plan->draw;
    draw->sampler->fill_share(draw, f->first, f->count, index, f->pieces, f->out);
}

/* Returns false if the sampler's `fill_share` does not apply. */
static bool fill_by_shares(filling f, int team) {
    const sb_plan *plan = f.plan;
    if (!plan->draw.sampler->fill_share || f.count < SHORTEST_SHARED_RUN || plan->patch_count ||
        sb_plan_is_reordered(plan) || !sb_stage_in_place(plan, f.out)) {
        return false;
    }
    sb_runs runs;
    sb_runs_start(&runs, plan->axes, plan->rank, f.first);
    if (runs.length < SHORTEST_SHARED_RUN) {
        return false;
    }
    for (size_t left = f.count; left; left -= f.count) {
        f.first = runs.source;
        f.count = SB_MIN(runs.left, left);
        sb_run_jobs(f.pieces, team, fill_share, &f);
        sb_runs_advance(&runs, f.count);
        f.out += f.count * plan->dtype->size;
    }
    return true;
}

void sb_fill_parallel(const sb_plan *plan, const void *whole, uint64_t first, size_t count,
                      void *out, int threads) {
    int team = sb_team_size(count, threads);
    filling f = {plan, whole, first, count, .piece = count, .pieces = 1, out};
    if (team > 1) {
        /* A thin piece of a reordered result would be drawn in short runs. */
        f.pieces = (size_t)team * (sb_plan_is_reordered(plan) ? 1 : PIECES_PER_THREAD);
        f.piece = ((count + f.pieces - 1) / f.pieces + SB_TILE - 1) / SB_TILE * SB_TILE;
    }
    sb_isa_narrowed = count <= SB_TILE || plan->draw.mostly_scalar;
    if (count && !fill_by_shares(f, team)) {
        sb_run_jobs(team > 1 ? (count + f.piece - 1) / f.piece : 1, team, fill_piece, &f);
    }
    sb_isa_narrowed = false;
}
