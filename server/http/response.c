#include "server/http/response.h"

#include "server/config/cors.h"
#include "server/http/metrics.h"

#include <string.h>

/* What a download sends per turn of the loop. More is cheaper, but delays everyone else. */
#define BLOCK_BYTES (256 << 10)

static ssize_t hand_over(sb_exchange *exchange, const char *bytes, char *out, size_t size) {
    memcpy(out, bytes, size);
    exchange->bytes_produced += size;
    sb_metrics_count_sent(size);
    sb_holding_await_client(&exchange->holding);
    return (ssize_t)size;
}

/* A long text goes in blocks too, since only these calls show that the client is reading. */
static ssize_t read_text(void *context, uint64_t position, char *out, size_t size) {
    sb_exchange *exchange = context;
    return hand_over(exchange, exchange->reply.text + position, out,
                     SB_MIN(size, exchange->reply.size - position));
}

static ssize_t read_produced(void *context, uint64_t position, char *out, size_t size) {
    (void)position;
    sb_exchange *exchange = context;
    const char *bytes;
    size_t ready = sb_producer_peek(exchange->producer, &bytes);
    if (exchange->abandoned || (!ready && !sb_producer_is_working(exchange->producer))) {
        /* After an error from a resumed reader, version 0.9.75 holds on to the socket until its
         * timeout. A write that fails, as this byte's must, frees it at once. */
        sb_connection_drop(exchange->connection);
        return 1;
    }
    if (!ready) {
        sb_holding_await_server(&exchange->holding);
        sb_connection_suspend(exchange->connection);
        return 0;
    }
    ssize_t given = hand_over(exchange, bytes, out, SB_MIN(size, ready));
    sb_producer_consume(exchange->producer, (size_t)given);
    return given;
}

static ssize_t never_read(void *context, uint64_t position, char *out, size_t size) {
    (void)context, (void)position, (void)out, (void)size;
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

/* The daemon takes Content-Length from the response's size, even where it sends no body. */
static struct MHD_Response *describe_body(uint64_t size) {
    if (size != SB_SIZE_UNKNOWN) {
        return MHD_create_response_from_callback(size, 1, never_read, NULL, NULL);
    }
    /* Version 0.9.75 would follow a chunked 304 with a last chunk, which the client would take for
     * the start of the next response. This flag has it close the connection instead. */
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 1, never_read, NULL, NULL);
    if (response) {
        MHD_set_response_options(response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
    }
    return response;
}

/* The exchange outlives the daemon's use of the body, so the daemon owns none of it. */
static struct MHD_Response *create(sb_exchange *exchange) {
    const sb_reply *reply = &exchange->reply;
    if (!sb_exchange_sends_body(exchange)) {
        return describe_body(reply->size);
    }
    if (reply->size > SB_SMALL_REPLY_BYTES) {
        return MHD_create_response_from_callback(reply->size, SB_MIN(reply->size, BLOCK_BYTES),
                                                 exchange->producer ? read_produced : read_text,
                                                 exchange, NULL);
    }
    exchange->sends_text = true;
    const char *text = reply->body ? exchange->text : reply->text;
    return MHD_create_response_from_buffer(reply->size, (void *)text, MHD_RESPMEM_PERSISTENT);
}

static bool add_headers(struct MHD_Response *response, const sb_exchange *exchange) {
    const sb_reply *reply = &exchange->reply;
    for (size_t i = 0; i < reply->header_count; i++) {
        if (!MHD_add_response_header(response, reply->headers[i].name, reply->headers[i].value)) {
            return false;
        }
    }
    bool is_last = exchange->connection->set->draining || !exchange->connection->slot.amount;
    return sb_cors_add_headers(response, exchange->origin, reply) &&
           (!is_last || MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close"));
}

enum MHD_Result sb_response_queue(sb_exchange *exchange) {
    sb_holding_await_client(&exchange->holding);
    struct MHD_Response *response = create(exchange);
    if (!response) {
        return MHD_NO;
    }
    enum MHD_Result result =
        add_headers(response, exchange)
            ? MHD_queue_response(exchange->connection->mhd, exchange->reply.status, response)
            : MHD_NO;
    MHD_destroy_response(response);
    return result;
}
