#include "server/cli/get_body.h"

#include "server/cli/get_output.h"
#include "server/cli/get_progress.h"
#include "server/config/require.h"
#include "server/work/producer.h"

#define CHUNKS_PER_WORKER 3

static uv_loop_t loop;
static sb_jobs jobs;

/* A parallel body has a worker per thread, which also spreads a bundle's small tensors over the
 * cores. A sequential one has a single worker, which leads a team. The pool cannot be resized,
 * so the first body decides. */
static void start_pool(const sb_body *body, int threads) {
    if (!sb_pool.workers) {
        sb_pool_configure(body->parallel ? threads : 1, body->parallel ? 1 : threads);
        sb_require(uv_loop_init(&loop), "start an event loop");
        sb_jobs_init(&jobs, &loop);
    }
}

static void ignore_job(void *context, bool made_bytes) {
    (void)context, (void)made_bytes;
}

void sb_write_body(sb_body *body, uint64_t offset, uint64_t total, int threads) {
    static const atomic_bool never;
    static sb_budget unlimited = {.limit = UINT64_MAX};
    start_pool(body, threads);
    sb_producer *producer = sb_producer_start(&(sb_producer_order){
        .body = body,
        .offset = offset,
        .size = total,
        .jobs = &jobs,
        .depth = (size_t)sb_pool.workers * CHUNKS_PER_WORKER,
        .budget = &unlimited,
        .unwanted = &never,
        .after_job = ignore_job,
    });
    for (uint64_t done = 0; done < total;) {
        const char *bytes;
        size_t size = producer ? sb_producer_peek(producer, &bytes) : 0;
        if (size) {
            sb_output_write(bytes, size);
            sb_producer_consume(producer, size);
            done += size;
        } else if (sb_producer_is_working(producer)) {
            uv_run(&loop, UV_RUN_ONCE);
        } else {
            sb_quit(EXIT_FAILURE, "out of memory; try fewer --threads");
        }
        sb_progress_advance(size);
    }
    sb_producer_free(producer);
}
