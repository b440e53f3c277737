/* GGUF's block types. A block holds a fixed number of weights, as codes and a scale. A tensor of
 * blocks is planned and filled as uint8, with its last axis counted in bytes. */
#ifndef SB_BLOCKS_H
#define SB_BLOCKS_H

#include "core/dtypes/dtype.h"

/* As a sampler's dtypes: every block type. */
#define SB_BLOCK_TYPES ((sb_dtype_set)1 << SB_DTYPE_COUNT)

typedef enum {
    SB_SCALE_HALF,       /* a float16 d */
    SB_SCALE_TWO_HALVES, /* d, and then m, which shifts the weights */
    SB_SCALE_SPREAD,     /* d, in the top four bits of four 16-bit words */
    SB_SCALE_E8M0,       /* one byte */
    SB_SCALE_FOUR_E4M3,  /* a byte for each quarter of the block */
} sb_scale_kind;

typedef struct sb_block {
    const char *name;
    unsigned gguf_number, weights, bytes;
    sb_scale_kind scale;
    unsigned scale_at;
    bool has_signed_bytes;
    double rms;   /* of the weights of random codes, where d is 1 */
    double shift; /* the m / d that centres those */
} sb_block;

#define SB_BLOCK_COUNT 23
extern const sb_block sb_blocks[SB_BLOCK_COUNT]; /* the first is the default */

/* NULL if it is none, or `spelling` is NULL. */
const sb_block *sb_block_find(const char *spelling);

/* For a field that takes only a dtype. */
bool sb_check_is_no_block(const char *spelling, const char *field, sb_error *error);

/* From a size along the last axis in weights to one in bytes, and back. Unknown stays unknown. */
static inline int64_t sb_block_bytes(const sb_block *block, int64_t weights) {
    return weights < 0 ? weights : weights / block->weights * block->bytes;
}
static inline int64_t sb_block_weights(const sb_block *block, int64_t bytes) {
    return bytes < 0 ? bytes : bytes / block->bytes * block->weights;
}

/* A shape of bytes as one of weights. `block` may be NULL. */
sb_shape sb_shape_in_weights(const sb_block *block, sb_shape shape);

/* The other way, in place. It refuses rows that are not whole blocks. */
bool sb_shape_to_bytes(const sb_block *block, sb_shape *shape, sb_error *error);

/* The stds for which the type's scales are fine enough, and finite. */
double sb_block_least_std(const sb_block *block);
double sb_block_most_std(const sb_block *block);

#endif
