/* From a bundle's request to its body and ETag. */
#ifndef SB_API_BUNDLE_PLANNER_H
#define SB_API_BUNDLE_PLANNER_H

#include "api/bundle/survey.h"
#include "api/tensor/identity.h"

/* The index has its bundle and its format. A body that is taken `by_parts` gets no header. */
bool sb_bundle_plan(const sb_context *context, sb_index *index, bool by_parts, sb_bundle_cost *cost,
                    sb_error *error);

/* What the body occupies while it is read. */
uint64_t sb_bundle_memory(const sb_context *context, const sb_index *index,
                          const sb_bundle_cost *cost);

bool sb_bundle_identify(const sb_context *context, const sb_index *index, sb_etag *etag,
                        sb_error *error);

/* The limit on replay, for reading the body from `offset`. */
bool sb_bundle_check_range(const sb_context *context, const sb_index *index, uint64_t offset,
                           sb_error *error);

#endif
