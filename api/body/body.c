#include "api/body/body.h"

#include "core/fill/bytes.h"
#include "core/fill/reader.h"
#include "core/platform/clock.h"

#include <stdlib.h>

void sb_segment_close(sb_segment *segment) {
    if (segment->is_open) {
        sb_reader_close(segment->reader);
        sb_tensor_free(&segment->tensor);
        sb_arena_free(&segment->arena);
        free(segment->resume);
        segment->is_open = false;
    }
}

/* Takes `resume` over. */
static bool open_segment(const sb_body *body, size_t index, sb_checkpoint *resume,
                         sb_segment *segment) {
    sb_segment_close(segment);
    *segment = (sb_segment){.is_open = true, .index = index, .resume = resume};
    if (body->plan(body, segment) && (!sb_plan_is_sequential(segment->plan) ||
                                      (segment->reader = sb_reader_open(segment->plan)))) {
        return true;
    }
    sb_segment_close(segment);
    return false;
}

bool sb_body_open(sb_body *body) {
    return open_segment(body, 0, NULL, &body->kept);
}

void sb_body_free(sb_body *body) {
    if (body) {
        sb_segment_close(&body->kept);
        free(body->header.data);
        free(body->metadata.data);
        body->free(body);
    }
}

size_t sb_segment_at(const sb_body *body, uint64_t offset) {
    size_t low = 0, high = body->segment_count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (body->ends[middle] <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Gets nearer to segment `index`. A chain is walked from its start, or from the open segment. */
static bool approach(const sb_body *body, size_t index, sb_segment *segment) {
    if (!body->chained || !segment->is_open || segment->index > index) {
        return open_segment(body, body->chained ? 0 : index, NULL, segment);
    }
    if (!sb_reader_finish(segment->reader)) {
        return true;
    }
    sb_checkpoint *resume = sb_reader_checkpoint(segment->reader);
    return resume && open_segment(body, segment->index + 1, resume, segment);
}

/* From within one segment. It writes nothing while it is on its way there. */
static size_t read_data(const sb_body *body, uint64_t offset, size_t size, char *out, int threads,
                        sb_segment *segment) {
    size_t index = sb_segment_at(body, offset);
    if (!(segment->is_open && segment->index == index) && !approach(body, index, segment)) {
        return SB_READ_FAILED;
    }
    if (segment->index != index) {
        return 0;
    }
    uint64_t at = offset - sb_segment_start(body, index), data = sb_plan_bytes(segment->plan);
    if (at < data) {
        return sb_read_bytes(segment->plan, segment->reader, at, SB_MIN(size, data - at), out,
                             threads);
    }
    size = SB_MIN(size, body->ends[index] - offset);
    memset(out, 0, size);
    return size;
}

size_t sb_body_read(sb_body *body, uint64_t offset, size_t size, void *out, int threads) {
    const sb_text *header = &body->header;
    size_t done = offset < header->size ? SB_MIN(size, header->size - offset) : 0;
    if (done) {
        memcpy(out, header->data + offset, done);
    }
    sb_segment own;
    own.is_open = false;
    for (uint64_t turn_end = sb_turn_end(); done < size;) {
        size_t got = read_data(body, offset + done - header->size, size - done, (char *)out + done,
                               threads, body->parallel ? &own : &body->kept);
        done = got == SB_READ_FAILED ? got : done + got;
        if (done < size && sb_nanoseconds() > turn_end) {
            break;
        }
    }
    sb_segment_close(&own);
    return done;
}
