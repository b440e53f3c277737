#include "core/fill/stage.h"

#include "core/dtypes/convert.h"
#include "core/fill/region.h"

#include <string.h>

/* With fewer than one element in this many, it is cheaper to draw only those. */
#define SPARSE 16

/* With `packed`, `from` holds just the marked elements. Inlining makes `size` a constant. */
static inline __attribute__((always_inline)) void
copy_marked_of(size_t size, const sb_mask *mask, const char *from, bool packed, char *to) {
    for (size_t word = 0; word < SB_MASK_WORDS; word++, to += 64 * size) {
        uint64_t bits = mask->words[word];
        if (bits == UINT64_MAX) {
            memcpy(to, from, 64 * size);
            from += 64 * size;
            continue;
        }
        for (; bits; bits &= bits - 1) {
            size_t at = (size_t)__builtin_ctzll(bits) * size;
            memcpy(to + at, packed ? from : from + at, size);
            from += packed ? size : 0;
        }
        from += packed ? 0 : 64 * size;
    }
}

static void copy_marked(size_t size, const sb_mask *mask, const char *from, bool packed, char *to) {
    SB_WITH_CONSTANT_SIZE(size, copy_marked_of, mask, from, packed, to);
}

static void list_marked(const sb_tile *tile, const sb_mask *mask, sb_tile *marked) {
    const sb_span *span = tile->spans;
    size_t span_at = 0;
    sb_tile_clear(marked);
    for (size_t word = 0; word < SB_MASK_WORDS; word++) {
        for (uint64_t bits = mask->words[word]; bits; bits &= bits - 1) {
            size_t at = 64 * word + (size_t)__builtin_ctzll(bits);
            while (at >= span_at + span->length) {
                span_at += span++->length;
            }
            sb_tile_add(marked, span->first + (at - span_at), 1);
        }
    }
}

static void apply_patch(const sb_patch *patch, const sb_shape *shape, const sb_tile *tile,
                        void *values) {
    sb_mask mask = sb_region_mask(patch, shape, tile);
    size_t count = 0;
    for (size_t word = 0; word < SB_MASK_WORDS; word++) {
        count += (size_t)__builtin_popcountll(mask.words[word]);
    }
    if (!count) {
        return;
    }
    sb_tile marked;
    bool is_sparse = patch->values.sampler->fill_quads && count * SPARSE < tile->count;
    if (is_sparse) {
        list_marked(tile, &mask, &marked);
    }
    sb_tile_buffer drawn;
    sb_tile_draw(&patch->values, is_sparse ? &marked : tile, drawn.bytes);
    copy_marked(sb_draw_dtype(&patch->values)->size, &mask, drawn.bytes, is_sparse, values);
}

void sb_stage_run(const sb_plan *plan, const sb_tile *tile, void *values, void *out) {
    const sb_draw *draw = &plan->draw;
    const sb_dtype *drawn = sb_draw_dtype(draw);
    bool is_aligned = !((uintptr_t)out & (sb_dtype_part(plan->dtype)->size - 1));
    sb_tile_buffer encoded, cast;
    if (draw->working != draw->dtype) {
        void *to = is_aligned && plan->dtype == drawn ? out : encoded.bytes;
        sb_convert((sb_conversion){draw->working, draw->dtype, false}, values,
                   tile->count * draw->parts, to);
        values = to;
    }
    if (plan->patch_count) {
        sb_shape shape = sb_plan_drawn_shape(plan);
        for (size_t i = 0; i < plan->patch_count; i++) {
            apply_patch(&plan->patches[i], &shape, tile, values);
        }
    }
    if (plan->dtype != drawn) {
        void *to = is_aligned ? out : cast.bytes;
        bool rounds_once = sb_dtype_in(plan->dtype, plan->engine->casts_once);
        sb_convert((sb_conversion){drawn, plan->dtype, rounds_once}, values, tile->count, to);
        values = to;
    }
    if (values != out) {
        memcpy(out, values, tile->count * plan->dtype->size);
    }
}
