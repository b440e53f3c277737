/* Draws that are costly to try one by one are sifted by a single value, which is cheap to make.
 * Both calls change the guess only on success, as sb_complete does. */
#ifndef SB_API_FIND_SIFT_H
#define SB_API_FIND_SIFT_H

#include "api/find/trial.h"

/* For JAX's older layout: tries the sizes up to `most`. */
bool sb_sift_sizes(sb_search *search, sb_guess *guess, uint32_t most);

/* For a shuffle: tries the offsets of `depth` earlier picks. `picks` has room for those. */
bool sb_sift_offsets(sb_search *search, sb_guess *guess, uint64_t depth, double *picks);

#endif
