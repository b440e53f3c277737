/* The ways in which an accepted bundle is probably not what its author meant. */
#ifndef SB_API_BUNDLE_DOUBTS_H
#define SB_API_BUNDLE_DOUBTS_H

#include "api/bundle/request.h"
#include "api/tree.h"
#include "api/warnings.h"
#include "core/plan/plan.h"

/* Zeros start one. */
typedef struct {
    sb_tree draws;
    sb_arena arena; /* for the caller to free */
    bool found_same_draw, dtype_reached, cast_reached;
} sb_bundle_doubts;

/* Looks at one entry. `own` are the fields that it gives itself, and `overridden` those that it or
 * its rule gives. Returns false if memory runs out. */
bool sb_doubt_entry(sb_bundle_doubts *doubts, const sb_entry *entry, const sb_plan *plan,
                    sb_field_set own, sb_field_set overridden, bool is_program,
                    sb_warnings *warnings);

/* After the last entry. */
void sb_doubt_bundle(const sb_bundle_doubts *doubts, const sb_bundle *bundle, size_t part_count,
                     sb_warnings *warnings);

#endif
