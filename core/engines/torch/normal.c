/* Tensor.normal_ and log_normal_, both by Box-Muller.
 *
 * A normal tensor of 16 elements or more is made in blocks of 16. If some are left over, one more
 * block, the tail, overwrites the last 16. Smaller tensors, strided ones, and log_normal at any
 * size, are made in pairs, in float64. */
#include "core/engines/torch/torch.h"
#include "core/math/libm.h"

#include <math.h>
#include <string.h>

#define BLOCK SB_TORCH_BLOCK
#define WORDS_PER_PAIR 4
#define LARGEST_HALF_NORMAL 4

typedef struct {
    uint64_t units_drawn;
    unsigned char last_block[BLOCK * sizeof(double)]; /* in the dtype, if it was drawn alone */
} block_cursor;

static const sb_torch_normal_params *params_of(const sb_draw *draw) {
    return SB_PARAMS(const sb_torch_normal_params, draw);
}

/* The 16-bit types have, from PyTorch 2.12, their blocks made in float32. Ahead of the tail, blocks
 * that are made in the dtype take draws for the leftover elements, and never use them. */
static sb_torch_normal_params lay_out(const sb_draw *draw) {
    uint64_t count = draw->count, leftover = count % BLOCK;
    /* A complex tensor's parts share the variance, and each has the whole mean. */
    double std = draw->parts == 2 ? draw->attr[SB_STD] / M_SQRT2 : draw->attr[SB_STD];
    if (draw->op->id == SB_OP_LOG_NORMAL || count < BLOCK || draw->integer[SB_STRIDED]) {
        return (sb_torch_normal_params){.pace = {WORDS_PER_PAIR / 2},
                                        .in_pairs = true,
                                        .std = std,
                                        .working = &sb_dtypes[SB_FLOAT64]};
    }
    bool in_dtype =
        sb_dtype_in(draw->dtype, SB_WIDE_FLOATS) || draw->release < SB_RELEASE(2, 12, 0);
    return (sb_torch_normal_params){
        .pace = {sb_torch_unit_words(draw->dtype)},
        .working = in_dtype ? draw->dtype : &sb_dtypes[SB_FLOAT32],
        .std = std,
        .tail = leftover ? count - BLOCK : count,
        .tail_unit = in_dtype ? count : count - leftover,
    };
}

/* An infinite std would give NaNs, whose bits depend on the CPU. So would an infinite mean, added
 * to a product that has overflowed. */
bool sb_torch_normal_prepare(sb_draw *draw, sb_error *error) {
    *SB_PARAMS(sb_torch_normal_params, draw) = lay_out(draw);
    const sb_dtype *working = params_of(draw)->working;
    if (!params_of(draw)->in_pairs && draw->release < SB_RELEASE(2, 13, 0)) {
        working = draw->dtype; /* to which the mean and std are rounded */
    }
    double std = params_of(draw)->std;
    if (std < 0 || isinf(sb_dtype_round(working, std))) {
        return sb_fail_attr(error, draw, SB_STD, "at least 0, and finite in the working type");
    }
    if (sb_dtype_in(working, SB_HALF_FLOATS) &&
        isinf(sb_dtype_round(draw->dtype, draw->attr[SB_MEAN])) &&
        std * LARGEST_HALF_NORMAL > draw->dtype->largest) {
        return sb_fail_attr(error, draw, SB_MEAN, "finite in the dtype when std is this large");
    }
    draw->uses_libm = draw->mostly_scalar = sb_torch_is_double(working);
    return true;
}

bool sb_torch_log_normal_prepare(sb_draw *draw, sb_error *error) {
    *SB_PARAMS(sb_torch_normal_params, draw) = lay_out(draw);
    draw->mostly_scalar = true;
    double std = draw->attr[SB_STD];
    return (std > 0 && isfinite(std)) || sb_fail_attr(error, draw, SB_STD, "above 0 and finite");
}

static double unit_double(const uint32_t *words) {
    return (double)((int64_t)(words[0] & 0x1FFFFF) << 32 | words[1]) * 0x1p-53;
}

/* A pair takes its angle first, and gives its cosine first. */
static void standard_pairs(sb_walk *walk, size_t count, double *normals) {
    sb_torch_generator *generator = walk->generator;
    bool has_log1p = walk->draw->release >= SB_RELEASE(2, 0, 0);
    enum { MOST_PAIRS = 64 };
    size_t done = 0;
    if (count > 0 && generator->has_spare) {
        normals[done++] = generator->spare;
        generator->has_spare = false;
    }
    while (done < count) {
        uint32_t words[MOST_PAIRS * WORDS_PER_PAIR];
        double sines[MOST_PAIRS], cosines[MOST_PAIRS];
        size_t pairs = SB_MIN((count - done + 1) / 2, MOST_PAIRS);
        SB_KERNEL(sb_mt19937_words)(&generator->mt, pairs * WORDS_PER_PAIR, words);
        for (size_t i = 0; i < pairs; i++) {
            sines[i] = SB_TORCH_TAU * unit_double(words + i * WORDS_PER_PAIR);
        }
        sb_sincos_each(pairs, sines, sines, cosines);
        for (size_t i = 0; i < pairs; i++) {
            double unit = unit_double(words + i * WORDS_PER_PAIR + 2);
            double radius = sqrt(-2 * (has_log1p ? sb_log1p(-unit) : sb_log(1 - unit)));
            normals[done++] = radius * cosines[i];
            generator->spare = radius * sines[i];
            generator->has_spare = done == count;
            if (done < count) {
                normals[done++] = generator->spare;
            }
        }
    }
}

/* No step here is on vectors of floats, for which some CPUs would slow their clock. */
static void next_in_pairs(sb_walk *walk, size_t count, void *out) {
    const sb_draw *draw = walk->draw;
    double normals[SB_TILE];
    sb_torch_tile tile;
    standard_pairs(walk, count, normals);
    for (size_t i = 0; i < count; i++) {
        double value = fma(normals[i], params_of(draw)->std, draw->attr[SB_MEAN]);
        if (draw->op->id == SB_OP_LOG_NORMAL) {
            value = sb_exp(value);
        }
        if (sb_torch_is_double(draw->dtype)) {
            tile.doubles[i] = value;
        } else {
            tile.singles[i] = (float)value;
        }
    }
    sb_torch_store(draw->dtype, &tile, count, out);
}

static void skip_in_pairs(sb_walk *walk, uint64_t count) {
    sb_torch_generator *generator = walk->generator;
    count -= generator->has_spare;
    generator->has_spare = false;
    sb_mt19937_skip(&generator->mt, count / 2 * WORDS_PER_PAIR);
    if (count % 2) {
        double dropped;
        standard_pairs(walk, 1, &dropped);
    }
}

/* The first unit draw of the block that gives an element. */
static uint64_t first_unit(const sb_torch_normal_params *params, uint64_t position) {
    return position < params->tail ? position / BLOCK * BLOCK : params->tail_unit;
}

static void skip_to_unit(sb_walk *walk, uint64_t unit) {
    block_cursor *cursor = SB_VIEW(block_cursor, walk->local);
    sb_torch_generator *generator = walk->generator;
    if (unit > cursor->units_drawn) {
        uint64_t words = (unit - cursor->units_drawn) * params_of(walk->draw)->pace.words;
        cursor->units_drawn = unit;
        sb_mt19937_skip(&generator->mt, words);
    }
}

static void draw_blocks(sb_walk *walk, uint64_t unit, size_t count, void *out) {
    const sb_draw *draw = walk->draw;
    double mean = draw->attr[SB_MEAN], std = params_of(draw)->std;
    sb_torch_tile tile;
    skip_to_unit(walk, unit);
    sb_torch_draw_units(walk->generator, draw->dtype, count, &tile);
    SB_VIEW(block_cursor, walk->local)->units_drawn += count;
    if (draw->dtype->id == SB_FLOAT32) {
        SB_KERNEL(sb_torch_normal_f32)((float)mean, (float)std, count, &tile, out);
        return;
    }
    if (sb_torch_is_double(draw->dtype)) {
        SB_KERNEL(sb_torch_normal_f64)(mean, std, count, tile.doubles);
    } else if (draw->release < SB_RELEASE(2, 13, 0)) {
        sb_torch_half_normals(draw, count, &tile);
    } else {
        SB_KERNEL(sb_torch_normal_f32)((float)mean, (float)std, count, &tile, tile.singles);
    }
    sb_torch_store(draw->dtype, &tile, count, out);
}

/* Writes whole blocks or a part of one, and returns how many elements that was. */
static size_t next_from_blocks(sb_walk *walk, uint64_t position, size_t wanted, void *out) {
    const sb_torch_normal_params *params = params_of(walk->draw);
    uint64_t tail = params->tail, unit = first_unit(params, position);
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
    if (params_of(walk->draw)->in_pairs) {
        next_in_pairs(walk, count, out);
        return;
    }
    for (size_t done = 0; done < count;) {
        done += next_from_blocks(walk, walk->position + done, count - done,
                                 (char *)out + done * walk->draw->dtype->size);
    }
}

uint64_t sb_torch_normal_skip(sb_walk *walk, uint64_t count) {
    const sb_torch_normal_params *params = params_of(walk->draw);
    uint64_t end = walk->position + count;
    if (params->in_pairs) {
        skip_in_pairs(walk, count);
    } else if (end < walk->draw->count) {
        skip_to_unit(walk, first_unit(params, end));
    } else {
        skip_to_unit(walk, first_unit(params, end - 1) + BLOCK);
    }
    return count;
}
