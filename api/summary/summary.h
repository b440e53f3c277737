/* A tensor's hash and statistics, as JSON. */
#ifndef SB_API_SUMMARY_SUMMARY_H
#define SB_API_SUMMARY_SUMMARY_H

#include "api/base/text.h"
#include "core/base/progress.h"
#include "core/plan/plan.h"

/* What making it occupies, beside the plan and a reader of it. */
uint64_t sb_summary_memory(const sb_plan *plan);

bool sb_write_summary(const sb_plan *plan, sb_progress *progress, sb_text *text, sb_error *error);

#endif
