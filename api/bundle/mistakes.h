/* What is wrong with a bundle as a whole, though each of its tensors is a valid request. */
#ifndef SB_API_BUNDLE_MISTAKES_H
#define SB_API_BUNDLE_MISTAKES_H

#include "api/base/tree.h"
#include "api/bundle/request.h"
#include "core/plan/plan.h"

/* Refuses a member of `tensors` that reads the words of an earlier one, if both inherit their
 * seeding. `starts` are the places in generators from which tensors have read. `own` are the fields
 * that it gives itself. */
bool sb_check_words_are_new(sb_tree *starts, const char *name, const sb_plan *plan,
                            sb_field_set own, sb_arena *arena, sb_error *error);

/* Refuses a rule, a dtype, a cast or a list of draws that does nothing. `inherited` has each field
 * of the top level that some entry took. */
bool sb_check_all_is_used(const sb_bundle *bundle, sb_field_set inherited, size_t part_count,
                          sb_error *error);

#endif
