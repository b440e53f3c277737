/* Checking what is done to a tensor once it is drawn and patched: cast, symmetric, transpose and
 * slice. */
#ifndef SB_RESULT_H
#define SB_RESULT_H

#include "core/plan/plan.h"

/* `shape` is the drawn one. */
bool sb_result_resolve(const sb_spec *spec, const sb_shape *shape, sb_plan *plan, sb_error *error);

#endif
