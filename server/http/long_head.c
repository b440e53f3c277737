#include "server/http/long_head.h"

#include <string.h>

#define RECORD_BYTES 64 /* that the daemon keeps for each header and cookie */
#define LONGEST_REPLY_HEAD sizeof(sb_reply)

static size_t bytes_taken(struct MHD_Connection *mhd) {
    const union MHD_ConnectionInfo *head =
        MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE);
    int records = MHD_get_connection_values(mhd, MHD_HEADER_KIND | MHD_COOKIE_KIND, NULL, NULL);
    const char *cookies = MHD_lookup_connection_value(mhd, MHD_HEADER_KIND, MHD_HTTP_HEADER_COOKIE);
    size_t copied = cookies ? strlen(cookies) : 0;
    return (head ? head->header_size : 0) + (size_t)records * RECORD_BYTES + copied;
}

unsigned sb_long_head_refuse(const sb_exchange *exchange) {
    if (exchange->phase != SB_ANSWERED || exchange->bytes_produced ||
        bytes_taken(exchange->connection->mhd) + LONGEST_REPLY_HEAD <= SB_HEAD_BYTES) {
        return 0;
    }
    const char *query = exchange->call.query;
    bool is_url = strlen(exchange->call.path) + (query ? strlen(query) : 0) > SB_HEAD_BYTES / 2;
    unsigned status = is_url ? MHD_HTTP_URI_TOO_LONG : MHD_HTTP_REQUEST_HEADER_FIELDS_TOO_LARGE;
    sb_reply problem;
    sb_reply_problem(&problem, status, NULL,
                     "the URL, the headers and the answer's headers must fit in %d bytes; send %s",
                     SB_HEAD_BYTES, is_url ? "the request as JSON with POST" : "fewer headers");
    sb_connection_send_last(exchange->connection, &problem);
    return status;
}
