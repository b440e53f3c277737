/* Who computes a reply. A short request is tried on the loop, and then by a worker for small jobs.
 * One that needs more time, or working memory, is a long request: it begins again on a thread of
 * its own, to which the bulk workers give their turns. */
#include "server/http/answer.h"

#include "server/config/settings.h"

#include <stdlib.h>
#include <string.h>

/* Small requests are answered whatever the load. */
#define SMALL_TURNS 3
/* Nearly every request is this short. A bundle of a few KiB can take milliseconds to plan. */
#define BYTES_READ_ON_LOOP 512
#define MOST_FILLING 4 /* one loop cannot send faster than this many workers fill */

static void advance(sb_exchange *exchange);

static void on_job_done(sb_job *job) {
    sb_exchange *exchange = (sb_exchange *)job;
    exchange->has_job = false;
    if (!exchange->abandoned) {
        advance(exchange);
    }
    if (exchange->connection && (exchange->abandoned || exchange->phase == SB_ANSWERED)) {
        sb_connection_resume(exchange->connection);
    }
    sb_exchange_release(exchange);
}

static void submit(sb_exchange *exchange, void (*run)(sb_job *job), sb_job_kind kind) {
    bool is_planning = !exchange->has_reply && !exchange->turns.progress.has_planned;
    exchange->job = (sb_job){
        .run = run,
        .done = on_job_done,
        .unwanted = &exchange->abandoned,
        .kind = kind,
        .line = is_planning ? SB_LINE_PLANNING : sb_line_after(exchange->turns_had),
    };
    exchange->has_job = true;
    exchange->turns_had++;
    sb_jobs_submit(exchange->jobs, &exchange->job);
}

static void call_api(sb_exchange *exchange, sb_progress *progress) {
    sb_api_answer(&sb_settings.limits, progress, &exchange->call, &exchange->reply);
    exchange->has_reply = !progress->was_stopped;
    if (exchange->has_reply && !exchange->reply.borrows_body) {
        sb_exchange_drop_body(exchange);
    }
}

/* What an attempt has learnt before it is given up decides where the request goes next. */
static void try_within(sb_exchange *exchange, unsigned turns) {
    sb_attempt attempt = sb_attempt_of(turns);
    call_api(exchange, &attempt.progress);
    exchange->turns.progress.memory_bytes = attempt.progress.memory_bytes;
    exchange->turns.progress.has_planned = attempt.progress.has_planned;
}

static void try_as_small(sb_job *job) {
    try_within((sb_exchange *)job, SMALL_TURNS);
}

static void answer_in_turns(void *context) {
    sb_exchange *exchange = context;
    call_api(exchange, &exchange->turns.progress);
}

static void give_turn(sb_job *job) {
    sb_exchange *exchange = (sb_exchange *)job;
    sb_turns *turns = &exchange->turns;
    if (!sb_turns_are_left(turns) && !sb_turns_begin(turns, answer_in_turns, exchange)) {
        sb_exchange_refuse_no_memory(exchange);
        return;
    }
    /* While a worker is idle, a summary may hash on one thread and compute on another. */
    bool has_spare = sb_pool.team == 1 && sb_pool.busy < sb_pool.workers && !sb_pool.waiting;
    sb_turns_give(turns, has_spare ? 2 : sb_pool.team);
    if (turns->progress.has_read_body) {
        sb_exchange_drop_body(exchange);
    }
}

static void read_small_body(sb_job *job) {
    sb_exchange *exchange = (sb_exchange *)job;
    size_t done = exchange->text_size;
    size_t size = sb_reply_read(&exchange->reply, done, exchange->reply.size - done,
                                exchange->text + done, job->kind == SB_JOB_BULK ? sb_pool.team : 1);
    if (size == SB_READ_FAILED) {
        sb_exchange_refuse_no_memory(exchange);
    } else {
        exchange->text_size += size;
    }
}

static bool claim_long_request(sb_exchange *exchange) {
    if (sb_claim_set(&exchange->long_claim, &sb_budgets.long_requests, 1)) {
        return true;
    }
    sb_exchange_refuse_busy(exchange, &sb_budgets.long_requests);
    return false;
}

/* The api has refused what could never fit. */
static bool claim_memory(sb_exchange *exchange, uint64_t bytes) {
    if (sb_hold(&exchange->holding, SB_HELD_WORK, &sb_budgets.working_bytes,
                bytes > SB_LITTLE_MEMORY ? bytes : 0)) {
        return true;
    }
    sb_exchange_refuse_busy(exchange, &sb_budgets.working_bytes);
    return false;
}

/* With nothing to send, no failed write would tell of a client's leaving. */
static void submit_long(sb_exchange *exchange, void (*run)(sb_job *job), uint64_t memory_bytes) {
    if (exchange->turns_had > SMALL_TURNS && exchange->connection->has_left) {
        exchange->abandoned = true;
    } else if (claim_long_request(exchange) && claim_memory(exchange, memory_bytes)) {
        submit(exchange, run, SB_JOB_BULK);
    } else {
        exchange->phase = SB_ANSWERED;
    }
}

static void after_chunk_job(void *context, bool made_bytes) {
    sb_exchange *exchange = context;
    sb_connection *connection = exchange->connection;
    if (!connection) {
        sb_exchange_release(exchange);
        return;
    }
    if (!made_bytes && connection->has_left) {
        exchange->abandoned = true;
    }
    const char *bytes;
    if (exchange->abandoned || sb_producer_peek(exchange->producer, &bytes) ||
        !sb_producer_is_working(exchange->producer)) {
        sb_connection_resume(connection);
    }
}

static bool start_producer(sb_exchange *exchange) {
    exchange->producer = sb_producer_start(&(sb_producer_order){
        .body = exchange->reply.body,
        .offset = exchange->reply.body_offset,
        .size = exchange->reply.size,
        .jobs = exchange->jobs,
        .depth = SB_MIN(sb_pool.workers, MOST_FILLING) + 1,
        .budget = &sb_budgets.buffer_bytes,
        .unwanted = &exchange->abandoned,
        .after_job = after_chunk_job,
        .context = exchange,
    });
    return exchange->producer;
}

static void start_body(sb_exchange *exchange) {
    if (exchange->reply.size > SB_SMALL_REPLY_BYTES) {
        if (claim_long_request(exchange) && !start_producer(exchange)) {
            sb_exchange_refuse_no_memory(exchange);
        }
        return;
    }
    exchange->text = malloc(exchange->reply.size);
    if (!exchange->text) {
        sb_exchange_refuse_no_memory(exchange);
    } else if (exchange->reply.cheap) {
        read_small_body(&exchange->job);
    }
}

static void advance(sb_exchange *exchange) {
    const sb_reply *reply = &exchange->reply;
    if (!exchange->has_reply) {
        submit_long(exchange, give_turn, exchange->turns.progress.memory_bytes);
        return;
    }
    bool sends_body = sb_exchange_sends_body(exchange);
    if (claim_memory(exchange, sends_body ? reply->memory_bytes : 0) && sends_body && reply->body &&
        !exchange->text) {
        start_body(exchange);
    }
    if (!reply->body || !exchange->text || exchange->text_size == reply->size) {
        exchange->phase = SB_ANSWERED;
    } else if (exchange->turns_had < SMALL_TURNS && reply->memory_bytes <= SB_LITTLE_MEMORY) {
        submit(exchange, read_small_body, SB_JOB_SMALL);
    } else {
        submit_long(exchange, read_small_body, reply->memory_bytes);
    }
}

void sb_answer_start(sb_exchange *exchange) {
    const sb_call *call = &exchange->call;
    exchange->phase = SB_ANSWERING;
    sb_holding_await_server(&exchange->holding);
    if (!exchange->has_reply &&
        call->body_size + (call->query ? strlen(call->query) : 0) <= BYTES_READ_ON_LOOP) {
        try_within(exchange, 0);
    }
    uint64_t memory = SB_MAX(call->body_size, exchange->turns.progress.memory_bytes);
    if (!exchange->has_reply && memory <= SB_LITTLE_MEMORY) {
        submit(exchange, try_as_small, SB_JOB_SMALL);
    } else {
        advance(exchange);
    }
}
