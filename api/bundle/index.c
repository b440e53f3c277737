#include "api/bundle/index.h"

#include "api/formats/format.h"
#include "api/formats/safetensors.h"

#include <stdlib.h>

bool sb_index_plan(const sb_index *index, size_t place, const sb_checkpoint *resume,
                   sb_tensor *tensor, sb_error *error) {
    const sb_bundle *bundle = &index->bundle;
    const sb_entry *entry = index->placed[place];
    sb_own_fields own;
    sb_decoded decoded;
    *tensor = (sb_tensor){0};
    if (!sb_bundle_read_entry(bundle, entry, &own, error) ||
        !sb_bundle_decode(bundle, entry, &own, &decoded, error)) {
        return false;
    }
    decoded.spec.resume = resume;
    if (entry->follows && !index->body.chained) {
        decoded.spec.offset = index->positions[place];
    }
    bool planned = sb_tensor_plan_decoded(&decoded, tensor, error);
    tensor->format = &sb_format_safetensors;
    return planned;
}

static sb_part part_at(const sb_segments *body, size_t part_index) {
    const sb_index *index = (const sb_index *)body;
    size_t place = index->parts ? index->parts[part_index] : part_index;
    const sb_form *form = index->placed[place]->form;
    sb_part part = {.name = index->placed[place]->name,
                    .dtype = form->dtype,
                    .shape.rank = (int)form->rank,
                    .size = form->size,
                    .offset = index->ends[body->header_count + place - 1]};
    memcpy(part.shape.dims, form->dims, form->rank * sizeof *form->dims);
    return part;
}

void sb_index_describe(const sb_index *index, size_t part_index, sb_text *piece) {
    const sb_segments *body = &index->body;
    sb_part part = part_at(body, part_index);
    sb_safetensors_add(body->format, &part, part.offset - index->ends[body->header_count - 1],
                       part_index || body->metadata, piece);
}

static bool open_segment(const sb_segments *body, size_t at, sb_segment *segment) {
    const sb_index *index = (const sb_index *)body;
    if (at >= body->header_count) {
        sb_error error;
        bool planned = sb_index_plan(index, at - body->header_count, segment->resume,
                                     &segment->tensor, &error);
        segment->plan = segment->tensor.plan;
        return planned;
    }
    if (at && at <= body->part_count) {
        sb_index_describe(index, at - 1, &segment->text);
        segment->literal = segment->text.data;
    } else {
        segment->literal = at ? index->closing.data : index->opening.data;
    }
    return !segment->text.failed;
}

void sb_index_release(sb_index *index) {
    free(index->metadata.data);
    free(index->opening.data);
    free(index->closing.data);
}

static void free_index(sb_segments *body) {
    sb_index *index = (sb_index *)body;
    sb_arena arena = index->arena;
    sb_index_release(index);
    sb_arena_free(&arena);
}

const sb_layout sb_index_layout = {open_segment, part_at, free_index};
