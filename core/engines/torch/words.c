/* From the generator to a tile, and from a tile to the output. */
#include "core/distributions/unit_doubles.h"
#include "core/dtypes/encode.h"
#include "core/engines/torch/torch.h"

#include <string.h>

void sb_torch_draw_units(sb_torch_generator *generator, const sb_dtype *dtype, size_t count,
                         sb_torch_tile *tile) {
    sb_mt19937_words(&generator->mt, count * sb_torch_unit_words(dtype), tile->words);
    if (sb_torch_is_double(dtype)) {
        SB_KERNEL(sb_unit_doubles)(SB_LOW_21_THEN_32, count, tile);
    }
}

void sb_torch_store(const sb_dtype *dtype, const void *values, size_t count, void *out) {
    if (sb_torch_is_double(dtype)) {
        memcpy(out, values, count * sizeof(double));
    } else {
        SB_KERNEL(sb_store_floats)(dtype, values, count, out);
    }
}

uint64_t sb_torch_paced_skip(sb_walk *walk, uint64_t count) {
    sb_torch_generator *generator = walk->generator;
    sb_mt19937_skip(&generator->mt, count * SB_PARAMS(const sb_torch_pace, walk->draw)->words);
    return count;
}

uint64_t sb_torch_paced_skip_work(const sb_draw *draw, uint64_t count) {
    return sb_mt19937_skip_work(count * SB_PARAMS(const sb_torch_pace, draw)->words);
}
