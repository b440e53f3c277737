#include "core/fill/stage.h"

#include "core/fill/region.h"

#include <string.h>

/* With fewer than one element in this many, it is cheaper to draw only those. */
#define SPARSE 16

static inline __attribute__((always_inline)) void
scatter(size_t size, const uint16_t *places, size_t count, const char *from, char *to) {
    for (size_t i = 0; i < count; i++) {
        memcpy(to + places[i] * size, from + i * size, size);
    }
}

static void draw_marked(const sb_draw *draw, const sb_tile *tile, const sb_mask *mask, size_t count,
                        void *values) {
    uint16_t places[SB_TILE / SPARSE + SB_MASK_LIST_SLACK];
    SB_KERNEL(sb_mask_list)(mask, places);
    sb_tile marked;
    sb_tile_clear(&marked);
    const sb_span *span = tile->spans;
    for (size_t i = 0, span_at = 0; i < count; i++) {
        while (places[i] >= span_at + span->length) {
            span_at += span++->length;
        }
        sb_tile_add(&marked, span->first + (places[i] - span_at), 1);
    }
    sb_tile_buffer drawn;
    sb_tile_draw(draw, &marked, drawn.bytes);
    SB_WITH_CONSTANT_SIZE(sb_draw_dtype(draw)->size, scatter, places, count, drawn.bytes, values);
}

static void apply_patch(const sb_patch *patch, const sb_tile *tile, void *values) {
    const sb_draw *draw = &patch->values;
    sb_mask mask;
    sb_region_mask(patch, tile, &mask);
    size_t count = SB_KERNEL(sb_mask_count)(&mask);
    if (count && draw->sampler->fill_quads && count * SPARSE < tile->count) {
        draw_marked(draw, tile, &mask, count, values);
    } else if (count) {
        sb_tile_buffer drawn;
        sb_tile_draw(draw, tile, drawn.bytes);
        SB_KERNEL(sb_mask_copy)(&mask, sb_draw_dtype(draw)->size, tile->count, drawn.bytes, values);
    }
}

void sb_stage_run(const sb_plan *plan, const sb_tile *tile, void *values, void *out) {
    const sb_draw *draw = &plan->draw;
    const sb_dtype *drawn = sb_draw_dtype(draw);
    bool is_aligned = !((uintptr_t)out & (sb_dtype_part(plan->dtype)->size - 1));
    sb_tile_buffer encoded, cast;
    if (draw->working != draw->dtype) {
        void *to = is_aligned && plan->dtype == drawn ? out : encoded.bytes;
        sb_tile_encode(draw, tile, values, to);
        values = to;
    }
    if (plan->step_count) {
        sb_apply_steps(&plan->engine->arithmetic, plan->steps, plan->step_count, drawn, tile->count,
                       values);
    }
    for (size_t i = 0; i < plan->patch_count; i++) {
        apply_patch(&plan->patches[i], tile, values);
    }
    if (plan->dtype != drawn) {
        void *to = is_aligned ? out : cast.bytes;
        bool minds_edges = plan->corrections & SB_CORRECTED_CAST;
        sb_cast((sb_casting){sb_draw_cast_rule(&plan->draw), drawn, plan->dtype, minds_edges},
                values, tile->count, to);
        values = to;
    }
    if (values != out) {
        memcpy(out, values, tile->count * plan->dtype->size);
    }
}
