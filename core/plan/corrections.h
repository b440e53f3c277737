/* Which corrections touch a request. Only those requests have a new ETag. */
#ifndef SB_CORRECTIONS_H
#define SB_CORRECTIONS_H

#include "core/plan/plan.h"

/* A set of sb_correction, for a plan that is otherwise finished. */
unsigned sb_plan_corrections(const sb_plan *plan);

#endif
