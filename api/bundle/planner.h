/* From a bundle's request to its body and ETag, in pieces of some microseconds each. All of it
 * works in the entered arena. */
#ifndef SB_API_BUNDLE_PLANNER_H
#define SB_API_BUNDLE_PLANNER_H

#include "api/base/limits.h"
#include "api/base/sort.h"
#include "api/bundle/survey.h"
#include "api/tensor/identity.h"

/* Set the first four members. The index has the bundle's top level, and the format. */
typedef struct {
    const sb_limits *limits;
    uint64_t request_bytes;
    sb_index *index;
    bool by_parts; /* as in api.h: the whole file's header may never be written */

    /* The results, beside the index. */
    sb_survey survey;
    sb_etag etag;

    size_t stage, at;
    sb_sort sort;
    sb_text scratch;
    struct sha256_ctx hash;
} sb_planner;

sb_outcome sb_planner_advance(sb_planner *planner, sb_error *error);

/* What it and the arena occupy, and what reading the body will. */
uint64_t sb_planner_memory(const sb_planner *planner);

/* The limit on replay, for reading the finished body from `offset`. */
bool sb_planner_check_range(const sb_planner *planner, uint64_t offset, sb_error *error);

/* Whatever the outcome. It leaves the index alone. */
void sb_planner_release(sb_planner *planner);

#endif
