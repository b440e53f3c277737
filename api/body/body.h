/* A body is a row of segments, any part of which is made when it is read. A segment is a literal, a
 * tensor of any engine, or a stretch of another body. */
#ifndef SB_API_BODY_BODY_H
#define SB_API_BODY_BODY_H

#include "api/base/arena.h"
#include "api/base/text.h"
#include "api/formats/part.h"
#include "api/reply/reply.h"

typedef struct {
    sb_checkpoint *resume; /* given: in a chain, where the tensor before it left the generator */

    /* One of these three is set. */
    const char *literal;
    const sb_plan *plan;
    const sb_reply *source;
    uint64_t source_offset;

    /* What had to be made for it, which is freed when reading moves on. */
    sb_text text;
    sb_tensor tensor;
    sb_arena arena; /* entered while it is opened */
} sb_segment;

typedef struct sb_segments sb_segments;

/* A way to lay a body out. */
typedef struct {
    /* Fills a new segment in. Any thread may call it. Returns false if memory runs out. */
    bool (*open)(const sb_segments *body, size_t index, sb_segment *segment);
    sb_part (*part)(const sb_segments *body, size_t index);
    void (*free)(sb_segments *body);
} sb_layout;

/* The open segment, between two reads of a body that is not parallel. */
typedef struct {
    bool is_open;
    size_t index;
    sb_segment segment;
    sb_reader *reader;
} sb_cursor;

/* Each layout has this as the first member of its own struct. */
struct sb_segments {
    sb_body base;
    const sb_layout *layout;
    const uint64_t *ends; /* of each segment */
    size_t segment_count;
    size_t header_count; /* the literals that come before all other segments */
    size_t part_count;
    const sb_format *format;
    const char *metadata; /* the member of a safetensors header, or NULL */
    bool parallel; /* no tensor needs its plan or its reader kept from one read to the next */
    bool chained;  /* after the header, each tensor goes on from the generator of the one before */
    sb_cursor in_header, in_data;
};

/* Gives the reply this body, whose members from `layout` to `chained` are set. */
void sb_segments_attach(sb_segments *body, sb_reply *reply);

/* NULL if the reply has no body. */
static inline sb_segments *sb_segments_of(const sb_reply *reply) {
    return (sb_segments *)reply->body;
}

/* The segment that holds a byte of the body. */
size_t sb_segment_at(const sb_segments *body, uint64_t offset);

/* Opens a segment ahead of the first read. Returns false if memory runs out. */
bool sb_segments_open(sb_segments *body, size_t index);

#endif
