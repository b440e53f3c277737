/* If-Match, If-None-Match, Range and If-Range, as RFC 9110 has them, and on POST too. */
#ifndef SB_API_CONDITIONAL_H
#define SB_API_CONDITIONAL_H

#include "api/call.h"
#include "api/identity.h"
#include "api/reply.h"

/* Adds the ETag and caching headers to a reply whose `size` is that of the whole body, and turns
 * it into a 412, 304, 206 or 416 if the call asks for that. */
void sb_reply_conditionally(const sb_call *call, const sb_etag *etag, bool takes_ranges,
                            sb_reply *reply);

#endif
