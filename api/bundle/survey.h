/* The first pass over a bundle's entries. It finds each one's rule, checks it by planning it,
 * enters it in the index, and adds up what the body will cost. */
#ifndef SB_API_BUNDLE_SURVEY_H
#define SB_API_BUNDLE_SURVEY_H

#include "api/bundle/index.h"
#include "api/bundle/mistakes.h"
#include "api/step.h"

typedef struct {
    sb_uint128 data_bytes;
    double replay_work;     /* in reading all of it */
    uint64_t held_elements; /* this and the next: the most of any one tensor */
    uint64_t reading_memory;
    double share_of_cheap;
    uint64_t engines;  /* a bit for each of sb_engines that is used */
    bool needs_cursor; /* some tensor is sequential, or too costly to plan for every read */
} sb_bundle_cost;

typedef struct {
    sb_index *index;
    sb_bundle_cost cost;
    const sb_json *metadata; /* or NULL */

    /* The survey's own. */
    size_t next; /* among the request's entries */
    bool is_matching;
    size_t next_rule;
    sb_candidate candidate;
    uint64_t spare_values;
    double passed_work, unfinished_work;
    sb_checkpoint *checkpoint;
    sb_tree forms, names;
    sb_arena trees;
    sb_words_read words_read;
    sb_field_set inherited; /* from the top level, by some entry */
} sb_survey;

/* `survey` is zeros, and the index has its bundle, with every rule, and its format. */
bool sb_survey_begin(sb_survey *survey, sb_index *index, uint64_t request_bytes, sb_error *error);

/* One entry, or a part of the search for its rule. */
sb_outcome sb_survey_advance(sb_survey *survey, sb_error *error);

/* What it occupies beside the arena. */
uint64_t sb_survey_memory(const sb_survey *survey);

/* Frees that, whatever the outcome. It may be called again. */
void sb_survey_end(sb_survey *survey);

#endif
