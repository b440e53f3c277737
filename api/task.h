/* A reply whose text is made from a tensor's values, a chunk at a time. Chunks always fall at the
 * same places, so the text cannot depend on threads or timing. */
#ifndef SB_API_TASK_H
#define SB_API_TASK_H

#include "api/reply.h"
#include "api/tensor.h"
#include "api/text.h"

typedef struct sb_task sb_task;

typedef struct {
    int passes;   /* over the tensor */
    size_t chunk; /* elements a step */
    size_t state_size;
    /* Checks the limits, and bounds the text's size. */
    bool (*measure)(const sb_limits *limits, const sb_tensor *tensor, uint64_t *text_bound,
                    sb_error *error);
    void (*begin)(sb_task *task);
    void (*take)(sb_task *task, const void *values, size_t count);
    void (*finish)(sb_task *task);
} sb_task_kind;

struct sb_task {
    sb_steps steps;
    const sb_task_kind *kind;
    sb_tensor tensor;
    sb_text text;
    int pass;
    uint64_t position; /* of the chunk being taken */
    sb_reader *reader;
    char *chunk;
    size_t filled;
    _Alignas(16) char state[]; /* the kind's own; starts as zeros */
};

/* What such a task occupies. */
uint64_t sb_task_memory(const sb_task_kind *kind, const sb_tensor *tensor, uint64_t text_bound);

/* Takes the tensor over, whatever the outcome. All memory is claimed here. */
bool sb_task_start(const sb_task_kind *kind, sb_tensor *tensor, uint64_t text_bound,
                   sb_reply *reply, sb_error *error);

#endif
