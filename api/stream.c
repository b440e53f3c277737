#include "api/stream.h"

#include "core/fill/parallel.h"
#include "core/plan/cost.h"

#include <stdlib.h>
#include <string.h>

/* Some 50 microseconds of the slower kernels. */
#define CHEAP_DRAWS 16384
#define DRAWS_PER_TENSOR 256
#define SEQUENTIAL_SLOWDOWN 4

typedef struct {
    sb_tensor tensor;
    uint64_t end; /* in the file */
} part;

struct sb_stream {
    sb_text header;
    sb_reader *reader; /* of a sequential tensor */
    /* The last element that a read ended within: going back for it would mean a replay. */
    uint64_t split_index, split_value;
    size_t count;
    part parts[];
};

bool sb_stream_start(sb_text *header, sb_tensor *tensors, size_t count, sb_reply *reply,
                     sb_error *error) {
    sb_stream *stream = malloc(sizeof *stream + count * sizeof(part));
    if (!stream) {
        return sb_fail_no_memory(error);
    }
    *stream = (sb_stream){.header = *header, .split_index = UINT64_MAX, .count = count};
    *header = (sb_text){0};
    reply->stream = stream;
    uint64_t end = stream->header.size;
    reply->memory_bytes = stream->header.size + count * sizeof(part);
    reply->parallel = !count || !sb_plan_is_sequential(tensors[0].plan);
    double draws = 0;
    for (size_t i = 0; i < count; i++) {
        end += sb_tensor_bytes(&tensors[i]);
        reply->memory_bytes += sb_tensor_memory(&tensors[i]);
        draws += DRAWS_PER_TENSOR + (double)SB_MIN(tensors[i].plan->count, reply->size);
        stream->parts[i] = (part){tensors[i], end};
        tensors[i] = (sb_tensor){0};
    }
    if (!reply->parallel) {
        const sb_plan *plan = stream->parts[0].tensor.plan;
        draws = SEQUENTIAL_SLOWDOWN * ((double)plan->count + sb_replay_draws(plan, 0));
        stream->reader = sb_reader_open(plan);
    }
    reply->cheap = draws <= CHEAP_DRAWS + DRAWS_PER_TENSOR;
    return (!stream->header.failed && (reply->parallel || stream->reader)) ||
           sb_fail_no_memory(error);
}

void sb_stream_free(sb_stream *stream) {
    if (!stream) {
        return;
    }
    sb_reader_close(stream->reader);
    for (size_t i = 0; i < stream->count; i++) {
        sb_tensor_free(&stream->parts[i].tensor);
    }
    free(stream->header.data);
    free(stream);
}

static size_t read_elements(sb_stream *stream, const sb_plan *plan, uint64_t first, size_t count,
                            void *out, int threads) {
    if (stream->reader) {
        return sb_read(stream->reader, first, count, out, threads);
    }
    sb_fill_parallel(plan, first, count, out, threads);
    return count;
}

/* Whole elements, or else part of one. `offset` counts from the tensor's first byte. */
static size_t read_tensor(sb_stream *stream, const sb_plan *plan, uint64_t offset, size_t size,
                          char *out, int threads) {
    size_t width = plan->draw.dtype->size, lead = offset % width;
    uint64_t index = offset / width, value = stream->split_value;
    if (!lead && size >= width) {
        return read_elements(stream, plan, index, size / width, out, threads) * width;
    }
    if (index != stream->split_index && !read_elements(stream, plan, index, 1, &value, 1)) {
        return 0;
    }
    if (stream->reader) {
        stream->split_index = index;
        stream->split_value = value;
    }
    size = SB_MIN(size, width - lead);
    memcpy(out, (char *)&value + lead, size);
    return size;
}

static const part *part_at(const sb_stream *stream, uint64_t offset) {
    size_t low = 0, high = stream->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (stream->parts[middle].end <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return &stream->parts[low];
}

size_t sb_reply_read(const sb_reply *reply, uint64_t offset, size_t size, void *out, int threads) {
    sb_stream *stream = reply->stream;
    size = offset < reply->size ? SB_MIN(size, reply->size - offset) : 0;
    offset += reply->stream_offset;
    size_t done = 0;
    if (offset < stream->header.size) {
        done = SB_MIN(size, stream->header.size - offset);
        memcpy(out, stream->header.data + offset, done);
    }
    while (done < size) {
        uint64_t at = offset + done;
        const part *current = part_at(stream, at);
        size_t wanted = SB_MIN(size - done, current->end - at);
        size_t got = read_tensor(stream, current->tensor.plan,
                                 at - (current->end - sb_tensor_bytes(&current->tensor)), wanted,
                                 (char *)out + done, threads);
        done += got;
        if (stream->reader && got < wanted) {
            break;
        }
    }
    return done;
}
