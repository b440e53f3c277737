#include "api/body/body.h"

#include "api/step.h"
#include "core/fill/bytes.h"
#include "core/fill/reader.h"

#include <stdlib.h>
#include <string.h>

static void close_cursor(sb_cursor *cursor) {
    if (cursor->is_open) {
        sb_reader_close(cursor->reader);
        sb_tensor_free(&cursor->segment.tensor);
        sb_arena_free(&cursor->segment.arena);
        free(cursor->segment.text.data);
        free(cursor->segment.resume);
        cursor->is_open = false;
    }
}

/* Takes `resume` over. */
static bool open_cursor(const sb_segments *body, size_t index, sb_checkpoint *resume,
                        sb_cursor *cursor) {
    close_cursor(cursor);
    *cursor = (sb_cursor){.is_open = true, .index = index, .segment.resume = resume};
    sb_segment *segment = &cursor->segment;
    sb_arena *outer = sb_arena_enter(&segment->arena);
    bool opened = body->layout->open(body, index, segment);
    sb_arena_enter(outer);
    if (opened && segment->plan && sb_plan_is_sequential(segment->plan)) {
        cursor->reader = sb_reader_open(segment->plan);
        opened = cursor->reader;
    }
    if (!opened) {
        close_cursor(cursor);
    }
    return opened;
}

/* One step towards the segment. A chain is walked from its start, or from where the cursor is. */
static sb_outcome approach(const sb_segments *body, size_t index, sb_cursor *cursor) {
    if (cursor->is_open && cursor->index == index) {
        return SB_FINISHED;
    }
    size_t next = body->chained ? SB_MIN(index, body->header_count) : index;
    sb_checkpoint *resume = NULL;
    if (next < index && cursor->is_open && cursor->index < index) {
        if (!sb_reader_finish(cursor->reader)) {
            return SB_UNFINISHED;
        }
        next = cursor->index + 1;
        resume = sb_reader_checkpoint(cursor->reader);
        if (!resume) {
            return SB_FAILED;
        }
    }
    return !open_cursor(body, next, resume, cursor) ? SB_FAILED
           : next == index                          ? SB_FINISHED
                                                    : SB_UNFINISHED;
}

static sb_cursor *cursor_for(sb_segments *body, size_t index) {
    return index < body->header_count ? &body->in_header : &body->in_data;
}

bool sb_segments_open(sb_segments *body, size_t index) {
    return open_cursor(body, index, NULL, cursor_for(body, index));
}

static void free_body(sb_body *base) {
    sb_segments *body = (sb_segments *)base;
    close_cursor(&body->in_header);
    close_cursor(&body->in_data);
    body->layout->free(body);
}

static size_t read_segment(sb_cursor *cursor, uint64_t offset, size_t size, char *out,
                           int threads) {
    const sb_segment *segment = &cursor->segment;
    if (segment->plan) {
        return sb_read_bytes(segment->plan, cursor->reader, offset, size, out, threads);
    }
    if (segment->source) {
        return sb_reply_read(segment->source, segment->source_offset + offset, size, out, threads);
    }
    memcpy(out, segment->literal + offset, size);
    return size;
}

size_t sb_segment_at(const sb_segments *body, uint64_t offset) {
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

static size_t read_body(sb_body *base, uint64_t offset, size_t size, void *out, int threads) {
    sb_segments *body = (sb_segments *)base;
    uint64_t deadline = sb_step_deadline();
    sb_cursor own;
    own.is_open = false;
    size_t done = 0;
    while (done < size) {
        uint64_t at = offset + done;
        size_t index = sb_segment_at(body, at);
        sb_cursor *cursor = body->parallel ? &own : cursor_for(body, index);
        sb_outcome outcome = approach(body, index, cursor);
        size_t got = outcome == SB_UNFINISHED ? 0
                     : outcome == SB_FINISHED
                         ? read_segment(cursor, at - (index ? body->ends[index - 1] : 0),
                                        SB_MIN(size - done, body->ends[index] - at),
                                        (char *)out + done, threads)
                         : SB_READ_FAILED;
        done = got == SB_READ_FAILED ? got : done + got;
        if (done < size && sb_nanoseconds() > deadline) {
            break;
        }
    }
    close_cursor(&own);
    return done;
}

void sb_segments_attach(sb_segments *body, sb_reply *reply) {
    body->base = (sb_body){read_body, free_body};
    reply->body = &body->base;
    reply->parallel = body->parallel;
}
