/* Checking a draw from a population: its dtype and its weights. */
#ifndef SB_PLAN_WEIGHTS_H
#define SB_PLAN_WEIGHTS_H

#include "core/base/progress.h"
#include "core/engines/engine.h"

/* Does nothing for any other draw. */
bool sb_check_population(sb_draw *draw, sb_progress *progress, sb_error *error);

#endif
