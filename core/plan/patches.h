/* Checking a patch: its region, and the draw that fills it. */
#ifndef SB_PLAN_PATCHES_H
#define SB_PLAN_PATCHES_H

#include "core/plan/plan.h"

/* Completes patch `index` of the plan, whose draw has this shape. If `beyond` is a request, the
 * patch already has its plan. */
bool sb_patch_resolve(const sb_patch_spec *spec, const sb_shape *shape, sb_plan *plan, size_t index,
                      sb_error *error);

#endif
