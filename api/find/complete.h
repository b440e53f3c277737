/* From a stream that has the clue's first values to a request that gives them all. */
#ifndef SB_API_FIND_COMPLETE_H
#define SB_API_FIND_COMPLETE_H

#include "api/find/trial.h"

/* Up to this size, a draw is the same on every card. */
#define SB_FIND_ANY_CARD 40960
/* How far back, in words, a waiting normal may have been made. */
#define SB_FIND_SPARE_REACH 128
/* The largest size that is tried for an axis with "...". */
#define SB_FIND_LONGEST_AXIS (1 << 21)

/* `guess` is flat, and has the first value at `place`. It changes only on success. */
bool sb_complete(sb_search *search, sb_guess *guess, uint64_t place);

/* The same, with the second value at `place`. The first has waited since an earlier draw. */
bool sb_complete_with_spare(sb_search *search, sb_guess *guess, uint64_t place);

#endif
