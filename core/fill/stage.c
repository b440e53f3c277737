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

SB_OWN_FRAME void draw_marked(const sb_draw *draw, const sb_tile *tile, const sb_mask *mask,
                              size_t count, void *values) {
    uint16_t places[SB_TILE / SPARSE + SB_MASK_LIST_SLACK];
    SB_KERNEL(sb_mask_list)(mask, places);
    sb_span spans[SB_TILE / SPARSE];
    sb_tile marked = {.spans = spans};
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

SB_OWN_FRAME void draw_masked(const sb_draw *draw, const sb_tile *tile, const sb_mask *mask,
                              void *values) {
    sb_tile_buffer drawn;
    sb_tile_draw(draw, tile, drawn.bytes);
    SB_KERNEL(sb_mask_copy)(mask, sb_draw_dtype(draw)->size, tile->count, drawn.bytes, values);
}

static void apply_patch(const sb_patch *patch, const sb_tile *tile, void *values) {
    const sb_draw *draw = &patch->values;
    sb_mask mask;
    sb_region_mask(patch, tile, &mask);
    size_t count = SB_KERNEL(sb_mask_count)(&mask);
    if (count && draw->sampler->fill_quads && count * SPARSE < tile->count) {
        draw_marked(draw, tile, &mask, count, values);
    } else if (count) {
        draw_masked(draw, tile, &mask, values);
    }
}

static void cast(const sb_plan *plan, const void *values, size_t count, void *out) {
    bool minds_edges = plan->corrections & SB_CORRECTED_CAST;
    sb_cast((sb_casting){sb_draw_cast_rule(&plan->draw), sb_draw_dtype(&plan->draw), plan->dtype,
                         minds_edges},
            values, count, out);
}

SB_OWN_FRAME void cast_to_unaligned(const sb_plan *plan, const void *values, size_t count,
                                    void *out) {
    _Alignas(64) char aligned[SB_TILE * SB_WIDEST_ELEMENT];
    cast(plan, values, count, aligned);
    memcpy(out, aligned, count * plan->dtype->size);
}

void sb_stage_run(const sb_plan *plan, const sb_tile *tile, void *values, void *out) {
    const sb_draw *draw = &plan->draw;
    const sb_dtype *drawn = sb_draw_dtype(draw);
    bool is_aligned = !((uintptr_t)out & (sb_dtype_part(plan->dtype)->size - 1));
    sb_tile_buffer encoded;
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
        (is_aligned ? cast : cast_to_unaligned)(plan, values, tile->count, out);
    } else if (values != out) {
        memcpy(out, values, tile->count * plan->dtype->size);
    }
}
