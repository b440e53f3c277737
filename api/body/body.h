/* A body is a header and then a row of segments, any part of which is made when it is read. A
 * segment is a tensor of any engine, and the zeros that its format puts after it. */
#ifndef SB_API_BODY_BODY_H
#define SB_API_BODY_BODY_H

#include "api/base/text.h"
#include "api/tensor/tensor.h"

#define SB_READ_FAILED SIZE_MAX

typedef struct {
    bool is_open;
    size_t index;
    sb_checkpoint *resume; /* in a chain, where the segment before it left the generator */
    const sb_plan *plan;
    sb_reader *reader; /* for a sequential plan */

    /* What had to be made for the plan, which is freed when reading moves on. */
    sb_tensor tensor;
    sb_arena arena;
} sb_segment;

/* What the files are called if the body goes into a folder. What was not asked for is zero. */
typedef struct {
    const char *stem, *variant; /* of a safetensors checkpoint */
    size_t shards;
    const char *numbered; /* a file per tensor is called this, and the tensor's `listed_at` */
} sb_file_names;

/* A single tensor's body and a bundle's each have this as their first member. */
typedef struct sb_body sb_body;
struct sb_body {
    /* Sets the segment's plan. Any thread may call it. Returns false if memory runs out. */
    bool (*plan)(const sb_body *body, sb_segment *segment);
    /* Parts stand in the body's order. Reading them in that order costs what reading it does. */
    sb_part (*part)(const sb_body *body, size_t index);
    /* Where a part stands among those of the request. It is NULL for a single tensor. */
    size_t (*listed_at)(const sb_body *body, size_t index);
    void (*free)(sb_body *body);

    const sb_format *format;
    sb_file_names files;
    sb_text header;
    sb_text metadata;     /* a bundle's, as its format writes it */
    const uint64_t *ends; /* of each segment, counted from the header's end */
    size_t segment_count, part_count;
    bool parallel; /* it may be read at any offset, by several threads at once */
    bool chained;  /* each segment goes on from the generator of the one before */

    sb_segment kept; /* between two reads, if it is not parallel */
};

/* Writes up to `size` bytes from `offset`, and returns how many. It stops after about a turn, so
 * call again for the rest. A parallel body writes at least one byte. A bundle's returns
 * SB_READ_FAILED if memory runs out. */
size_t sb_body_read(sb_body *body, uint64_t offset, size_t size, void *out, int threads);

/* The segment that holds a byte, and where a segment starts. Both count from the header's end. */
size_t sb_segment_at(const sb_body *body, uint64_t offset);

static inline uint64_t sb_segment_start(const sb_body *body, size_t index) {
    return index ? body->ends[index - 1] : 0;
}

static inline uint64_t sb_body_size(const sb_body *body) {
    return body->header.size + sb_segment_start(body, body->segment_count);
}

/* Frees what it holds, if it is open. */
void sb_segment_close(sb_segment *segment);

/* Opens the first segment ahead of the first read. Returns false if memory runs out. */
bool sb_body_open(sb_body *body);

/* Takes NULL. */
void sb_body_free(sb_body *body);

#endif
