/* Reading a request. A refusal, or an answer that needs no body, sets the exchange's reply. */
#ifndef SB_REQUEST_H
#define SB_REQUEST_H

#include "server/http/exchange.h"

/* Judges the target and the headers. */
void sb_request_screen(sb_exchange *exchange, const char *version);

#endif
