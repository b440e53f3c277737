#include "api/find/trial.h"

#include "api/input/fields.h"
#include "api/tensor/ending.h"
#include "core/dtypes/convert.h"
#include "core/fill/reader.h"
#include "core/plan/cost.h"

#include <math.h>
#include <stdlib.h>

/* Parsing, planning and seeding take about as long as making this many elements. */
#define OPENING_WORK 512
#define PIECE 512

static bool spend(sb_search *search, double work) {
    const sb_limits *limits = search->context->limits;
    search->work += (uint64_t)SB_MIN(work, 0x1p60);
    search->has_failed =
        search->has_failed ||
        !sb_check_limit(limits, &limits->replay_draws, search->work, NULL, search->error) ||
        !sb_go_on(search->context->progress, search->error);
    return !search->has_failed;
}

bool sb_search_afford(sb_search *search, double work) {
    search->most_work =
        (double)search->work + work < (double)search->most_work ? search->most_work : 0;
    return search->most_work && spend(search, work);
}

static void run_out_of_memory(sb_search *search) {
    sb_fail_no_memory(search->error);
    search->has_failed = true;
}

static sb_plan *plan_guess(sb_search *search, const sb_guess *guess) {
    sb_text text = {0};
    sb_guess_write(guess, &text);
    sb_arena arena = {0};
    const sb_context context = {&sb_any_json, &(sb_progress){0}, &arena};
    sb_error refusal;
    refusal.status = SB_OK;
    sb_fields fields;
    sb_decoded decoded;
    const sb_json *json =
        text.failed ? NULL : sb_json_parse(&context, text.data, text.size, NULL, &refusal);
    sb_plan *plan = json && sb_fields_from_object(json, &fields, &arena, &refusal) &&
                            sb_fields_decode(&fields, &decoded, &arena, &refusal)
                        ? sb_plan_infer(&decoded.spec, &refusal)
                        : NULL;
    if (!sb_arena_free(&arena) || text.failed || (!plan && refusal.status == SB_NO_MEMORY)) {
        run_out_of_memory(search);
    }
    free(text.data);
    return plan;
}

static bool make_room(sb_search *search, const sb_plan *plan) {
    const sb_context *context = search->context;
    const sb_limits *limits = context->limits;
    uint64_t memory = context->arena->bytes + sb_reader_memory(plan);
    search->has_failed = !sb_check_limit(limits, &limits->permutation_elements,
                                         sb_held_elements(plan), NULL, search->error) ||
                         (memory > context->progress->memory_bytes &&
                          !(sb_check_memory(limits, memory, NULL, search->error) &&
                            sb_tell_memory(context->progress, memory, search->error)));
    return !search->has_failed;
}

bool sb_trial_open(sb_search *search, const sb_guess *guess, sb_trial *trial) {
    sb_plan *plan = spend(search, OPENING_WORK) ? plan_guess(search, guess) : NULL;
    trial->search = search;
    trial->plan = plan;
    trial->reader = NULL;
    trial->first = trial->end = 0;
    if (!plan) {
        return false;
    }
    if (sb_search_afford(search, sb_replay_work(plan, 0) + (double)sb_held_elements(plan)) &&
        make_room(search, plan) && !(trial->reader = sb_reader_open(plan))) {
        run_out_of_memory(search);
    }
    if (!trial->reader) {
        sb_plan_free(plan);
    }
    return trial->reader != NULL;
}

void sb_trial_close(sb_trial *trial) {
    sb_reader_close(trial->reader);
    sb_plan_free(trial->plan);
}

/* The range lies inside the result. Returns false if the search is over. */
static bool read_values(sb_trial *trial, uint64_t first, size_t count, double *values) {
    const sb_plan *plan = trial->plan;
    uint64_t gap = first >= trial->end ? first - trial->end : first;
    if (gap && sb_plan_is_sequential(plan) &&
        !sb_search_afford(trial->search, (double)sb_skip_work(&plan->draw, gap))) {
        return false;
    }
    uint64_t codes[PIECE];
    for (size_t done = 0, got = 0; done < count && spend(trial->search, (double)got); done += got) {
        got = sb_read(trial->reader, first + done, SB_MIN(count - done, PIECE), codes, 1);
        if (plan->dtype->id == SB_FLOAT64) {
            memcpy(values + done, codes, got * sizeof *values);
        } else if (got) {
            sb_convert((sb_conversion){.from = plan->dtype, .to = &sb_dtypes[SB_FLOAT64]}, codes,
                       got, values + done);
        }
    }
    trial->search->work += SB_MIN(count, PIECE) + SB_CALL_WORK;
    trial->first = trial->end = first + count;
    return !trial->search->has_failed;
}

double sb_trial_at(sb_trial *trial, uint64_t index) {
    if (index < trial->first || index >= trial->end) {
        if (index >= trial->plan->count) {
            return NAN;
        }
        /* After a long step, the next is likely to be long too. */
        size_t count = index - trial->end < SB_FIND_BLOCK ? SB_COUNT_OF(trial->window) : 4;
        if (!read_values(trial, index, SB_MIN(count, trial->plan->count - index), trial->window)) {
            return NAN;
        }
        trial->first = index;
    }
    return trial->window[index - trial->first];
}

bool sb_guess_read(sb_search *search, const sb_guess *guess, size_t count, double *values) {
    sb_trial trial;
    if (!sb_trial_open(search, guess, &trial)) {
        return false;
    }
    bool is_read = read_values(&trial, 0, count, values);
    sb_trial_close(&trial);
    return is_read;
}

bool sb_guess_advance(sb_search *search, sb_guess *guess, uint64_t count) {
    sb_guess earlier = *guess;
    earlier.shape = sb_flat_shape(count);
    sb_trial trial;
    if (!sb_search_afford(search, (double)count) || !sb_trial_open(search, &earlier, &trial)) {
        return false;
    }
    sb_checkpoint *ending = sb_find_ending(trial.plan, search->context->progress, search->error);
    search->has_failed = !ending;
    sb_position position;
    sb_error untold;
    bool is_told = ending && sb_checkpoint_tell(ending, &position, &untold);
    free(ending);
    sb_trial_close(&trial);
    if (is_told) {
        guess->offset = position.offset;
        guess->has_spare = position.has_spare;
        guess->spare = position.spare;
    }
    return is_told;
}
