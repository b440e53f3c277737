/* The rules on the values of x. An upload has millions, so they can be checked in pieces. */
#ifndef SB_X_VALUES_H
#define SB_X_VALUES_H

#include "core/plan/plan.h"

#define SB_X_WITNESSES 24

/* The first distinct probabilities, each with the word that philox will compare it with. */
typedef struct {
    double p[SB_X_WITNESSES];
    uint32_t words[SB_X_WITNESSES];
    size_t count;
    bool some_rise, some_fall; /* of the pairs: p rises with the word, or falls */
} sb_x_witnesses;

/* Zeros begin one. It is over when `checked` reaches the draw's `x_count`. */
typedef struct {
    uint64_t checked;
    bool row_has_weight;
    sb_x_witnesses witnesses;
} sb_x_check;

/* Checks up to `most` more values. */
bool sb_check_x_values(const sb_plan *plan, sb_x_check *check, uint64_t most, sb_error *error);

#endif
