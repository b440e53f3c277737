/* Tensor.normal_ and log_normal_, both by Box-Muller.
 *
 * A normal tensor of 16 elements or more is made in blocks of 16. If some are left over, one more
 * block, the tail, overwrites the last 16. Smaller tensors, strided ones, and log_normal at any
 * size, are made in pairs, in float64. */
#include "core/engines/torch/torch.h"

#include <math.h>
#include <string.h>

#define BLOCK SB_TORCH_BLOCK
#define WORDS_PER_PAIR 4
#define LARGEST_HALF_NORMAL 4

typedef struct {
    uint64_t units_drawn;
    unsigned char last_block[BLOCK * sizeof(double)]; /* in the dtype, if it was drawn alone */
} block_cursor;

bool sb_torch_normal_in_pairs(const sb_draw *draw) {
    return draw->op->id == SB_OP_LOG_NORMAL || draw->count < BLOCK || draw->integer[SB_STRIDED];
}

/* The 16-bit types of PyTorch 2.14 have their blocks made in float32. */
static bool blocks_in_dtype(const sb_draw *draw) {
    return sb_dtype_in(draw->dtype, SB_WIDE_FLOATS) || sb_torch_is_2_6(draw);
}

static const sb_dtype *working_type(const sb_draw *draw) {
    if (sb_torch_normal_in_pairs(draw)) {
        return &sb_dtypes[SB_FLOAT64];
    }
    return blocks_in_dtype(draw) ? draw->dtype : &sb_dtypes[SB_FLOAT32];
}

/* An infinite std would give NaNs, whose bits depend on the CPU. So would an infinite mean, added
 * to a product that has overflowed. */
bool sb_torch_normal_prepare(sb_draw *draw, sb_error *error) {
    double std = draw->attr[SB_STD];
    if (std < 0 || isinf(sb_dtype_round(working_type(draw), std))) {
        return sb_fail_attr(error, draw, SB_STD, "at least 0, and finite in the working type");
    }
    if (sb_dtype_in(working_type(draw), SB_HALF_FLOATS) &&
        isinf(sb_dtype_round(draw->dtype, draw->attr[SB_MEAN])) &&
        std * LARGEST_HALF_NORMAL > draw->dtype->largest) {
        return sb_fail_attr(error, draw, SB_MEAN, "finite in the dtype when std is this large");
    }
    draw->uses_libm = sb_torch_is_double(working_type(draw));
    return true;
}

bool sb_torch_log_normal_prepare(sb_draw *draw, sb_error *error) {
    double std = draw->attr[SB_STD];
    return (std > 0 && isfinite(std)) || sb_fail_attr(error, draw, SB_STD, "above 0 and finite");
}

static double unit_double(sb_torch_generator *generator) {
    return (double)(sb_mt19937_next64(&generator->mt) & (((uint64_t)1 << 53) - 1)) * 0x1p-53;
}

static double half_of_pair(sb_torch_generator *generator) {
    generator->has_spare = !generator->has_spare;
    if (!generator->has_spare) {
        return generator->spare;
    }
    double angle = SB_TORCH_TAU * unit_double(generator);
    double radius = sqrt(-2 * log1p(-unit_double(generator)));
    double sine, cosine;
    sincos(angle, &sine, &cosine);
    generator->spare = radius * sine;
    return radius * cosine;
}

static void next_in_pairs(sb_walk *walk, size_t count, void *out) {
    const sb_draw *draw = walk->draw;
    sb_torch_tile tile;
    for (size_t i = 0; i < count; i++) {
        double value = fma(half_of_pair(walk->generator), draw->attr[SB_STD], draw->attr[SB_MEAN]);
        if (draw->op->id == SB_OP_LOG_NORMAL) {
            value = exp(value);
        }
        if (sb_torch_is_double(draw->dtype)) {
            tile.doubles[i] = value;
        } else {
            tile.singles[i] = (float)value;
        }
    }
    sb_torch_store(draw->dtype, &tile, count, out);
}

static void skip_in_pairs(sb_torch_generator *generator, uint64_t count) {
    count -= generator->has_spare;
    generator->has_spare = false;
    sb_mt19937_skip(&generator->mt, count / 2 * WORDS_PER_PAIR);
    if (count % 2) {
        half_of_pair(generator);
    }
}

/* Where the tail begins; the end, if there is none. */
static uint64_t tail_position(const sb_draw *draw) {
    return draw->count % BLOCK ? draw->count - BLOCK : draw->count;
}

/* The first unit draw of the block that gives an element. Ahead of the tail, blocks in the dtype
 * make draws for the leftover elements and never use them. */
static uint64_t first_unit(const sb_draw *draw, uint64_t position) {
    if (position < tail_position(draw)) {
        return position / BLOCK * BLOCK;
    }
    return blocks_in_dtype(draw) ? draw->count : draw->count / BLOCK * BLOCK;
}

static void skip_to_unit(sb_walk *walk, uint64_t unit) {
    block_cursor *cursor = SB_VIEW(block_cursor, walk->local);
    sb_torch_generator *generator = walk->generator;
    if (unit > cursor->units_drawn) {
        sb_mt19937_skip(&generator->mt,
                        (unit - cursor->units_drawn) * sb_torch_unit_words(walk->draw->dtype));
        cursor->units_drawn = unit;
    }
}

static void draw_blocks(sb_walk *walk, uint64_t unit, size_t count, void *out) {
    const sb_dtype *dtype = walk->draw->dtype;
    double mean = walk->draw->attr[SB_MEAN], std = walk->draw->attr[SB_STD];
    sb_torch_tile tile;
    skip_to_unit(walk, unit);
    sb_torch_draw_units(walk->generator, dtype, count, &tile);
    SB_VIEW(block_cursor, walk->local)->units_drawn += count;
    if (sb_torch_is_double(dtype)) {
        SB_KERNEL(sb_torch_normal_f64)(mean, std, count, tile.doubles);
    } else if (sb_dtype_in(working_type(walk->draw), SB_HALF_FLOATS)) {
        sb_torch_half_normals(walk->draw, count, &tile);
    } else if (dtype->id == SB_FLOAT32 && count % SB_TORCH_NORMAL_BATCH == 0) {
        SB_KERNEL(sb_torch_normal_f32)((float)mean, (float)std, count, &tile, out);
        return;
    } else {
        SB_KERNEL(sb_torch_normal_f32)((float)mean, (float)std, count, &tile, tile.singles);
    }
    sb_torch_store(dtype, &tile, count, out);
}

/* Writes whole blocks or a part of one, and returns how many elements that was. */
static size_t next_from_blocks(sb_walk *walk, uint64_t position, size_t wanted, void *out) {
    uint64_t tail = tail_position(walk->draw), unit = first_unit(walk->draw, position);
    size_t offset = position < tail ? position % BLOCK : position - tail;
    size_t count = position < tail ? SB_MIN(wanted, tail - position) : wanted;
    if (offset == 0 && count >= BLOCK) {
        draw_blocks(walk, unit, count / BLOCK * BLOCK, out);
        return count / BLOCK * BLOCK;
    }
    block_cursor *cursor = SB_VIEW(block_cursor, walk->local);
    if (cursor->units_drawn <= unit) {
        draw_blocks(walk, unit, BLOCK, cursor->last_block);
    }
    size_t size = walk->draw->dtype->size;
    count = SB_MIN(count, BLOCK - offset);
    memcpy(out, cursor->last_block + offset * size, count * size);
    return count;
}

void sb_torch_normal_next(sb_walk *walk, size_t count, void *out) {
    if (sb_torch_normal_in_pairs(walk->draw)) {
        next_in_pairs(walk, count, out);
        return;
    }
    for (size_t done = 0; done < count;) {
        done += next_from_blocks(walk, walk->position + done, count - done,
                                 (char *)out + done * walk->draw->dtype->size);
    }
}

uint64_t sb_torch_normal_skip(sb_walk *walk, uint64_t count) {
    const sb_draw *draw = walk->draw;
    uint64_t end = walk->position + count;
    if (sb_torch_normal_in_pairs(draw)) {
        skip_in_pairs(walk->generator, count);
    } else if (end < draw->count) {
        skip_to_unit(walk, first_unit(draw, end));
    } else {
        skip_to_unit(walk, first_unit(draw, end - 1) + BLOCK);
    }
    return count;
}

uint64_t sb_torch_normal_skip_work(const sb_draw *draw, uint64_t count) {
    unsigned words =
        sb_torch_normal_in_pairs(draw) ? WORDS_PER_PAIR / 2 : sb_torch_unit_words(draw->dtype);
    return sb_mt19937_skip_work(count * words);
}
