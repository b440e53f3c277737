/* Reading a request. A refusal, or an answer that needs no body, sets the exchange's reply. */
#ifndef SB_REQUEST_H
#define SB_REQUEST_H

#include "server/http/exchange.h"

/* Judges the headers, and makes room for the body. */
void sb_request_screen(sb_exchange *exchange, const char *version);

void sb_request_append(sb_exchange *exchange, const char *piece, size_t size);

#endif
