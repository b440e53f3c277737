#include "api/body/single.h"

#include "api/tensor/cheap.h"

#include <stdlib.h>

enum { HEADER, DATA };

typedef struct {
    sb_segments body;
    uint64_t ends[2];
    sb_text header;
    sb_tensor tensor;
    const sb_reply *source;
    uint64_t source_offset;
    char name[];
} file_body;

static bool open_segment(const sb_segments *body, size_t index, sb_segment *segment) {
    const file_body *file = (const file_body *)body;
    if (index == HEADER) {
        segment->literal = file->header.data;
    } else {
        segment->plan = file->tensor.plan;
        segment->source = file->source;
        segment->source_offset = file->source_offset;
    }
    return true;
}

static sb_part only_part(const sb_segments *body, size_t index) {
    (void)index;
    sb_part part = sb_part_of(&((const file_body *)body)->tensor);
    part.offset = body->ends[HEADER];
    return part;
}

static void free_file(sb_segments *body) {
    file_body *file = (file_body *)body;
    sb_tensor_free(&file->tensor);
    free(file->header.data);
    free(file);
}

static const sb_layout layout = {open_segment, only_part, free_file};

static file_body *make_file(sb_text *header, uint64_t data_size, const char *name) {
    size_t name_size = strlen(name) + 1;
    file_body *file = header->failed ? NULL : malloc(sizeof *file + name_size);
    if (!file) {
        return NULL;
    }
    *file = (file_body){
        .body = {.layout = &layout, .ends = file->ends, .segment_count = 2, .header_count = 1},
        .ends = {header->size, header->size + data_size},
        .header = *header};
    memcpy(file->name, name, name_size);
    *header = (sb_text){0};
    return file;
}

bool sb_body_start(sb_text *header, sb_tensor *tensor, sb_reply *reply, sb_error *error) {
    file_body *file = make_file(header, sb_tensor_bytes(tensor), tensor->name);
    if (!file) {
        return sb_fail_no_memory(error);
    }
    reply->memory_bytes = file->header.capacity + strlen(file->name) + sb_tensor_memory(tensor);
    file->body.parallel = !sb_plan_is_sequential(tensor->plan);
    reply->cheap = sb_share_of_cheap(tensor->plan, reply->size) <= 1;
    file->body.part_count = 1;
    file->body.format = tensor->format;
    file->tensor = *tensor;
    file->tensor.name = file->name;
    *tensor = (sb_tensor){0};
    sb_segments_attach(&file->body, reply);
    /* With its reader made now, no read can fail. */
    return reply->parallel || sb_segments_open(&file->body, DATA) || sb_fail_no_memory(error);
}

bool sb_excerpt_start(sb_text *header, const sb_reply *source, uint64_t offset, uint64_t size,
                      sb_reply *file, sb_error *error) {
    sb_reply_init(file);
    file_body *body = make_file(header, size, "");
    if (!body) {
        free(header->data);
        return sb_fail_no_memory(error);
    }
    body->source = source;
    body->source_offset = offset;
    file->size = body->ends[DATA];
    body->body.parallel = source->parallel;
    sb_segments_attach(&body->body, file);
    return true;
}

const sb_plan *sb_reply_plan(const sb_reply *reply) {
    const sb_segments *body = sb_segments_of(reply);
    return body && body->layout == &layout ? ((const file_body *)body)->tensor.plan : NULL;
}

sb_reader *sb_reply_reader(const sb_reply *reply) {
    return sb_reply_plan(reply) && !reply->parallel ? sb_segments_of(reply)->in_data.reader : NULL;
}
