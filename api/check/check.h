/* Whether a file holds the tensors of a request. */
#ifndef SB_API_CHECK_CHECK_H
#define SB_API_CHECK_CHECK_H

#include "api/check/match.h"
#include "api/check/tally.h"
#include "api/reply/reply.h"

/* Set the first two members, and leave the rest zero. */
typedef struct {
    uint64_t tolerance; /* in ulp, or SB_BIT_FOR_BIT */
    bool is_subset;     /* the file may hold tensors that the request lacks */

    bool agrees;
    sb_text report;            /* lines for people, which the caller frees even after an error */
    size_t differing, surplus; /* tensors of the request; and those that only the file has */
    uint64_t elements, most_ulp;
} sb_verdict;

/* The bytes of the reply's tensors, which is what a raw file would have. */
uint64_t sb_check_raw_size(const sb_reply *reply);

/* `reply` answers a request `by_parts`. The hook is told the fraction that has been compared. */
bool sb_check(const sb_context *context, const sb_reply *reply, const sb_stored_file *file,
              sb_verdict *verdict, sb_error *error);

#endif
