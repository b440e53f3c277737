/* The second pass over a bundle's entries. It checks each by planning it, enters it in the index,
 * and adds up what the body will cost. */
#ifndef SB_API_BUNDLE_SURVEY_H
#define SB_API_BUNDLE_SURVEY_H

#include "api/bundle/index.h"

typedef struct {
    sb_uint128 data_bytes;
    double replay_work;     /* in reading all of it */
    uint64_t held_elements; /* this and the next: the most of any one tensor */
    uint64_t reading_memory;
    double share_of_cheap;
    uint64_t engines; /* a bit for each of sb_engines that is used */
    bool keeps_plans; /* some tensor is sequential, or too costly to plan for every read */
} sb_bundle_cost;

/* The index has its format, and its bundle, whose rules are matched. */
bool sb_survey(const sb_context *context, sb_index *index, sb_bundle_cost *cost, sb_error *error);

#endif
