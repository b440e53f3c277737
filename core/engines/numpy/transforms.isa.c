/* The generator is scalar, and some CPUs slow their clock for the widest vectors. */
#define SB_MOST_LANES 8

#include "core/engines/numpy/transforms.h"

#include "core/isa/vector.h"

void SB_HERE(sb_numpy_unit_floats)(size_t count, void *tile) {
    const uint32_t *words = tile;
    float *units = tile;
    size_t i = 0;
#pragma GCC unroll 4
    for (; i + SB_LANES <= count; i += SB_LANES) {
        v_store_f32(units + i, v_i32_to_f32((vi32)(v_load_u32(words + i) >> 8)) * 0x1p-24F);
    }
    for (; i < count; i++) {
        units[i] = (float)(words[i] >> 8) * 0x1p-24F;
    }
}
