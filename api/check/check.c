#include "api/check/check.h"

#include "api/base/escape.h"
#include "core/base/shape.h"

#define MOST_TENSORS_SHOWN 20
#define PIECE_BYTES ((size_t)4 << 20)

typedef struct {
    const sb_reply *reply;
    const sb_stored_file *file;
    sb_progress *progress;
    sb_verdict *verdict;
    char *piece;
    bool *is_taken; /* for each tensor of the file */
    uint64_t bytes, bytes_done;
} comparison;

uint64_t sb_check_raw_size(const sb_reply *reply) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < reply->body->part_count; i++) {
        bytes += reply->body->part(reply->body, i).size;
    }
    return bytes;
}

static bool tally_part(comparison *work, sb_tally *tally, sb_error *error) {
    const sb_part *part = tally->part;
    for (uint64_t offset = 0; offset < part->size; offset += PIECE_BYTES) {
        size_t size = SB_MIN(part->size - offset, PIECE_BYTES);
        for (size_t done = 0, got; done < size; done += got) {
            got = sb_reply_read(work->reply, part->offset + offset + done, size - done,
                                work->piece + done, work->progress->threads);
            if (got == SB_READ_FAILED) {
                return sb_fail_no_memory(error);
            }
            work->bytes_done += got;
            work->progress->fraction = (double)work->bytes_done / (double)work->bytes;
            if (!sb_go_on(work->progress, error)) {
                return false;
            }
        }
        sb_tally_add(tally, offset, work->piece, size);
    }
    return true;
}

/* `name` may be NULL, and so may one of the next two. */
static void report_difference(const char *name, const char *mismatch, const sb_tally *tally,
                              sb_text *report) {
    if (name) {
        sb_text_add_escaped_json_string(report, name);
        sb_text_add(report, ": ");
    }
    if (mismatch) {
        sb_text_add_escaped(report, mismatch);
    } else {
        sb_tally_describe(tally, report);
    }
    sb_text_add(report, "\n");
}

static bool compare_part(comparison *work, const sb_part *part, sb_error *error) {
    sb_verdict *found = work->verdict;
    bool is_bundle = work->reply->is_bundle;
    sb_tally tally = {.part = part,
                      .stored = sb_check_counterpart(work->file, part, is_bundle),
                      .tolerance = found->tolerance};
    sb_error mismatch;
    bool fits = tally.stored ? sb_check_kind(tally.stored, part, &mismatch)
                             : sb_fail(&mismatch, NULL, "the file has no tensor of this name");
    if (fits && !tally_part(work, &tally, error)) {
        return false;
    }
    if ((!fits || tally.differing) && ++found->differing <= MOST_TENSORS_SHOWN) {
        report_difference(work->file->count != 1 || is_bundle ? part->name : NULL,
                          fits ? NULL : mismatch.detail, &tally, &found->report);
    }
    found->elements += sb_shape_count(&part->shape);
    found->most_ulp = SB_MAX(found->most_ulp, tally.most_ulp);
    if (tally.stored) {
        work->is_taken[tally.stored - work->file->tensors] = true;
    }
    return sb_go_on(work->progress, error);
}

static void add_count(sb_text *text, const char *before, uint64_t count, const char *noun) {
    sb_text_add(text, before);
    sb_text_add_integer(text, count);
    sb_text_add(text, noun);
    sb_text_add(text, count == 1 || !*noun ? "" : "s");
}

static void conclude(sb_verdict *found, size_t parts) {
    sb_text *report = &found->report;
    found->agrees = !found->differing && (found->is_subset || !found->surplus);
    if (found->agrees) {
        add_count(report, "same: ", found->elements, " element");
        add_count(report, " in ", parts, " tensor");
        if (found->tolerance == SB_BIT_FOR_BIT) {
            sb_text_add(report, ", bit for bit\n");
        } else {
            add_count(report, ", at most ", found->most_ulp, "");
            sb_text_add(report, " ulp apart\n");
        }
    } else if (found->differing && parts > 1) {
        sb_text_add_integer(report, found->differing);
        add_count(report, " of ", parts, " tensor");
        sb_text_add(report, found->differing > MOST_TENSORS_SHOWN
                                ? " differ; only the first are shown\n"
                                : " differ\n");
    }
    if (found->surplus) {
        add_count(report, "not compared: ", found->surplus, " tensor");
        sb_text_add(report, " that only the file has");
        sb_text_add(report, found->is_subset ? "\n" : "; --subset allows that\n");
    }
}

bool sb_check(const sb_context *context, const sb_reply *reply, const sb_stored_file *file,
              sb_verdict *verdict, sb_error *error) {
    comparison work = {reply, file, context->progress, verdict, .bytes = sb_check_raw_size(reply)};
    work.piece = sb_take(SB_MIN(work.bytes, PIECE_BYTES), context->arena, error);
    work.is_taken = sb_take(file->count, context->arena, error);
    if (!work.piece || !work.is_taken ||
        !sb_go_on_holding(context, context->arena->bytes + reply->memory_bytes, error)) {
        return false;
    }
    memset(work.is_taken, 0, file->count);
    for (size_t i = 0; i < reply->body->part_count; i++) {
        sb_part part = reply->body->part(reply->body, i);
        if (!compare_part(&work, &part, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < file->count; i++) {
        if (!work.is_taken[i] && ++verdict->surplus <= MOST_TENSORS_SHOWN && !verdict->is_subset) {
            report_difference(file->tensors[i].name, "the request has no tensor of this name", NULL,
                              &verdict->report);
        }
    }
    conclude(verdict, reply->body->part_count);
    return !verdict->report.failed || sb_fail_no_memory(error);
}
