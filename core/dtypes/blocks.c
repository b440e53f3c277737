#include "core/dtypes/blocks.h"

#include "core/base/shape.h"
#include "core/base/spelling.h"

#include <string.h>

/* The numbers and layouts are ggml's. `rms` and `shift` decide the bytes of the op `codes`. */
const sb_block sb_blocks[SB_BLOCK_COUNT] = {
    {"q8_0", 8, 32, 34, SB_SCALE_HALF, 0, .rms = 73.47, .has_signed_bytes = true},
    {"q4_0", 2, 32, 18, SB_SCALE_HALF, 0, .rms = 4.637},
    {"q4_1", 3, 32, 20, SB_SCALE_TWO_HALVES, 0, .rms = 4.61, .shift = -7.5},
    {"q5_0", 6, 32, 22, SB_SCALE_HALF, 0, .rms = 9.247},
    {"q5_1", 7, 32, 24, SB_SCALE_TWO_HALVES, 0, .rms = 9.233, .shift = -15.5},
    {"q2_k", 10, 256, 84, SB_SCALE_TWO_HALVES, 80, .rms = 13.87, .shift = 1.5},
    {"q3_k", 11, 256, 110, SB_SCALE_HALF, 108, .rms = 43.33},
    {"q4_k", 12, 256, 144, SB_SCALE_TWO_HALVES, 0, .rms = 258.3, .shift = 7.5},
    {"q5_k", 13, 256, 176, SB_SCALE_TWO_HALVES, 0, .rms = 526.7, .shift = 15.5},
    {"q6_k", 14, 256, 210, SB_SCALE_HALF, 208, .rms = 1365},
    {"iq1_s", 19, 256, 50, SB_SCALE_HALF, 0, .rms = 7.205},
    {"iq1_m", 29, 256, 56, SB_SCALE_SPREAD, 48, .rms = 7.205},
    {"iq2_xxs", 16, 256, 66, SB_SCALE_HALF, 0, .rms = 53.3},
    {"iq2_xs", 17, 256, 74, SB_SCALE_HALF, 0, .rms = 55.9},
    {"iq2_s", 22, 256, 82, SB_SCALE_HALF, 0, .rms = 56.3},
    {"iq3_xxs", 18, 256, 98, SB_SCALE_HALF, 0, .rms = 142.5},
    {"iq3_s", 21, 256, 110, SB_SCALE_HALF, 0, .rms = 140.5},
    {"iq4_nl", 20, 32, 18, SB_SCALE_HALF, 0, .rms = 67.45},
    {"iq4_xs", 23, 256, 136, SB_SCALE_HALF, 0, .rms = 1245},
    {"tq1_0", 34, 256, 54, SB_SCALE_HALF, 52, .rms = 0.8173},
    {"tq2_0", 35, 256, 66, SB_SCALE_HALF, 64, .rms = 1.225},
    {"mxfp4", 39, 32, 17, SB_SCALE_E8M0, 0, .rms = 2.926},
    {"nvfp4", 40, 64, 36, SB_SCALE_FOUR_E4M3, 0, .rms = 2.926},
};

const sb_block *sb_block_find(const char *spelling) {
    /* Every request with a dtype comes here, and most can leave at once. */
    bool may_be =
        spelling && *spelling && (strchr("qQtTmMnN", *spelling) || (spelling[1] | ' ') == 'q');
    for (size_t i = 0; may_be && i < SB_BLOCK_COUNT; i++) {
        if (sb_spelled_as(spelling, sb_blocks[i].name)) {
            return &sb_blocks[i];
        }
    }
    return NULL;
}

sb_shape sb_shape_in_weights(const sb_block *block, sb_shape shape) {
    if (block) {
        shape.dims[shape.rank - 1] = sb_block_weights(block, shape.dims[shape.rank - 1]);
    }
    return shape;
}

bool sb_shape_to_bytes(const sb_block *block, sb_shape *shape, sb_error *error) {
    int64_t row = shape->rank ? shape->dims[shape->rank - 1] : 1;
    if (row > 0 && (row % block->weights || (uint64_t)row > SB_MAX_ELEMENTS / 2)) {
        return sb_fail(error, "shape",
                       "%s holds the last axis in blocks of %u, so that must be a multiple of %u, "
                       "up to 2^59; got shape %s",
                       block->name, block->weights, block->weights, sb_shape_text(shape).text);
    }
    shape->dims[shape->rank - 1] = sb_block_bytes(block, row);
    return true;
}

double sb_block_least_std(const sb_block *block) {
    return block->rms * (block->scale == SB_SCALE_FOUR_E4M3 ? 0x1.8p-10 : 0x1p-21);
}

double sb_block_most_std(const sb_block *block) {
    return block->rms * (block->scale == SB_SCALE_FOUR_E4M3 ? 0x1p8 : 0x1p11);
}

bool sb_check_is_no_block(const char *spelling, const char *field, sb_error *error) {
    const sb_block *block = sb_block_find(spelling);
    return !block || sb_fail(error, field,
                             "%s is a GGUF block type, and seedbed has no quantiser; give it as "
                             "the dtype of op codes, with the weights' std",
                             block->name);
}
