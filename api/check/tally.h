/* Comparing one tensor's elements with those of the file, and saying how they differ. */
#ifndef SB_API_CHECK_TALLY_H
#define SB_API_CHECK_TALLY_H

#include "api/base/text.h"
#include "api/formats/stored.h"

/* For `tolerance`: not even the sign of a zero or the payload of a NaN may differ. */
#define SB_BIT_FOR_BIT UINT64_MAX

/* Set the first three members, and leave the rest zero. */
typedef struct {
    const sb_part *part;
    const sb_stored_tensor *stored;
    uint64_t tolerance; /* in ulp */

    uint64_t differing;
    struct {
        uint64_t index, ours[2], theirs[2]; /* the codes of a complex number's two parts */
    } first;
    uint64_t most_ulp, most_ulp_index;
    double most_error;
    uint64_t most_error_index;
} sb_tally;

/* `bytes` are the request's, from `offset` into the tensor, and hold whole elements. */
void sb_tally_add(sb_tally *tally, uint64_t offset, const char *bytes, size_t size);

/* A few lines, for a tally with elements that differ. */
void sb_tally_describe(const sb_tally *tally, sb_text *text);

#endif
