/* Errors as RFC 9457's application/problem+json. */
#ifndef SB_API_REPLY_PROBLEM_H
#define SB_API_REPLY_PROBLEM_H

#include "api/reply/reply.h"

/* Makes a new or freed reply a problem. `field` may be NULL. A 503 gets Retry-After. */
void sb_reply_problem(sb_reply *reply, unsigned status, const char *field, const char *format, ...)
    SB_PRINTF(4);

/* The same for a refusal, whose kind decides the status. */
void sb_reply_refusal(sb_reply *reply, const sb_error *error);

/* Whether the detail begins with the field, or with the part of the request that holds it. One line
 * that tells of the error then need not name the field. */
bool sb_detail_has_place(const sb_error *error);

#endif
