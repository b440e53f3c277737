/* If-Match, If-None-Match, Range and If-Range, as RFC 9110 has them, and on POST too. */
#ifndef SB_API_REPLY_CONDITIONAL_H
#define SB_API_REPLY_CONDITIONAL_H

#include "api/reply/call.h"
#include "api/reply/reply.h"
#include "api/tensor/identity.h"

/* Adds the ETag and caching headers to a reply whose `size` is that of the whole body, and turns
 * it into a 412, 304, 206 or 416 if the call asks for that. */
void sb_reply_conditionally(const sb_call *call, const sb_etag *etag, bool takes_ranges,
                            sb_reply *reply);

#endif
