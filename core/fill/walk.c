#include "core/fill/walk.h"

#include "core/fill/stage.h"
#include "core/plan/cost.h"
#include "core/platform/clock.h"
#include "core/platform/team.h"

#include <string.h>

/* In one shared step: some milliseconds, and enough to pay for a jump. */
#define MOST_WORK_PER_THREAD (32 * SB_STEP_WORK)
#define SHORTEST_PIECE ((size_t)32 * 1024)
#define LARGEST_COPIED_GENERATOR 16384

/* Enough that the clock costs nothing. Every turn does this much, however slow the machine. */
#define WORK_BETWEEN_LOOKS 4096

void sb_walker_start_turn(sb_walker *walker) {
    walker->spent = 0;
    walker->turn_end = sb_turn_end();
}

static bool has_time(sb_walker *walker) {
    if (walker->spent >= WORK_BETWEEN_LOOKS && sb_nanoseconds() < walker->turn_end) {
        walker->spent = 0;
    }
    return walker->spent < WORK_BETWEEN_LOOKS;
}

void sb_walker_begin(sb_walker *walker, const sb_draw *draw) {
    walker->walk.draw = draw;
    walker->walk.position = 0;
    memset(walker->walk.local, 0, sizeof walker->walk.local);
    walker->built = !draw->sampler->build;
}

static void generate(sb_walker *walker, size_t count, void *out) {
    walker->walk.draw->sampler->next(&walker->walk, count, out);
    walker->walk.position += count;
    walker->spent += count + SB_CALL_WORK;
}

bool sb_walker_advance(sb_walker *walker, uint64_t position) {
    sb_walk *walk = &walker->walk;
    const sb_sampler *sampler = walk->draw->sampler;
    while (has_time(walker)) {
        if (!walker->built) {
            walker->built = sampler->build(walk);
            walker->spent += SB_MIN(walk->draw->build_work, SB_STEP_WORK) + SB_CALL_WORK;
        } else if (walk->position == position) {
            return true;
        } else if (sampler->skip) {
            uint64_t passed = sampler->skip(walk, position - walk->position);
            walk->position += passed;
            walker->spent += sb_skip_work(walk->draw, passed) + SB_CALL_WORK;
        } else {
            sb_tile_buffer discarded;
            generate(walker, SB_MIN(position - walk->position, SB_TILE), discarded.bytes);
        }
    }
    return false;
}

static size_t make_tile(sb_walker *walker, const sb_plan *plan, size_t count, void *out) {
    unsigned parts = plan->draw.parts; /* which a walk counts */
    uint64_t first = walker->walk.position / parts;
    count = SB_MIN(count, SB_TILE / parts);
    sb_tile_buffer buffer;
    void *values = sb_stage_in_place(plan, out) ? out : buffer.bytes;
    generate(walker, count * parts, values);
    if (!sb_stage_is_needless(plan, out)) {
        sb_tile tile = {count, 1, &(sb_span){first, (uint16_t)count}};
        sb_stage_run(plan, &tile, values, out);
    }
    return count;
}

typedef struct {
    const sb_plan *plan;
    size_t count;
    size_t work; /* of each thread */
    char *out;
    const sb_walker *start;
    sb_walker end;
    _Alignas(64) unsigned char end_generator[LARGEST_COPIED_GENERATOR];
} sharing;

/* The further a thread has to skip, the shorter is its piece, so that all finish together. */
static size_t piece_start(const sb_draw *draw, size_t work, size_t index) {
    size_t start = 0;
    while (index--) {
        size_t length = work - SB_MIN(sb_skip_work(draw, start), work / 2);
        start += (length + SB_TILE - 1) / SB_TILE * SB_TILE;
    }
    return start;
}

/* Each thread copies the generator, and skips to its own piece. The last copy carries on. */
static void make_piece(void *context, size_t index) {
    sharing *shared = context;
    const sb_plan *plan = shared->plan;
    size_t at = piece_start(&plan->draw, shared->work, index);
    size_t end = SB_MIN(piece_start(&plan->draw, shared->work, index + 1), shared->count);
    if (at >= end) {
        return;
    }
    _Alignas(64) unsigned char generator[LARGEST_COPIED_GENERATOR];
    sb_walker walker = *shared->start;
    walker.walk.generator = memcpy(end == shared->count ? shared->end_generator : generator,
                                   walker.walk.generator, plan->engine->generator_size);
    walker.turn_end = UINT64_MAX;
    sb_walker_advance(&walker, walker.walk.position + at * plan->draw.parts);
    while (at < end) {
        at += make_tile(&walker, plan, end - at, shared->out + at * plan->dtype->size);
    }
    if (end == shared->count) {
        shared->end = walker;
    }
}

static size_t make_shared(sb_walker *walker, const sb_plan *plan, size_t count, size_t work,
                          size_t team, void *out) {
    sharing shared;
    shared.plan = plan;
    shared.count = SB_MIN(count, piece_start(&plan->draw, work, team));
    shared.work = work;
    shared.out = out;
    shared.start = walker;
    sb_run_jobs(team, (int)team, make_piece, &shared);
    shared.end.walk.generator =
        memcpy(walker->walk.generator, shared.end_generator, plan->engine->generator_size);
    walker->walk = shared.end.walk;
    walker->spent += work;
    return shared.count;
}

/* It is apart so that short runs, which come by the million, do not set up its large frame. */
SB_OWN_FRAME size_t make_long_run(sb_walker *walker, const sb_plan *plan, size_t count, void *out,
                                  int threads) {
    const sb_draw *draw = &plan->draw;
    size_t team = SB_MIN((size_t)sb_team_size(count, threads), count / SHORTEST_PIECE);
    size_t most = (size_t)(MOST_WORK_PER_THREAD * (double)count / sb_making_work(plan, count));
    size_t work = SB_MIN(count / team, most);
    uint64_t skipped = work * (team - 1);
    if (team == 1 || sb_skip_work(draw, skipped) > skipped / 2) {
        return make_tile(walker, plan, count, out);
    }
    /* Makes up for what the skipping takes from the pieces. */
    while (work < most && piece_start(draw, work, team) < count) {
        work += (count - piece_start(draw, work, team)) / team + SB_TILE;
    }
    return make_shared(walker, plan, count, work, team, out);
}

size_t sb_walker_make(sb_walker *walker, const sb_plan *plan, size_t count, void *out,
                      int threads) {
    const sb_sampler *sampler = plan->draw.sampler;
    bool may_share = count >= 2 * SHORTEST_PIECE && threads != 1 && !sampler->build &&
                     sampler->skip && plan->engine->generator_size <= LARGEST_COPIED_GENERATOR;
    return may_share ? make_long_run(walker, plan, count, out, threads)
                     : make_tile(walker, plan, count, out);
}
