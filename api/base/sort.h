/* A stable sort that can be stopped, as qsort cannot. */
#ifndef SB_API_BASE_SORT_H
#define SB_API_BASE_SORT_H

#include "api/base/tree.h"
#include "core/base/progress.h"

/* `compare` is given two items, not their addresses. */
bool sb_sort(const void **items, size_t count, sb_comparison *compare, sb_progress *progress,
             sb_error *error);

#endif
