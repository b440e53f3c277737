#include "api/bundle/planner.h"

#include "api/base/sort.h"
#include "api/bundle/matching.h"
#include "api/formats/safetensors.h"
#include "core/plan/cost.h"

#include <stdlib.h>

/* Widest first keeps every tensor aligned without gaps. */
static int compare_in_file(const void *left, const void *right) {
    const sb_entry *a = left, *b = right;
    int wider = b->form->dtype->bits - a->form->dtype->bits;
    return wider ? wider : strcmp(a->name, b->name);
}

/* Draws keep the program's order, in which they are made in one pass. */
static bool lay_out_data(const sb_context *context, sb_index *index, sb_error *error) {
    sb_body *body = &index->body;
    uint64_t *ends = sb_take(body->segment_count * sizeof *ends, context->arena, error);
    if (!ends ||
        (!index->bundle.is_program && !sb_sort((const void **)index->placed, body->segment_count,
                                               compare_in_file, context->progress, error))) {
        return false;
    }
    body->ends = ends;
    size_t alignment = sb_alignment(body->format, &body->metadata);
    for (size_t i = 0; i < body->segment_count; i++) {
        const sb_form *form = index->placed[i]->form;
        ends[i] = sb_segment_start(body, i) + sb_padded(form ? form->size : 0, alignment);
    }
    return true;
}

static uint64_t memory_held(const sb_context *context, const sb_body *body) {
    return context->arena->bytes + body->metadata.capacity + body->header.capacity;
}

uint64_t sb_bundle_memory(const sb_context *context, const sb_index *index,
                          const sb_bundle_cost *cost) {
    return memory_held(context, &index->body) + cost->reading_memory;
}

/* It is checked even where no file will hold it. */
static bool take_metadata(const sb_context *context, sb_index *index, sb_error *error) {
    const sb_bundle *bundle = &index->bundle;
    sb_body *body = &index->body;
    if (bundle->is_for_gguf && bundle->metadata) {
        return sb_fail(error, "tensors." SB_SAFETENSORS_METADATA,
                       "GGUF has typed keys, which stand in the bundle's own \"metadata\"; move "
                       "these there, or delete them");
    }
    if (bundle->gguf_metadata && body->format == &sb_format_safetensors) {
        return sb_fail(error, "metadata",
                       "metadata is for format gguf; safetensors takes strings, as "
                       "\"" SB_SAFETENSORS_METADATA "\" among the tensors");
    }
    const sb_json *given = bundle->is_for_gguf ? bundle->gguf_metadata : bundle->metadata;
    const sb_format *format = bundle->is_for_gguf ? &sb_format_gguf : &sb_format_indexed;
    bool written =
        !given || (format->container->write_metadata(context, given, &body->metadata, error) &&
                   (!body->metadata.failed || sb_fail_no_memory(error)));
    if (bundle->is_for_gguf && body->format != format) {
        body->metadata.size = 0;
    }
    return written;
}

static bool write_header(const sb_context *context, sb_body *body, sb_error *error) {
    const sb_container *container = body->format->container;
    container->begin(&body->metadata, body->part_count, &body->header);
    for (size_t i = 0; i < body->part_count; i++) {
        sb_part part = body->part(body, i);
        container->add(&part, &body->header);
        if (!sb_go_on_holding(context, memory_held(context, body), error)) {
            return false;
        }
    }
    bool finished = container->finish(&body->header, error);
    sb_pad(&body->header, sb_alignment(body->format, &body->metadata));
    return finished && (!body->header.failed || sb_fail_no_memory(error)) &&
           (!container->check || container->check(context, &body->header, error));
}

static bool check_limits(const sb_context *context, const sb_index *index,
                         const sb_bundle_cost *cost, sb_error *error) {
    const sb_limits *limits = context->limits;
    const char *field = index->bundle.is_program ? "draws" : "tensors";
    /* The offsets may have wrapped around, which the sum of the sizes cannot. */
    sb_uint128 size =
        SB_MAX(index->body.header.size + cost->data_bytes, sb_body_size(&index->body));
    error->status = SB_OK;
    bool fits = sb_check_limit(limits, &limits->response_bytes, size, field, error);
    fits &=
        sb_check_limit(limits, &limits->permutation_elements, cost->held_elements, field, error);
    fits &= sb_check_limit(limits, &limits->replay_draws,
                           (sb_uint128)SB_MIN(cost->replay_work, 0x1p126), field, error);
    fits &= sb_check_memory(limits, sb_bundle_memory(context, index, cost), field, error);
    return fits;
}

bool sb_bundle_plan(const sb_context *context, sb_index *index, bool by_parts, sb_bundle_cost *cost,
                    sb_error *error) {
    return sb_match_rules(context, &index->bundle, error) &&
           sb_survey(context, index, cost, error) && take_metadata(context, index, error) &&
           lay_out_data(context, index, error) &&
           (by_parts || write_header(context, &index->body, error)) &&
           check_limits(context, index, cost, error);
}

static bool hash_segment(const sb_context *context, const sb_index *index, size_t at,
                         sb_sha256 *hash, sb_text *url, sb_error *error) {
    sb_segment segment = {.is_open = true, .index = at};
    bool planned = sb_index_plan(index, &segment, context->progress, error);
    if (planned && index->bundle.is_program) {
        /* No identity starts with the first, so a program's ETag is never that of plain tensors. */
        const uint64_t marks[] = {UINT64_MAX, index->placed[at]->name != NULL,
                                  segment.plan->draw.repeat};
        sb_sha256_add(hash, marks, sizeof marks);
    }
    bool hashed = planned && sb_identity_add(&segment.tensor, hash, url, context->progress, error);
    sb_segment_close(&segment);
    return hashed && sb_go_on(context->progress, error);
}

bool sb_bundle_identify(const sb_context *context, const sb_index *index, sb_etag *etag,
                        sb_error *error) {
    const sb_body *body = &index->body;
    sb_sha256 hash;
    sb_sha256_begin(&hash);
    sb_text url = {0};
    bool hashed =
        sb_hash_bytes(&hash, body->header.data, body->header.size, context->progress, error);
    for (size_t i = 0; hashed && i < body->segment_count; i++) {
        hashed = hash_segment(context, index, i, &hash, &url, error);
    }
    free(url.data);
    *etag = sb_identity_finish(&hash);
    return hashed;
}

bool sb_bundle_check_range(const sb_context *context, const sb_index *index, uint64_t offset,
                           sb_error *error) {
    const sb_body *body = &index->body;
    if (offset < body->header.size) {
        return true;
    }
    offset -= body->header.size;
    sb_segment segment = {.is_open = true, .index = sb_segment_at(body, offset)};
    bool planned = sb_index_plan(index, &segment, context->progress, error);
    double work = body->chained ? (double)index->positions[segment.index] : 0;
    if (planned) {
        uint64_t first =
            sb_element_at_byte(&segment.tensor, offset - sb_segment_start(body, segment.index));
        work += sb_replay_work(segment.plan, SB_MIN(first, segment.plan->count));
    }
    sb_segment_close(&segment);
    const sb_limits *limits = context->limits;
    return planned && sb_check_limit(limits, &limits->replay_draws,
                                     (sb_uint128)SB_MIN(work, 0x1p126), "Range", error);
}
