/* Values that are a standard draw, scaled and shifted by amounts that nobody told. */
#ifndef SB_API_FIND_SCALE_H
#define SB_API_FIND_SCALE_H

#include "api/find/trial.h"

/* The clue's first values, and which of them are the least and the greatest. */
typedef struct {
    sb_seen values[64];
    size_t count, least, greatest;
} sb_anchor;

/* Whether some rising line takes the standard values to the anchor's. */
static inline bool sb_lies_on_line(const sb_anchor *anchor, const double *standard) {
    sb_seen low = anchor->values[anchor->least], high = anchor->values[anchor->greatest];
    double run = standard[anchor->greatest] - standard[anchor->least];
    for (size_t i = 0; i < anchor->count; i++) {
        double miss = (anchor->values[i].value - low.value) * run -
                      (high.value - low.value) * (standard[i] - standard[anchor->least]);
        double slack = (anchor->values[i].slack + SB_MAX(low.slack, high.slack)) * run;
        if (!(miss <= slack && -miss <= slack)) {
            return false;
        }
    }
    return run > 0;
}

/* As sb_complete, with the roundest attributes that fit. `standard` are the values at `place`. */
bool sb_complete_scaled(sb_search *search, sb_guess *guess, uint64_t place, const sb_anchor *anchor,
                        const double *standard);

#endif
