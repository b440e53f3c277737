#include "api/task.h"

#include "api/text_reply.h"

#include <stdlib.h>

static void free_task(sb_steps *steps) {
    sb_task *task = (sb_task *)steps;
    sb_reader_close(task->reader);
    sb_tensor_free(&task->tensor);
    free(task->text.data);
    free(task->chunk);
    free(task);
}

static bool step(sb_steps *steps, sb_reply *reply, int threads) {
    sb_task *task = (sb_task *)steps;
    const sb_plan *plan = task->tensor.plan;
    size_t wanted = SB_MIN(task->kind->chunk, plan->count - task->position);
    task->filled += sb_read(task->reader, task->position + task->filled, wanted - task->filled,
                            task->chunk + task->filled * plan->dtype->size, threads);
    if (task->filled < wanted) {
        return false;
    }
    task->kind->take(task, task->chunk, wanted);
    task->filled = 0;
    task->position += wanted;
    steps->progress =
        (task->pass + (double)task->position / (double)SB_MAX(plan->count, 1)) / task->kind->passes;
    if (task->position < plan->count) {
        return false;
    }
    task->position = 0;
    if (++task->pass < task->kind->passes) {
        return false;
    }
    task->kind->finish(task);
    sb_reply_own_text(reply, &task->text);
    return true;
}

static size_t chunk_bytes(const sb_task_kind *kind, const sb_tensor *tensor) {
    return SB_MIN(kind->chunk, tensor->plan->count) * tensor->plan->dtype->size;
}

uint64_t sb_task_memory(const sb_task_kind *kind, const sb_tensor *tensor, uint64_t text_bound) {
    return sb_tensor_memory(tensor) + chunk_bytes(kind, tensor) + text_bound;
}

bool sb_task_start(const sb_task_kind *kind, sb_tensor *tensor, uint64_t text_bound,
                   sb_reply *reply, sb_error *error) {
    sb_task *task = calloc(1, sizeof *task + kind->state_size);
    if (!task) {
        sb_tensor_free(tensor);
        return sb_fail_no_memory(error);
    }
    reply->task = &task->steps;
    reply->memory_bytes = sb_task_memory(kind, tensor, text_bound);
    task->steps = (sb_steps){.step = step, .free = free_task};
    task->kind = kind;
    task->tensor = *tensor;
    *tensor = (sb_tensor){0};
    task->reader = sb_reader_open(task->tensor.plan);
    task->chunk = malloc(chunk_bytes(kind, &task->tensor) + 1);
    if (!task->reader || !task->chunk || !sb_text_reserve(&task->text, text_bound)) {
        return sb_fail_no_memory(error);
    }
    kind->begin(task);
    return true;
}
