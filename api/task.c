#include "api/task.h"

#include "api/reply/text_reply.h"
#include "api/step.h"
#include "api/tensor/cheap.h"
#include "core/fill/bytes.h"
#include "core/platform/team.h"

#include <stdlib.h>

/* What one job makes of a chunk, where the engine has random access. */
#define PIECE_BYTES ((size_t)64 << 10)
/* A sequential engine stops after some milliseconds, which may be short of a chunk. */
#define READS_PER_STEP 4

static void free_task(sb_steps *steps) {
    sb_task *task = (sb_task *)steps;
    sb_reader_close(task->reader);
    sb_tensor_free(&task->tensor);
    free(task->text.data);
    free(task->buffers);
    free(task);
}

static size_t making_jobs(const sb_task *task) {
    size_t pieces = (task->next.size + PIECE_BYTES - 1) / PIECE_BYTES;
    return sb_plan_is_sequential(task->tensor.plan) ? SB_MIN(pieces, 1) : pieces;
}

static void make(sb_task *task, size_t job) {
    const sb_chunk *next = &task->next;
    if (!sb_plan_is_sequential(task->tensor.plan)) {
        size_t start = job * PIECE_BYTES;
        sb_read_bytes(task->tensor.plan, NULL, next->offset + start,
                      SB_MIN(PIECE_BYTES, next->size - start), next->bytes + start, 1);
        return;
    }
    for (int reads = 0; reads < READS_PER_STEP && task->filled < next->size; reads++) {
        task->filled += sb_read_bytes(task->tensor.plan, task->reader, next->offset + task->filled,
                                      next->size - task->filled, next->bytes + task->filled, 1);
    }
}

static size_t job_count(const sb_task *task) {
    return making_jobs(task) + (task->chunk.size ? task->kind->jobs : 0);
}

/* Long jobs start first: the kind's first, and then the making of the next chunk. */
static void run_next_job(void *context, size_t turn) {
    (void)turn;
    sb_task *task = context;
    size_t job = task->jobs_begun++, lead = task->chunk.size != 0, making = making_jobs(task);
    if (job >= lead && job < lead + making) {
        make(task, job - lead);
    } else if (job < job_count(task)) {
        task->kind->take(task, job ? job - making : 0);
    }
}

static void share(sb_steps *steps) {
    sb_run_jobs(job_count((sb_task *)steps), 1, run_next_job, steps);
}

/* Returns true if the chunk's pass needs no more. */
static bool run_jobs(sb_task *task, int threads) {
    size_t count = job_count(task), left = count - SB_MIN(task->jobs_begun, count);
    sb_run_jobs(left, task->steps.share ? threads : 1, run_next_job, task);
    task->jobs_begun = 0;
    return task->chunk.size && task->kind->settle && task->kind->settle(task);
}

/* After the last pass, the next chunk is empty. */
static void place_next(sb_task *task, int pass, uint64_t offset) {
    uint64_t left = pass < task->kind->passes ? sb_tensor_bytes(&task->tensor) - offset : 0;
    task->next = (sb_chunk){pass, offset, SB_MIN(task->kind->chunk_bytes, left), task->next.bytes};
    task->filled = 0;
}

/* Hands the finished chunk over to be taken, and places the one after it. */
static void rotate(sb_task *task, uint64_t total) {
    char *spent = task->chunk.bytes;
    task->chunk = task->next;
    task->next.bytes = spent;
    uint64_t end = task->chunk.offset + task->chunk.size;
    place_next(task, task->chunk.pass + (end == total), end % total);
}

/* Returns true when every chunk has been taken. */
static bool advance(sb_task *task, int threads) {
    uint64_t total = sb_tensor_bytes(&task->tensor);
    bool cuts_pass = run_jobs(task, threads) && task->next.pass == task->chunk.pass;
    task->chunk.size = 0;
    if (cuts_pass) {
        place_next(task, task->chunk.pass + 1, 0);
        return !task->next.size;
    }
    if (!task->next.size) {
        return true;
    }
    if (sb_plan_is_sequential(task->tensor.plan) && task->filled < task->next.size) {
        return false;
    }
    rotate(task, total);
    const sb_chunk *chunk = &task->chunk;
    task->steps.progress =
        (chunk->pass + (double)chunk->offset / (double)total) / task->kind->passes;
    if (chunk->size < total) {
        return false;
    }
    /* A lone chunk serves every pass. */
    for (task->next.size = 0; chunk->pass < task->kind->passes; task->chunk.pass++) {
        run_jobs(task, threads);
    }
    return true;
}

static bool step(sb_steps *steps, sb_reply *reply, int threads) {
    sb_task *task = (sb_task *)steps;
    bool was_shared = task->jobs_begun != 0;
    for (uint64_t deadline = sb_step_deadline(); !advance(task, threads);) {
        if (was_shared || sb_nanoseconds() > deadline) {
            return false;
        }
    }
    task->kind->finish(task);
    sb_reply_own_text(reply, &task->text);
    return true;
}

static size_t buffer_bytes(const sb_task_kind *kind, const sb_tensor *tensor) {
    uint64_t total = sb_tensor_bytes(tensor);
    return total <= kind->chunk_bytes ? total : 2 * kind->chunk_bytes;
}

static size_t state_bytes(const sb_task_kind *kind, const sb_tensor *tensor) {
    return kind->state_size ? kind->state_size(tensor) : 0;
}

uint64_t sb_task_memory(const sb_task_kind *kind, const sb_tensor *tensor, uint64_t text_bound) {
    return sb_tensor_memory(tensor) + state_bytes(kind, tensor) + buffer_bytes(kind, tensor) +
           text_bound;
}

bool sb_task_start(const sb_task_kind *kind, sb_tensor *tensor, uint64_t text_bound,
                   sb_reply *reply, sb_error *error) {
    sb_task *task = calloc(1, sizeof *task + state_bytes(kind, tensor));
    if (!task) {
        sb_tensor_free(tensor);
        return sb_fail_no_memory(error);
    }
    reply->task = &task->steps;
    reply->memory_bytes = sb_task_memory(kind, tensor, text_bound);
    /* Writing a value takes some 32 times as long as making it. */
    reply->cheap = 32 * sb_share_of_cheap(tensor->plan, UINT64_MAX) <= 1;
    bool is_small = sb_tensor_bytes(tensor) <= PIECE_BYTES;
    task->steps = (sb_steps){.step = step, .share = is_small ? NULL : share, .free = free_task};
    task->kind = kind;
    task->tensor = *tensor;
    *tensor = (sb_tensor){0};
    task->reader = sb_reader_open(task->tensor.plan);
    task->buffers = malloc(buffer_bytes(kind, &task->tensor) + 1);
    if (!task->reader || !task->buffers || !sb_text_reserve(&task->text, text_bound)) {
        return sb_fail_no_memory(error);
    }
    task->next.bytes = task->buffers;
    place_next(task, 0, 0);
    task->chunk.bytes = task->buffers + task->next.size;
    kind->begin(task);
    return true;
}
