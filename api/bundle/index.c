#include "api/bundle/index.h"

bool sb_index_plan(const sb_index *index, sb_segment *segment, sb_progress *progress,
                   sb_error *error) {
    const sb_bundle *bundle = &index->bundle;
    const sb_entry *entry = index->placed[segment->index];
    sb_own_fields own;
    sb_decoded decoded;
    if (!sb_bundle_read_entry(bundle, entry, &own, &segment->arena, error) ||
        !sb_bundle_decode(bundle, entry, &own, &decoded, &segment->arena, error)) {
        return false;
    }
    decoded.spec.resume = segment->resume;
    decoded.spec.progress = progress;
    if (entry->follows && !index->body.chained) {
        decoded.spec.offset = index->positions[segment->index];
    }
    bool planned = sb_tensor_plan(&decoded, &segment->tensor, error);
    segment->tensor.format = &sb_format_safetensors; /* in any bundle's ETag */
    segment->plan = segment->tensor.plan;
    return planned;
}

static bool plan_to_read(const sb_body *body, sb_segment *segment) {
    sb_error unread;
    return sb_index_plan((const sb_index *)body, segment, NULL, &unread);
}

static sb_part part_at(const sb_body *body, size_t part_index) {
    const sb_index *index = (const sb_index *)body;
    size_t segment = index->parts ? index->parts[part_index] : part_index;
    const sb_form *form = index->placed[segment]->form;
    sb_part part = {.name = index->placed[segment]->name,
                    .dtype = form->dtype,
                    .block = form->block,
                    .shape.rank = (int)form->rank,
                    .size = form->size,
                    .offset = sb_segment_start(body, segment)};
    memcpy(part.shape.dims, form->dims, form->rank * sizeof *form->dims);
    return part;
}

static size_t listed_at(const sb_body *body, size_t part_index) {
    const sb_index *index = (const sb_index *)body;
    return index->parts ? part_index : (size_t)(index->placed[part_index] - index->bundle.entries);
}

static void free_index(sb_body *body) {
    sb_arena arena = ((sb_index *)body)->arena;
    sb_arena_free(&arena);
}

sb_index *sb_index_create(sb_arena *arena, sb_error *error) {
    sb_index *index = sb_take(sizeof *index, arena, error);
    if (index) {
        *index = (sb_index){
            .body = {
                .plan = plan_to_read, .part = part_at, .listed_at = listed_at, .free = free_index}};
    }
    return index;
}
