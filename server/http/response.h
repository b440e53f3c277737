/* Handing a finished reply to libmicrohttpd. */
#ifndef SB_RESPONSE_H
#define SB_RESPONSE_H

#include "server/http/exchange.h"

/* MHD_NO, when memory runs out, closes the connection. */
enum MHD_Result sb_response_queue(sb_exchange *exchange);

#endif
