#include "server/http/answer.h"

#include "server/config/settings.h"
#include "server/work/producer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A stream up to this size is computed whole, and sent with its headers. */
#define SMALL_REPLY_BYTES (64 << 10)
/* Small requests are answered whatever the load. Work that needs more steps or more memory counts
 * as a stream. */
#define SMALL_STEPS 3
#define SMALL_MEMORY_BYTES (64 << 10)
#define LARGE_JSON_BYTES (128 << 10)

static void advance(sb_exchange *exchange);

bool sb_answer_has_body(const sb_exchange *exchange) {
    return exchange->call.method != SB_HEAD && exchange->reply.status != MHD_HTTP_NOT_MODIFIED &&
           exchange->reply.size > 0;
}

static void on_job_done(sb_job *job) {
    sb_exchange *exchange = (sb_exchange *)job;
    if (!exchange->abandoned) {
        advance(exchange);
    }
    if (exchange->connection && (exchange->abandoned || exchange->phase == SB_ANSWERED)) {
        sb_connection_resume(exchange->connection);
    }
    sb_exchange_release(exchange);
}

static void submit(sb_exchange *exchange, void (*run)(sb_job *job), sb_job_kind kind) {
    exchange->job =
        (sb_job){.run = run, .done = on_job_done, .unwanted = &exchange->abandoned, .kind = kind};
    exchange->references++;
    sb_pool_submit(exchange->loop, &exchange->job);
}

static bool holds_json(const sb_exchange *exchange) {
    return exchange->body_claim.budget == &sb_budgets.json_bytes;
}

static void call_api(sb_job *job) {
    sb_exchange *exchange = (sb_exchange *)job;
    const sb_reply *reply = &exchange->reply;
    sb_api_answer(&sb_settings.limits, &exchange->call, &exchange->reply);
    exchange->has_reply = true;
    if (reply->borrows_body) {
        return;
    }
    sb_exchange_drop_body(exchange);
    /* A bundle's index can be ten times its JSON and lasts as long as the download, so it takes the
     * body's place in the budget. */
    sb_budget *budget = &sb_budgets.json_bytes;
    if (holds_json(exchange) && reply->stream && reply->parallel &&
        reply->memory_bytes > SMALL_MEMORY_BYTES &&
        !sb_claim_raise(&exchange->body_claim, budget,
                        SB_MIN(reply->memory_bytes, budget->limit))) {
        sb_exchange_refuse_busy(exchange, budget);
    }
}

static void read_text(sb_exchange *exchange, int threads) {
    size_t done = exchange->text_size;
    exchange->text_size += sb_reply_read(&exchange->reply, done, exchange->reply.size - done,
                                         exchange->text + done, threads);
}

static void step(sb_job *job) {
    sb_exchange *exchange = (sb_exchange *)job;
    if (exchange->reply.task) {
        sb_reply_step(&exchange->reply, sb_pool.team);
    } else {
        read_text(exchange, sb_pool.team);
    }
}

static bool claim_stream(sb_exchange *exchange) {
    if (sb_claim_raise(&exchange->stream_claim, &sb_budgets.streams, 1)) {
        return true;
    }
    sb_exchange_refuse_busy(exchange, &sb_budgets.streams);
    return false;
}

static void submit_step(sb_exchange *exchange) {
    bool many_steps = ++exchange->steps > SMALL_STEPS;
    bool is_long = many_steps || exchange->memory_claim.amount;
    if (many_steps && exchange->connection->has_left) {
        exchange->abandoned = true;
    } else if (is_long && !claim_stream(exchange)) {
        exchange->phase = SB_ANSWERED;
    } else {
        submit(exchange, step, is_long ? SB_JOB_BULK : SB_JOB_SMALL);
    }
}

static void claim_memory(sb_exchange *exchange) {
    sb_budget *budget = &sb_budgets.working_bytes;
    uint64_t wanted = exchange->reply.memory_bytes;
    if (wanted > budget->limit) {
        sb_reply_problem(sb_exchange_refusal(exchange), MHD_HTTP_UNPROCESSABLE_CONTENT, "shape",
                         "this request needs %" PRIu64 " bytes of working memory; the limit is "
                         "%" PRIu64 " (--%s)",
                         wanted, budget->limit, budget->flag);
    } else if (!sb_claim_raise(&exchange->memory_claim, budget, wanted)) {
        sb_exchange_refuse_busy(exchange, budget);
    }
}

static void start_stream(sb_exchange *exchange) {
    if (exchange->reply.size > SMALL_REPLY_BYTES) {
        if (claim_stream(exchange) && !sb_ring_start(exchange)) {
            sb_exchange_refuse_no_memory(exchange);
        }
        return;
    }
    exchange->text = malloc(exchange->reply.size);
    if (!exchange->text) {
        sb_exchange_refuse_no_memory(exchange);
    } else if (exchange->reply.cheap) {
        read_text(exchange, 1);
    }
}

static bool must_read_stream(const sb_exchange *exchange) {
    return !exchange->reply.task && exchange->reply.stream && sb_answer_has_body(exchange);
}

static void advance(sb_exchange *exchange) {
    const sb_reply *reply = &exchange->reply;
    if (reply->memory_bytes > SMALL_MEMORY_BYTES && (reply->task || sb_answer_has_body(exchange))) {
        claim_memory(exchange);
    }
    if (must_read_stream(exchange) && !exchange->text) {
        start_stream(exchange);
    }
    if (reply->task || (reply->stream && exchange->text && exchange->text_size < reply->size)) {
        submit_step(exchange);
    } else {
        exchange->phase = SB_ANSWERED;
    }
}

static sb_job_kind parse_kind(const sb_exchange *exchange) {
    if (exchange->call.body_size <= SMALL_MEMORY_BYTES) {
        return SB_JOB_SMALL;
    }
    return holds_json(exchange) && exchange->call.body_size > LARGE_JSON_BYTES ? SB_JOB_LARGE_PARSE
                                                                               : SB_JOB_BULK;
}

void sb_answer_start(sb_exchange *exchange) {
    const sb_call *call = &exchange->call;
    exchange->phase = SB_ANSWERING;
    if (!exchange->has_reply) {
        if (call->body_size + (call->query ? strlen(call->query) : 0) > SB_SMALL_REQUEST_BYTES) {
            submit(exchange, call_api, parse_kind(exchange));
            return;
        }
        call_api(&exchange->job);
    }
    advance(exchange);
}
