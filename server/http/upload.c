#include "server/http/upload.h"

#include "server/config/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A body makes progress only in steps of this size, so a trickle runs into the stall timeout. */
#define PROGRESS_BYTES (64 << 10)
/* Room grows by an eighth, so little is held beyond what has come. */
#define SPARE_FRACTION 8

static sb_budget *budget_of(const sb_exchange *exchange) {
    return sb_call_is_upload(&exchange->call) ? &sb_budgets.npy_bytes : &sb_budgets.json_bytes;
}

static uint64_t limit_on_one(const sb_budget *budget) {
    return budget == &sb_budgets.npy_bytes ? sb_settings.limits.npy_body_bytes
                                           : sb_settings.limits.json_body_bytes;
}

/* The refusal names every flag that must be raised. */
static bool can_ever_fit(sb_exchange *exchange, const sb_budget *budget, uint64_t size) {
    sb_error alone;
    bool fits_alone =
        sb_check_body_size(&sb_settings.limits, budget == &sb_budgets.npy_bytes, size, &alone);
    if (fits_alone && size <= budget->limit) {
        return true;
    }
    sb_phrase together = {""};
    if (size > budget->limit) {
        snprintf(together.text, sizeof together.text,
                 "%sthe limit on %s is %" PRIu64 " (--%s); this request needs %" PRIu64,
                 fits_alone ? "" : ". Also, ", budget->what, budget->limit, budget->flag, size);
    }
    sb_reply_problem(sb_exchange_refusal(exchange), MHD_HTTP_CONTENT_TOO_LARGE, "body", "%s%s%s",
                     fits_alone ? "" : alone.detail, together.text,
                     exchange->body_chunked ? ". The rest of its chunks were not counted" : "");
    return false;
}

static void note_progress(sb_exchange *exchange) {
    exchange->bytes_since_progress = 0;
    sb_connection_allow(exchange->connection, sb_timeouts.stall);
    sb_holding_await_client(&exchange->holding);
}

void sb_upload_start(sb_exchange *exchange) {
    const sb_budget *budget = budget_of(exchange);
    uint64_t size = exchange->declared_size;
    if (!can_ever_fit(exchange, budget, size)) {
        return;
    }
    if (size > SB_SMALL_REQUEST_BYTES && !sb_could_hold(budget, size)) {
        sb_exchange_refuse_busy(exchange, budget);
    } else {
        note_progress(exchange);
    }
}

static bool make_room(sb_exchange *exchange, uint64_t size) {
    sb_budget *budget = budget_of(exchange);
    if (!can_ever_fit(exchange, budget, size)) {
        return false;
    }
    uint64_t most = exchange->body_chunked ? SB_MIN(limit_on_one(budget), budget->limit)
                                           : exchange->declared_size;
    size_t capacity = SB_MAX(size, SB_MIN(size + size / SPARE_FRACTION, most));
    if (size > SB_SMALL_REQUEST_BYTES) {
        if (!sb_hold(&exchange->holding, SB_HELD_BODY, budget, capacity)) {
            sb_exchange_refuse_busy(exchange, budget);
            return false;
        }
        sb_holding_await_client(&exchange->holding);
    }
    char *body = realloc(exchange->call.body, capacity);
    if (!body) {
        sb_exchange_refuse_no_memory(exchange);
        return false;
    }
    exchange->call.body = body;
    exchange->body_capacity = capacity;
    return true;
}

/* The daemon cannot answer in the middle of a body, so after a refusal the rest is read first. A
 * chunked body may be endless, and gets only a little more time. */
void sb_upload_append(sb_exchange *exchange, const char *piece, size_t size) {
    sb_call *call = &exchange->call;
    if (!exchange->has_reply && (size <= exchange->body_capacity - call->body_size ||
                                 make_room(exchange, call->body_size + size))) {
        memcpy(call->body + call->body_size, piece, size);
        call->body_size += size;
    } else if (exchange->body_chunked) {
        sb_connection_allow_at_most(exchange->connection, sb_timeouts.headers);
        return;
    }
    exchange->bytes_since_progress += size;
    if (exchange->bytes_since_progress >= PROGRESS_BYTES) {
        note_progress(exchange);
    }
}
