/* Making a guess's values, and counting the work. */
#ifndef SB_API_FIND_TRIAL_H
#define SB_API_FIND_TRIAL_H

#include "api/find/clue.h"
#include "api/find/guess.h"
#include "core/plan/plan.h"

typedef struct {
    const sb_context *context;
    const sb_clue *clue;
    sb_error *error;
    bool has_failed; /* the hook, a limit or memory stopped it */
    uint64_t work, most_work;
} sb_search;

static inline bool sb_search_goes_on(const sb_search *search) {
    return !search->has_failed && search->work < search->most_work;
}

/* For work that may be any amount. Too much ends the search. */
bool sb_search_afford(sb_search *search, double work);

typedef struct {
    sb_search *search;
    sb_plan *plan;
    sb_reader *reader;
    uint64_t first, end; /* of the last read */
    double window[128];
} sb_trial;

/* Returns false, with nothing to close, if the engine refuses the guess or the search is over. */
bool sb_trial_open(sb_search *search, const sb_guess *guess, sb_trial *trial);
void sb_trial_close(sb_trial *trial);

/* NaN past the end, or if the search is over. */
double sb_trial_at(sb_trial *trial, uint64_t index);

/* The first values. Returns false as sb_trial_open does. */
bool sb_guess_read(sb_search *search, const sb_guess *guess, size_t count, double *values);

/* Moves the guess to where its generator stands after `count` values. */
bool sb_guess_advance(sb_search *search, sb_guess *guess, uint64_t count);

#endif
