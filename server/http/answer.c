#include "server/http/answer.h"

#include "server/config/settings.h"

#include <stdlib.h>
#include <string.h>

/* Small requests are answered whatever the load. Work that needs more steps, or working memory,
 * counts as a long request. */
#define SMALL_STEPS 3
/* Nearly every request is this short. A bundle of a few KiB can take milliseconds to plan. */
#define BYTES_READ_ON_LOOP 512
#define MOST_FILLING 4 /* one loop cannot send faster than this many workers fill */

static void advance(sb_exchange *exchange);

static void on_job_done(sb_job *job) {
    sb_exchange *exchange = (sb_exchange *)job;
    if (--exchange->jobs_under_way) {
        return;
    }
    if (!exchange->abandoned) {
        advance(exchange);
    }
    if (exchange->connection && (exchange->abandoned || exchange->phase == SB_ANSWERED)) {
        sb_connection_resume(exchange->connection);
    }
    sb_exchange_release(exchange);
}

static bool is_planning(const sb_exchange *exchange) {
    return !exchange->has_reply || (exchange->reply.task && exchange->reply.task->plans);
}

static void submit(sb_exchange *exchange, void (*run)(sb_job *job), sb_job_kind kind) {
    exchange->job = (sb_job){
        .run = run,
        .done = on_job_done,
        .unwanted = &exchange->abandoned,
        .kind = kind,
        .line = is_planning(exchange) ? SB_LINE_PLANNING : sb_line_after(exchange->steps),
    };
    exchange->jobs_under_way++;
    sb_jobs_submit(exchange->jobs, &exchange->job);
}

static void drop_spent_body(sb_exchange *exchange) {
    if (!exchange->reply.borrows_body) {
        sb_exchange_drop_body(exchange);
    }
}

static void call_api(sb_job *job) {
    sb_exchange *exchange = (sb_exchange *)job;
    sb_api_answer(&sb_settings.limits, &exchange->call, &exchange->reply);
    exchange->has_reply = true;
    drop_spent_body(exchange);
}

static void read_text(sb_exchange *exchange, int threads) {
    size_t done = exchange->text_size;
    size_t size = sb_reply_read(&exchange->reply, done, exchange->reply.size - done,
                                exchange->text + done, threads);
    if (size == SB_READ_FAILED) {
        sb_exchange_refuse_no_memory(exchange);
    } else {
        exchange->text_size += size;
    }
}

static void step(sb_job *job) {
    sb_exchange *exchange = (sb_exchange *)job;
    int threads = job->kind == SB_JOB_BULK ? sb_pool.team : 1;
    if (exchange->reply.task) {
        sb_reply_step(&exchange->reply, threads);
        drop_spent_body(exchange);
    } else {
        read_text(exchange, threads);
    }
}

static void share_step(sb_job *job) {
    sb_exchange *exchange = (sb_exchange *)job;
    exchange->reply.task->share(exchange->reply.task);
    if (--exchange->sharing == 0) {
        step(job);
    }
}

static sb_job *first_job(sb_job *second) {
    return (sb_job *)((char *)second - offsetof(sb_exchange, second_job));
}

static void share_step_as_second(sb_job *job) {
    share_step(first_job(job));
}

static void on_second_job_done(sb_job *job) {
    on_job_done(first_job(job));
}

/* Without teams, a summary would hash and compute by turns, on one thread. */
static void submit_shared_step(sb_exchange *exchange) {
    exchange->sharing = 2;
    submit(exchange, share_step, SB_JOB_BULK);
    exchange->second_job = (sb_job){.run = share_step_as_second,
                                    .done = on_second_job_done,
                                    .unwanted = &exchange->abandoned,
                                    .kind = SB_JOB_BULK,
                                    .line = sb_line_after(exchange->steps)};
    exchange->jobs_under_way++;
    sb_jobs_submit(exchange->jobs, &exchange->second_job);
}

/* Only idle workers share, so that under load each request has one turn in a round. */
static bool may_share_step(const sb_exchange *exchange) {
    const sb_steps *task = exchange->reply.task;
    return task && task->share && sb_pool.team == 1 && sb_pool.workers > 1 && !sb_pool.waiting;
}

static bool claim_long_request(sb_exchange *exchange) {
    if (sb_claim_set(&exchange->long_claim, &sb_budgets.long_requests, 1)) {
        return true;
    }
    sb_exchange_refuse_busy(exchange, &sb_budgets.long_requests);
    return false;
}

static void submit_step(sb_exchange *exchange) {
    bool many_steps = ++exchange->steps > SMALL_STEPS;
    bool is_long = many_steps || exchange->reply.memory_bytes > SB_LITTLE_MEMORY;
    if (many_steps && exchange->connection->has_left) {
        exchange->abandoned = true;
    } else if (is_long && !claim_long_request(exchange)) {
        exchange->phase = SB_ANSWERED;
    } else if (is_long && may_share_step(exchange)) {
        submit_shared_step(exchange);
    } else {
        submit(exchange, step, is_long ? SB_JOB_BULK : SB_JOB_SMALL);
    }
}

/* The api has refused what could never fit. */
static void claim_memory(sb_exchange *exchange) {
    uint64_t bytes = exchange->reply.memory_bytes;
    if (!sb_hold(&exchange->holding, SB_HELD_WORK, &sb_budgets.working_bytes,
                 bytes > SB_LITTLE_MEMORY ? bytes : 0)) {
        sb_exchange_refuse_busy(exchange, &sb_budgets.working_bytes);
    }
}

static void after_chunk_job(void *context, bool made_bytes) {
    sb_exchange *exchange = context;
    sb_connection *connection = exchange->connection;
    if (!connection) {
        sb_exchange_release(exchange);
        return;
    }
    /* With nothing to send, no failed write would tell of a client's leaving. */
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
        .reply = &exchange->reply,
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
        read_text(exchange, 1);
    }
}

static bool must_make_body(const sb_exchange *exchange) {
    return !exchange->reply.task && exchange->reply.body && sb_exchange_sends_body(exchange);
}

static void advance(sb_exchange *exchange) {
    const sb_reply *reply = &exchange->reply;
    for (int i = 0; i < SMALL_STEPS && reply->task && reply->cheap; i++) {
        sb_reply_step(&exchange->reply, 1);
    }
    if (reply->task || sb_exchange_sends_body(exchange)) {
        claim_memory(exchange);
    }
    if (must_make_body(exchange) && !exchange->text) {
        start_body(exchange);
    }
    if (reply->task || (reply->body && exchange->text && exchange->text_size < reply->size)) {
        submit_step(exchange);
    } else {
        exchange->phase = SB_ANSWERED;
    }
}

void sb_answer_start(sb_exchange *exchange) {
    const sb_call *call = &exchange->call;
    exchange->phase = SB_ANSWERING;
    sb_holding_await_server(&exchange->holding);
    if (!exchange->has_reply) {
        if (call->body_size + (call->query ? strlen(call->query) : 0) > BYTES_READ_ON_LOOP) {
            submit(exchange, call_api,
                   call->body_size > SB_LITTLE_MEMORY ? SB_JOB_BULK : SB_JOB_SMALL);
            return;
        }
        call_api(&exchange->job);
    }
    advance(exchange);
}
