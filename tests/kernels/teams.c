/* Prints how many threads the process has after ever larger fills, each of which may use nine. */
#include "core/base/error.h"

#include <glob.h>
#include <stdio.h>

int main(void) {
    static const size_t counts[] = {16383, 16384, 131072, 131073};
    static float values[131073];
    sb_request request = {.op = "normal", .shape = &(sb_shape){1, {SB_COUNT_OF(values)}}};
    sb_error error;
    sb_plan *plan = sb_plan_create(&request, &error);
    for (size_t i = 0; plan && i < SB_COUNT_OF(counts); i++) {
        glob_t threads;
        if (sb_fill(plan, 0, counts[i], values, 9) == SB_OK &&
            glob("/proc/self/task/*", 0, NULL, &threads) == 0) {
            printf("%zu: %zu\n", counts[i], threads.gl_pathc);
            globfree(&threads);
        }
    }
    sb_plan_free(plan);
}
