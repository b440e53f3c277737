/* Cross-origin access for browsers. It is off until origins are named. */
#ifndef SB_CORS_H
#define SB_CORS_H

#include "api/api.h"

#include <microhttpd.h>

/* Takes a comma-separated list, "*" or NULL. Exits if an entry is no origin. */
void sb_cors_allow(const char *origins);

/* `origin` is the request's header, or NULL. */
bool sb_cors_allows(const char *origin);

void sb_cors_answer_preflight(sb_reply *reply);

/* Lets a page from an allowed origin read the reply and all its headers. False: out of memory. */
bool sb_cors_add_headers(struct MHD_Response *response, const char *origin, const sb_reply *reply);

#endif
