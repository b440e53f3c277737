/* A line of JSON per request. */
#ifndef SB_ACCESS_LOG_H
#define SB_ACCESS_LOG_H

#include "server/http/exchange.h"
#include "server/http/metrics.h"

/* Takes a file's name, "-" for standard output, or NULL for no log. Exits on failure. */
void sb_access_log_open(const char *path);

void sb_access_log_write(const sb_exchange *exchange, const sb_outcome *outcome);

#endif
