#include "core/plan/runs.h"

void sb_runs_start(sb_runs *runs, const sb_axis *axes, int rank, uint64_t first) {
    runs->source = 0;
    runs->length = 1;
    runs->depth = 0;
    uint64_t stride = 1;
    for (int index = rank; index-- > 0;) {
        const sb_axis *axis = &axes[index];
        runs->source += (uint64_t)axis->start * stride;
        if (runs->length == stride) {
            runs->length *= (uint64_t)axis->length;
        } else if (axis->length > 1) {
            runs->outer[runs->depth].length = (uint64_t)axis->length;
            runs->outer[runs->depth++].stride = stride;
        }
        stride *= (uint64_t)axis->size;
    }
    uint64_t run = runs->depth ? first / runs->length : 0, lead = first - run * runs->length;
    runs->source += lead;
    runs->left = runs->length - lead;
    for (int level = 0; level < runs->depth; level++) {
        runs->outer[level].index = run % runs->outer[level].length;
        runs->source += runs->outer[level].index * runs->outer[level].stride;
        run /= runs->outer[level].length;
    }
}
