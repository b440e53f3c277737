/* Reading a plan in order. A sequential sampler is driven through `after`, then along the slice's
 * runs, within a budget of work per call. */
#include "core/fill/parallel.h"
#include "core/math/fp_mode.h"
#include "core/plan/cost.h"
#include "core/plan/runs.h"

#include <stdlib.h>
#include <string.h>

#define DRAWS_PER_READ (2 * SB_STEP_DRAWS)

struct sb_reader {
    const sb_plan *plan;
    bool seeded;
    size_t stage;     /* an index into `after`; at its end, the draw asked for */
    uint64_t repeats; /* of this stage, finished */
    bool built;
    uint64_t spent; /* draws, in this call */
    sb_walk walk;
};

sb_reader *sb_reader_open(const sb_plan *plan) {
    sb_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        return NULL;
    }
    reader->plan = plan;
    if (sb_plan_is_sequential(plan) && plan->count) {
        reader->walk.generator = calloc(1, SB_MAX(plan->engine->generator_size, 1));
        reader->walk.scratch = malloc(SB_MAX(sb_scratch_bytes(plan), 1));
        if (!reader->walk.generator || !reader->walk.scratch) {
            sb_reader_close(reader);
            return NULL;
        }
    }
    return reader;
}

void sb_reader_close(sb_reader *reader) {
    if (reader) {
        free(reader->walk.generator);
        free(reader->walk.scratch);
        free(reader);
    }
}

static void begin_draw(sb_reader *reader) {
    const sb_plan *plan = reader->plan;
    sb_walk *walk = &reader->walk;
    walk->draw = reader->stage < plan->after_count ? &plan->after[reader->stage] : &plan->draw;
    walk->position = 0;
    memset(walk->local, 0, sizeof walk->local);
    reader->built = !walk->draw->sampler->build;
}

static void start_from_seed(sb_reader *reader) {
    const sb_plan *plan = reader->plan;
    if (plan->engine->seed_generator) {
        plan->engine->seed_generator(reader->walk.generator, &plan->draw);
    }
    reader->seeded = true;
    reader->stage = 0;
    reader->repeats = 0;
    begin_draw(reader);
}

static void generate(sb_reader *reader, size_t count, void *out) {
    reader->walk.draw->sampler->next(&reader->walk, count, out);
    reader->walk.position += count;
    reader->spent += count + SB_CALL_DRAWS;
}

/* Returns false if the budget ran out first. */
static bool advance_to(sb_reader *reader, uint64_t position) {
    sb_walk *walk = &reader->walk;
    const sb_sampler *sampler = walk->draw->sampler;
    while (reader->spent < DRAWS_PER_READ) {
        if (!reader->built) {
            reader->built = sampler->build(walk);
            reader->spent += SB_MIN(walk->draw->build_draws, SB_STEP_DRAWS) + SB_CALL_DRAWS;
        } else if (walk->position == position) {
            return true;
        } else if (sampler->skip) {
            uint64_t passed = sampler->skip(walk, position - walk->position);
            walk->position += passed;
            reader->spent += sb_skip_draws(walk->draw, passed) + SB_CALL_DRAWS;
        } else {
            _Alignas(64) uint64_t discarded[SB_TILE];
            generate(reader, SB_MIN(position - walk->position, SB_TILE), discarded);
        }
    }
    return false;
}

static bool replay_after(sb_reader *reader) {
    while (reader->stage < reader->plan->after_count) {
        const sb_draw *draw = reader->walk.draw;
        if (draw->count && !advance_to(reader, draw->count)) {
            return false;
        }
        if (!draw->count || ++reader->repeats == draw->repeat) {
            reader->stage++;
            reader->repeats = 0;
        }
        begin_draw(reader);
    }
    return true;
}

static size_t read_sequential(sb_reader *reader, uint64_t first, size_t count, char *out) {
    const sb_plan *plan = reader->plan;
    sb_runs runs;
    sb_runs_start(&runs, plan, first);
    if (!reader->seeded ||
        (reader->stage == plan->after_count && reader->walk.position > runs.source)) {
        start_from_seed(reader);
    }
    reader->spent = 0;
    if (!replay_after(reader)) {
        return 0;
    }
    size_t size = plan->draw.dtype->size;
    size_t done = 0;
    while (done < count && advance_to(reader, runs.source)) {
        size_t length = SB_MIN(SB_MIN(runs.left, count - done), SB_TILE);
        if ((uintptr_t)out & (size - 1)) {
            _Alignas(64) uint64_t aligned[SB_TILE];
            generate(reader, length, aligned);
            memcpy(out + done * size, aligned, length * size);
        } else {
            generate(reader, length, out + done * size);
        }
        sb_runs_advance(&runs, length);
        done += length;
    }
    return done;
}

size_t sb_read(sb_reader *reader, uint64_t first, size_t count, void *out, int threads) {
    const sb_plan *plan = reader->plan;
    count = first < plan->count ? SB_MIN(count, plan->count - first) : 0;
    if (!count) {
        return 0;
    }
    if (!sb_plan_is_sequential(plan)) {
        sb_fill_parallel(plan, first, count, out, threads);
        return count;
    }
    femode_t callers = sb_fp_mode_enter();
    size_t done = read_sequential(reader, first, count, out);
    sb_fp_mode_leave(&callers);
    return done;
}

sb_status sb_fill(const sb_plan *plan, uint64_t first, size_t count, void *out, int threads) {
    if (first > plan->count || count > plan->count - first) {
        return SB_INVALID;
    }
    sb_reader *reader = sb_reader_open(plan);
    if (!reader) {
        return SB_NO_MEMORY;
    }
    for (size_t done = 0; done < count;) {
        done += sb_read(reader, first + done, count - done,
                        (char *)out + done * plan->draw.dtype->size, threads);
    }
    sb_reader_close(reader);
    return SB_OK;
}
