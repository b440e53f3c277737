/* How likely a guess's distribution is to give the clue's values at one place, by chance. */
#ifndef SB_API_FIND_CHANCE_H
#define SB_API_FIND_CHANCE_H

#include "api/find/clue.h"
#include "api/find/guess.h"

/* Of the values from `first` to `end`. It is 0 only if they cannot come from it. */
double sb_chance_of(const sb_clue *clue, const sb_guess *guess, uint64_t first, uint64_t end);

#endif
