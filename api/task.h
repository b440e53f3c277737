/* A reply whose text is made from a tensor's bytes, a chunk at a time. The next chunk is made while
 * the last is taken. Chunks always fall at the same places, so the text cannot depend on threads or
 * timing. */
#ifndef SB_API_TASK_H
#define SB_API_TASK_H

#include "api/base/text.h"
#include "api/reply/reply.h"
#include "api/tensor/tensor.h"

typedef struct sb_task sb_task;

typedef struct {
    size_t chunk_bytes; /* a multiple of every element's size */
    int passes;         /* over the tensor */
    size_t jobs;        /* that take a chunk side by side; the first should be the longest */
    /* Checks the limits, and bounds the text's size. */
    bool (*measure)(const sb_limits *limits, const sb_tensor *tensor, uint64_t *text_bound,
                    sb_error *error);
    size_t (*state_size)(const sb_tensor *tensor); /* optional */
    void (*begin)(sb_task *task);
    void (*take)(sb_task *task, size_t job);
    /* Optional. Runs when all of a chunk's jobs are done, and returns true to end its pass there.
     */
    bool (*settle)(sb_task *task);
    void (*finish)(sb_task *task);
} sb_task_kind;

typedef struct {
    int pass;
    uint64_t offset; /* in the tensor's bytes */
    size_t size;
    char *bytes;
} sb_chunk;

struct sb_task {
    sb_steps steps;
    const sb_task_kind *kind;
    sb_tensor tensor;
    sb_text text;
    sb_chunk chunk; /* being taken; its size is 0 while there is none */

    sb_chunk next; /* being made */
    size_t filled;
    _Atomic size_t jobs_begun; /* on those two chunks */
    sb_reader *reader;
    char *buffers;
    _Alignas(16) char state[]; /* the kind's own; starts as zeros */
};

/* What such a task occupies. */
uint64_t sb_task_memory(const sb_task_kind *kind, const sb_tensor *tensor, uint64_t text_bound);

/* Takes the tensor over, whatever the outcome. All memory is claimed here. */
bool sb_task_start(const sb_task_kind *kind, sb_tensor *tensor, uint64_t text_bound,
                   sb_reply *reply, sb_error *error);

#endif
