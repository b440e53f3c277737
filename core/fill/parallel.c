#include "core/fill/parallel.h"

#include "core/fill/direct.h"
#include "core/fill/reorder.h"
#include "core/fill/stage.h"
#include "core/isa/dispatch.h"
#include "core/plan/cost.h"
#include "core/plan/runs.h"
#include "core/platform/clock.h"
#include "core/platform/team.h"

#include <stdatomic.h>

/* Several pieces a thread, so that one slow core does not hold up the rest. */
#define PIECES_PER_THREAD 8
#define SHORTEST_SHARED_RUN ((size_t)32 * 1024)
#define SHORTEST_PIECE 16
/* On a crowded machine a turn may pass before a team has gathered, and gathering is what costs. */
#define LEAST_WORK_PER_THREAD (10 * SB_STEP_WORK)
/* Reordered results and shares are slow in thin pieces, so theirs may take a few turns. */
#define PIECE_WORK (2 * SB_STEP_WORK)
#define REORDERED_PIECE_WORK (8 * SB_STEP_WORK)
#define SHARED_PIECE_WORK (16 * SB_STEP_WORK)

typedef struct {
    const sb_plan *plan;
    const void *held;
    uint64_t first, turn_end;
    size_t count, piece, shares;
    size_t least; /* elements that are taken whatever the time */
    char *out;
    atomic_size_t taken; /* elements; it may pass `count` */
} filling;

static bool has_time(const filling *f) {
    return f->turn_end == SB_ENDLESS_TURN || sb_nanoseconds() < f->turn_end;
}

/* `count`, or else a power of two below it that takes no more than `work`. */
static size_t piece_within(const filling *f, size_t count, uint64_t work) {
    while (f->turn_end != SB_ENDLESS_TURN && count > SHORTEST_PIECE &&
           sb_making_work(f->plan, count) > (double)work) {
        count = (size_t)1 << (63 - __builtin_clzll(count - 1));
    }
    return count;
}

/* Pieces are taken in order and all are finished, so what is written has no gap. */
static void fill_pieces(void *context, size_t thread) {
    (void)thread;
    filling *f = context;
    while (f->taken < f->count && (f->taken < f->least || has_time(f))) {
        size_t start = atomic_fetch_add(&f->taken, f->piece);
        if (start >= f->count) {
            return;
        }
        size_t count = SB_MIN(f->piece, f->count - start);
        char *out = f->out + start * f->plan->dtype->size;
        if (sb_plan_is_reordered(f->plan)) {
            sb_fill_reordered(f->plan, f->held, f->first + start, count, out);
        } else {
            sb_fill_direct(f->plan, NULL, f->plan->axes, f->first + start, count, out);
        }
    }
}

static size_t fill_by_pieces(filling *f, int team) {
    bool is_reordered = sb_plan_is_reordered(f->plan);
    size_t pieces = team > 1 && !is_reordered ? (size_t)team * PIECES_PER_THREAD : (size_t)team;
    size_t even = ((f->count + pieces - 1) / pieces + SB_TILE - 1) / SB_TILE * SB_TILE;
    f->piece =
        piece_within(f, SB_MIN(even, f->count), is_reordered ? REORDERED_PIECE_WORK : PIECE_WORK);
    f->least = team > 1 ? piece_within(f, f->count, (uint64_t)team * LEAST_WORK_PER_THREAD) : 1;
    sb_run_jobs((size_t)team, team, fill_pieces, f);
    return SB_MIN((size_t)f->taken, f->count);
}

static void fill_share(void *context, size_t index) {
    const filling *f = context;
    const sb_draw *draw = &f->plan->draw;
    draw->sampler->fill_share(draw, f->first, f->piece, index, f->shares, f->out);
}

/* Returns 0 if the sampler's `fill_share` does not apply. */
static size_t fill_by_shares(filling *f, int team) {
    const sb_plan *plan = f->plan;
    /* A turn's worth of a draw in rounds is too short to use a block twice. */
    bool is_too_slow = plan->draw.settle && f->turn_end != SB_ENDLESS_TURN;
    if (!plan->draw.sampler->fill_share || is_too_slow || f->count < SHORTEST_SHARED_RUN ||
        sb_plan_is_reordered(plan) || !sb_stage_is_needless(plan, f->out)) {
        return 0;
    }
    sb_runs runs;
    sb_runs_start(&runs, plan->axes, plan->rank, f->first);
    if (runs.length < SHORTEST_SHARED_RUN) {
        return 0;
    }
    f->shares = team > 1 ? (size_t)team * PIECES_PER_THREAD : 1;
    size_t most = piece_within(f, f->count, (uint64_t)team * SHARED_PIECE_WORK), done = 0;
    while (done < f->count && (done < SHORTEST_PIECE || has_time(f))) {
        f->first = runs.source;
        f->piece = SB_MIN(SB_MIN(runs.left, most), f->count - done);
        sb_run_jobs(f->shares, team, fill_share, f);
        sb_runs_advance(&runs, f->piece);
        f->out += f->piece * plan->dtype->size;
        done += f->piece;
    }
    return done;
}

size_t sb_fill_parallel(const sb_plan *plan, const void *held, uint64_t first, size_t count,
                        void *out, int threads, uint64_t turn_end) {
    int team = sb_team_size(count, threads);
    filling f = {plan, held, first, turn_end, count, .out = out};
    sb_isa_narrowed = count <= SB_TILE || plan->draw.mostly_scalar;
    size_t done = fill_by_shares(&f, team);
    done = done ? done : fill_by_pieces(&f, team);
    sb_isa_narrowed = false;
    return done;
}
