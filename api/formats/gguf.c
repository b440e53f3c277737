/* Writing GGUF. Metadata is kept as a header without tensors, followed by its alignment. */
#include "api/formats/gguf.h"

#define TENSOR_COUNT_AT 8

static size_t alignment_in(const sb_text *metadata) {
    uint32_t alignment;
    memcpy(&alignment, metadata->data + metadata->size - sizeof alignment, sizeof alignment);
    return alignment;
}

/* The keys are checked as they are read back, so that the rules see what a loader will. */
static bool write_metadata(const sb_context *context, const sb_json *given, sb_text *metadata,
                           sb_error *error) {
    sb_gguf_header header;
    if (!sb_gguf_write_keys(context, given, metadata, error)) {
        return false;
    }
    sb_gguf_source written = {.bytes = metadata->data, .size = metadata->size};
    if (!sb_gguf_list(context, &written, &header, error)) {
        error->status = error->status == SB_UNREADABLE ? SB_INVALID : error->status;
        return sb_fail_within(error, "metadata");
    }
    bool valid = sb_gguf_check_keys(context, &header, error);
    sb_gguf_add_number(metadata, header.alignment, sizeof(uint32_t));
    return valid;
}

static void begin(const sb_text *metadata, size_t part_count, sb_text *header) {
    if (!metadata->size) {
        sb_gguf_add_start(header, part_count, 0);
        return;
    }
    sb_text_add_bytes(header, metadata->data, metadata->size - sizeof(uint32_t));
    if (!header->failed) {
        memcpy(header->data + TENSOR_COUNT_AT, &(uint64_t){part_count}, sizeof(uint64_t));
    }
}

static void add(const sb_part *part, sb_text *header) {
    sb_shape shape = sb_shape_in_weights(part->block, part->shape);
    sb_gguf_add_string(header, part->name);
    sb_gguf_add_number(header, (uint64_t)shape.rank, 4);
    for (int axis = shape.rank; axis-- > 0;) {
        sb_gguf_add_number(header, (uint64_t)shape.dims[axis], 8);
    }
    sb_gguf_add_number(
        header, part->block ? part->block->gguf_number : (unsigned)sb_gguf_number(part->dtype), 4);
    sb_gguf_add_number(header, part->offset, 8);
}

static bool finish(sb_text *header, sb_error *error) {
    return !header->failed || sb_fail_no_memory(error);
}

static bool check(const sb_context *context, const sb_text *written, sb_error *error) {
    sb_arena passing = {0};
    sb_gguf_header header;
    sb_gguf_source source = {.bytes = written->data, .size = written->size};
    bool valid = sb_gguf_list(&(sb_context){context->limits, context->progress, &passing}, &source,
                              &header, error) &&
                 sb_gguf_check_tensors(&header, error);
    sb_arena_free(&passing);
    return valid;
}

static void write_header(const sb_part *part, sb_text *header) {
    sb_gguf_add_start(header, 1, 0);
    add(part, header);
    sb_pad(header, SB_GGUF_USUAL_ALIGNMENT);
}

static bool carries(const sb_dtype *dtype) {
    return sb_gguf_number(dtype) >= 0;
}

static const sb_container container = {
    SB_GGUF_USUAL_ALIGNMENT, write_metadata, begin, add, finish, alignment_in, check};

const sb_format sb_format_gguf = {.name = "gguf",
                                  .content_type = "application/octet-stream",
                                  .carries_name = true,
                                  .carries = carries,
                                  .check = sb_gguf_check_part,
                                  .write_header = write_header,
                                  .container = &container};
