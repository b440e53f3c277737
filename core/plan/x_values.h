/* The rules on the values of x. */
#ifndef SB_X_VALUES_H
#define SB_X_VALUES_H

#include "core/plan/plan.h"

bool sb_check_x_values(const sb_plan *plan, sb_progress *progress, sb_error *error);

#endif
