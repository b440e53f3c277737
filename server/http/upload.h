/* Taking in a request's body. Its bytes count against their budget as they arrive, so a client
 * holds nothing by merely announcing them. A refusal sets the exchange's reply. */
#ifndef SB_UPLOAD_H
#define SB_UPLOAD_H

#include "server/http/exchange.h"

/* Refuses at once a body whose declared size is too large, for good or for now. */
void sb_upload_start(sb_exchange *exchange);

void sb_upload_append(sb_exchange *exchange, const char *piece, size_t size);

#endif
