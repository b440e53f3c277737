/* Reading a plan in order. A sequential sampler is driven through the earlier draws, then along the
 * slice's runs, for a turn in each call. */
#include "core/fill/reader.h"

#include "core/fill/parallel.h"
#include "core/fill/walk.h"
#include "core/isa/dispatch.h"
#include "core/plan/cost.h"
#include "core/plan/held.h"
#include "core/plan/runs.h"
#include "core/platform/clock.h"
#include "core/platform/fp_mode.h"

#include <stdlib.h>
#include <string.h>

#define NOTHING UINT64_MAX

struct sb_reader {
    const sb_plan *plan;
    bool seeded;
    size_t current; /* an index into `after`; at its end, the draw asked for; past that, finished */
    uint64_t repeats; /* of the current draw, finished */
    sb_draw settling; /* the copy of the draw on which `settle` works */
    uint64_t settled; /* elements that `settle` has seen */
    sb_walker walker;
    char *held;          /* see plan/held.h */
    uint64_t held_count; /* elements so far */
    /* The last element read. A range of bytes may need it twice, and going back means a replay. */
    uint64_t last_index;
    char last[SB_WIDEST_ELEMENT];
    _Alignas(16) unsigned char generator[];
};

sb_reader *sb_reader_open(const sb_plan *plan) {
    size_t generator_bytes = sb_plan_is_sequential(plan) ? plan->engine->generator_size : 0;
    size_t scratch_bytes = sb_scratch_bytes(plan);
    uint64_t held_bytes = sb_held_count(plan) * plan->dtype->size;
    sb_reader *reader = calloc(1, sizeof *reader + generator_bytes);
    if (!reader) {
        return NULL;
    }
    reader->plan = plan;
    reader->last_index = NOTHING;
    sb_walk *walk = &reader->walker.walk;
    walk->generator = reader->generator;
    if ((scratch_bytes && !(walk->scratch = malloc(scratch_bytes))) ||
        (held_bytes && !(reader->held = malloc(SB_MIN(held_bytes, SIZE_MAX / 2 + 1))))) {
        sb_reader_close(reader);
        return NULL;
    }
    return reader;
}

void sb_reader_close(sb_reader *reader) {
    if (reader) {
        free(reader->walker.walk.scratch);
        free(reader->held);
        free(reader);
    }
}

static void begin_draw(sb_reader *reader) {
    const sb_plan *plan = reader->plan;
    bool is_earlier = reader->current < plan->after_count;
    sb_walker_begin(&reader->walker, is_earlier ? &plan->after[reader->current] : &plan->draw);
}

static void start_from_seed(sb_reader *reader) {
    const sb_plan *plan = reader->plan;
    void *generator = reader->walker.walk.generator;
    if (plan->resume && sb_plan_replays(plan)) {
        memcpy(generator, plan->resume->generator, plan->engine->generator_size);
    } else if (plan->engine->seed_generator) {
        plan->engine->seed_generator(generator, &plan->draw);
    }
    reader->seeded = true;
    reader->current = sb_plan_replays(plan) ? 0 : plan->after_count;
    reader->repeats = 0;
    begin_draw(reader);
}

/* Passes over every draw before number `end`. Returns false if the turn ended first. */
static bool pass_draws(sb_reader *reader, size_t end) {
    while (reader->current < end) {
        const sb_draw *draw = reader->walker.walk.draw;
        if (draw->count && !sb_walker_advance(&reader->walker, draw->count)) {
            return false;
        }
        if (!draw->count || ++reader->repeats == draw->repeat) {
            reader->current++;
            reader->repeats = 0;
        }
        begin_draw(reader);
    }
    return true;
}

/* Gets to the plan's own draw, at or before value `source` of the drawn tensor. */
static bool approach(sb_reader *reader, uint64_t source) {
    size_t own = reader->plan->after_count;
    bool is_past =
        reader->current > own ||
        (reader->current == own && (reader->repeats || reader->walker.walk.position > source));
    if (!reader->seeded || is_past) {
        start_from_seed(reader);
    }
    return pass_draws(reader, own);
}

static size_t read_runs(sb_reader *reader, sb_runs *runs, size_t count, char *out, int threads) {
    const sb_plan *plan = reader->plan;
    size_t done = 0;
    unsigned parts = plan->draw.parts;
    bool is_there = approach(reader, runs->source * parts);
    while (is_there && done < count && sb_walker_advance(&reader->walker, runs->source * parts)) {
        size_t length = sb_walker_make(&reader->walker, plan, SB_MIN(runs->left, count - done),
                                       out + done * plan->dtype->size, threads);
        sb_runs_advance(runs, length);
        done += length;
    }
    return done;
}

static size_t read_reordered(sb_reader *reader, uint64_t first, size_t count, char *out,
                             int threads) {
    const sb_plan *plan = reader->plan;
    sb_held held;
    sb_held_boxes(plan, &held);
    for (uint64_t i = 0, end = 0; i < SB_COUNT_OF(held.counts); i++) {
        end += held.counts[i];
        if (reader->held_count < end) {
            uint64_t left = end - reader->held_count;
            char *next = reader->held + reader->held_count * plan->dtype->size;
            sb_runs runs;
            sb_runs_start(&runs, held.boxes[i], plan->rank, held.counts[i] - left);
            reader->held_count += read_runs(reader, &runs, left, next, threads);
        }
        if (reader->held_count < end) {
            return 0;
        }
    }
    return sb_fill_parallel(plan, reader->held, first, count, out, threads,
                            reader->walker.turn_end);
}

static size_t read_in_order(sb_reader *reader, uint64_t first, size_t count, char *out,
                            int threads) {
    const sb_plan *plan = reader->plan;
    size_t size = plan->dtype->size, done = first == reader->last_index;
    memcpy(out, reader->last, done * size);
    if (done < count) {
        sb_runs runs;
        sb_runs_start(&runs, plan->axes, plan->rank, first + done);
        done += read_runs(reader, &runs, count - done, out + done * size, threads);
    }
    if (done) {
        reader->last_index = first + done - 1;
        memcpy(reader->last, out + (done - 1) * size, size);
    }
    return done;
}

/* For a sequential plan. Its short runs are made one by one, and earlier draws may be long. */
static bool has_little_vector_work(const sb_plan *plan) {
    const sb_axis *last = plan->rank ? &plan->axes[plan->rank - 1] : NULL;
    bool has_short_runs = last && last->length < SB_MIN(last->size, 64) && plan->count > 64;
    return !plan->after_count &&
           (plan->draw.count <= SB_TILE || plan->draw.mostly_scalar || has_short_runs);
}

size_t sb_read(sb_reader *reader, uint64_t first, size_t count, void *out, int threads) {
    const sb_plan *plan = reader->plan;
    count = first < plan->count ? SB_MIN(count, plan->count - first) : 0;
    if (!count) {
        return 0;
    }
    if (!sb_plan_is_sequential(plan)) {
        return sb_fill_parallel(plan, NULL, first, count, out, threads, sb_turn_end());
    }
    sb_fp_mode callers = sb_fp_mode_enter();
    sb_isa_narrowed = has_little_vector_work(plan);
    sb_walker_start_turn(&reader->walker);
    size_t done =
        (reader->held ? read_reordered : read_in_order)(reader, first, count, out, threads);
    sb_isa_narrowed = false;
    sb_fp_mode_leave(&callers);
    return done;
}

sb_status sb_fill(const sb_plan *plan, uint64_t first, size_t count, void *out, int threads) {
    if (first > plan->count || count > plan->count - first) {
        return SB_INVALID;
    }
    if (!count || !sb_plan_is_sequential(plan)) {
        sb_fill_parallel(plan, NULL, first, count, out, threads, SB_ENDLESS_TURN);
        return SB_OK;
    }
    sb_reader *reader = sb_reader_open(plan);
    if (!reader) {
        return SB_NO_MEMORY;
    }
    for (size_t done = 0; done < count;) {
        done += sb_read(reader, first + done, count - done, (char *)out + done * plan->dtype->size,
                        threads);
    }
    sb_reader_close(reader);
    return SB_OK;
}

static bool settle(sb_reader *reader) {
    const sb_draw *draw = &reader->plan->draw;
    if (!reader->settled) {
        reader->settling = *draw;
    }
    sb_fp_mode callers = sb_fp_mode_enter();
    uint64_t turn_end = sb_turn_end();
    for (bool has_time = true; has_time && reader->settled < draw->count;) {
        size_t count = SB_MIN(draw->count - reader->settled, SB_TILE);
        draw->settle(&reader->settling, reader->settled, count);
        reader->settled += count;
        has_time = sb_nanoseconds() < turn_end;
    }
    sb_fp_mode_leave(&callers);
    return reader->settled == draw->count;
}

bool sb_reader_finish(sb_reader *reader) {
    if (reader->plan->draw.settle) {
        return settle(reader);
    }
    if (!sb_plan_replays(reader->plan)) {
        return true;
    }
    sb_fp_mode callers = sb_fp_mode_enter();
    sb_walker_start_turn(&reader->walker);
    if (!reader->seeded) {
        start_from_seed(reader);
    }
    bool finished = pass_draws(reader, reader->plan->after_count + 1);
    sb_fp_mode_leave(&callers);
    return finished;
}

sb_checkpoint *sb_reader_checkpoint(const sb_reader *reader) {
    const sb_plan *plan = reader->plan;
    size_t size = sb_plan_replays(plan) ? plan->engine->generator_size : 0;
    sb_checkpoint *checkpoint = malloc(sizeof *checkpoint + size);
    if (!checkpoint) {
        return NULL;
    }
    /* It outlives the plan, so it keeps none of the pointers into that. */
    checkpoint->last = reader->settled ? reader->settling : plan->draw;
    checkpoint->last.x = NULL;
    checkpoint->last.values = NULL;
    checkpoint->last.weights = NULL;
    checkpoint->last.key_path = NULL;
    checkpoint->last.key_path_count = 0;
    checkpoint->last.full_seed = (sb_full_seed){0};
    if (size) {
        memcpy(checkpoint->generator, reader->walker.walk.generator, size);
    }
    return checkpoint;
}

bool sb_checkpoint_tell(const sb_checkpoint *checkpoint, sb_position *position, sb_error *error) {
    const sb_draw *draw = &checkpoint->last;
    const sb_engine *engine = draw->engine;
    if (engine->advance) {
        sb_draw next = *draw;
        bool moved = engine->advance(draw, &next, error);
        *position = (sb_position){.offset = next.offset};
        return moved;
    }
    if (!engine->tell) {
        return sb_fail(error, "engine", "engine %s has no generator whose position can be told",
                       engine->name);
    }
    *position = engine->tell(checkpoint->generator);
    return true;
}
