/* libmicrohttpd has one piece of memory per connection, for a request's head and the reply's. When
 * the first leaves no room for the second, it hangs up without a word. */
#ifndef SB_LONG_HEAD_H
#define SB_LONG_HEAD_H

#include "server/http/exchange.h"

#define SB_HEAD_BYTES (32 << 10) /* with more, the daemon would map memory for each connection */

/* For a request that the daemon has just given up. If that was the cause, tells the client so and
 * returns the status. Otherwise returns 0. */
unsigned sb_long_head_refuse(const sb_exchange *exchange);

#endif
