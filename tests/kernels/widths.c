/* usage: widths ISA
 * Prints which instruction set makes a small tensor, and which a large one. This file stands in for
 * Philox's kernel, so it is linked without it. */
#include "core/generators/philox.h"

#include <stdio.h>

static const char *called;

#define NAMING_WORDS(isa, runs, unused)                                                            \
    void sb_philox_words_##isa(uint64_t key, uint64_t stream, uint64_t base,                       \
                               const sb_quads *quads, uint32_t *words) {                           \
        (void)key, (void)stream, (void)base;                                                       \
        memset(words, 0, 4 * quads->count * sizeof *words);                                        \
        called = #isa;                                                                             \
    }
SB_ISAS(NAMING_WORDS, 0)

int main(int argc, char **argv) {
    static float values[SB_TILE + 1];
    sb_request request = {.op = "normal", .shape = &(sb_shape){1, {SB_COUNT_OF(values)}}};
    sb_error error;
    sb_plan *plan =
        argc == 2 && sb_isa_select(argv[1], &error) ? sb_plan_create(&request, &error) : NULL;
    for (size_t count = SB_TILE; plan && count <= SB_COUNT_OF(values); count++) {
        if (sb_fill(plan, 0, count, values, 1) == SB_OK) {
            puts(called);
        }
    }
    sb_plan_free(plan);
}
