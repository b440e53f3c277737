#include "api/task.h"

#include "api/reply.h"

#include <stdlib.h>

bool sb_task_start(const sb_task_kind *kind, sb_tensor *tensor, uint64_t text_bound,
                   sb_reply *reply, sb_error *error) {
    sb_task *task = calloc(1, sizeof *task + kind->state_size);
    if (!task) {
        sb_tensor_free(tensor);
        return sb_fail_no_memory(error);
    }
    size_t chunk_bytes = SB_MIN(kind->chunk, tensor->plan->count) * tensor->plan->draw.dtype->size;
    reply->task = task;
    reply->memory_bytes = sb_tensor_memory(tensor) + chunk_bytes + text_bound;
    task->kind = kind;
    task->tensor = *tensor;
    *tensor = (sb_tensor){0};
    task->reader = sb_reader_open(task->tensor.plan);
    task->chunk = malloc(chunk_bytes + 1);
    if (!task->reader || !task->chunk || !sb_text_reserve(&task->text, text_bound)) {
        return sb_fail_no_memory(error);
    }
    kind->begin(task);
    return true;
}

void sb_task_free(sb_task *task) {
    if (task) {
        sb_reader_close(task->reader);
        sb_tensor_free(&task->tensor);
        free(task->text.data);
        free(task->chunk);
        free(task);
    }
}

void sb_reply_step(sb_reply *reply, int threads) {
    sb_task *task = reply->task;
    const sb_plan *plan = task->tensor.plan;
    size_t wanted = SB_MIN(task->kind->chunk, plan->count - task->position);
    task->filled += sb_read(task->reader, task->position + task->filled, wanted - task->filled,
                            task->chunk + task->filled * plan->draw.dtype->size, threads);
    if (task->filled < wanted) {
        return;
    }
    task->kind->take(task, task->chunk, wanted);
    task->filled = 0;
    task->position += wanted;
    if (task->position < plan->count) {
        return;
    }
    task->position = 0;
    if (++task->pass == task->kind->passes) {
        task->kind->finish(task);
        sb_reply_own_text(reply, &task->text);
        sb_task_free(task);
        reply->task = NULL;
    }
}

double sb_reply_progress(const sb_reply *reply) {
    const sb_task *task = reply->task;
    if (!task) {
        return 1;
    }
    double count = (double)SB_MAX(task->tensor.plan->count, 1);
    return (task->pass + (double)task->position / count) / task->kind->passes;
}
