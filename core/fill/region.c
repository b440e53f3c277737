#include "core/fill/region.h"

#include "core/distributions/subsets.h"

#include <string.h>

static uint64_t low_bits(size_t count) {
    return count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

static void set_range(sb_mask *mask, size_t at, size_t count) {
    size_t word = at / 64, end = at + count;
    uint64_t bits = UINT64_MAX << at % 64;
    for (; word < end / 64; word++, bits = UINT64_MAX) {
        mask->words[word] |= bits;
    }
    mask->words[word] |= bits & low_bits(end % 64);
}

/* Walks a tile in pieces that each lie within one row of the last axis. */
typedef struct {
    const sb_shape *shape;
    const sb_span *span, *end;
    size_t left;                /* of the span, past this piece */
    size_t at, length;          /* this piece, in the tile */
    int64_t index[SB_MAX_RANK]; /* of its first element */
} row_walk;

static row_walk rows_of(const sb_shape *shape, const sb_tile *tile) {
    return (row_walk){.shape = shape, .span = tile->spans, .end = tile->spans + tile->span_count};
}

static bool next_row(row_walk *rows) {
    const int64_t *dims = rows->shape->dims;
    int last = rows->shape->rank - 1;
    if (rows->left) {
        rows->index[last] = 0;
        for (int axis = last - 1; axis >= 0 && ++rows->index[axis] == dims[axis]; axis--) {
            rows->index[axis] = 0;
        }
    } else if (rows->span < rows->end) {
        uint64_t flat = rows->span->first;
        for (int axis = last; axis > 0; axis--) {
            rows->index[axis] = (int64_t)(flat % (uint64_t)dims[axis]);
            flat /= (uint64_t)dims[axis];
        }
        rows->index[0] = (int64_t)flat;
        rows->left = rows->span++->length;
    } else {
        return false;
    }
    rows->at += rows->length;
    rows->length = (size_t)SB_MIN(rows->left, (uint64_t)(dims[last] - rows->index[last]));
    rows->left -= rows->length;
    return true;
}

static void mark_chance(const sb_patch *patch, const sb_tile *tile, sb_mask *mask) {
    _Alignas(64) uint32_t ones[SB_TILE];
    sb_tile_draw(&patch->chance, tile, ones);
    memset(ones + tile->count, 0, -tile->count % 64 * sizeof *ones);
    SB_KERNEL(sb_mask_of_ones)(ones, tile->count, mask);
}

static int64_t block_side(const sb_patch *patch, int axis) {
    int side = axis - (patch->shape.rank - patch->block.rank);
    return side < 0 ? 1 : patch->block.dims[side];
}

static void mark_blocks(const sb_patch *patch, const sb_tile *tile, sb_mask *mask) {
    const sb_shape *shape = &patch->shape;
    int last = shape->rank - 1;
    uint64_t width = (uint64_t)block_side(patch, last);
    sb_span spans[SB_TILE];
    sb_tile blocks = {.spans = spans};
    for (row_walk rows = rows_of(shape, tile); next_row(&rows);) {
        uint64_t flat = 0;
        for (int axis = 0; axis <= last; axis++) {
            int64_t side = block_side(patch, axis);
            flat = flat * (uint64_t)((shape->dims[axis] - 1) / side + 1) +
                   (uint64_t)(rows.index[axis] / side);
        }
        sb_tile_add(&blocks, flat,
                    ((uint64_t)rows.index[last] % width + rows.length - 1) / width + 1);
    }
    _Alignas(64) uint32_t ones[SB_TILE];
    sb_tile_draw(&patch->chance, &blocks, ones);
    const uint32_t *one = ones;
    for (row_walk rows = rows_of(shape, tile); next_row(&rows);) {
        uint64_t length = width - (uint64_t)rows.index[last] % width;
        for (uint64_t done = 0; done < rows.length; done += length, length = width) {
            set_range(mask, rows.at + done, *one++ ? SB_MIN(length, rows.length - done) : 0);
        }
    }
}

/* Lays `count` fields of `width` bits end to end, in place. It may write one word more. */
static void join_fields(uint32_t *fields, size_t count, size_t width) {
    for (; width <= 16; width *= 2) {
        fields[count] = 0;
        count = (count + 1) / 2;
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            fields[i] = fields[2 * i] | fields[2 * i + 1] << width;
        }
    }
    uint64_t held = 0;
    size_t at = 0;
    for (size_t i = 0; i < count; i++) {
        held |= (uint64_t)fields[i] << at % 32;
        fields[at / 32] = (uint32_t)held;
        held >>= (at % 32 + width) / 32 * 32;
        at += width;
    }
    fields[at / 32] = (uint32_t)held;
}

/* Marks `count` places from `at` by the bits from bit `first`. It may read a word past those. */
static void copy_bits(const uint32_t *bits, size_t first, size_t count, sb_mask *mask, size_t at) {
    for (size_t length; count; first += length, at += length, count -= length) {
        uint64_t pair;
        memcpy(&pair, bits + first / 32, sizeof pair);
        length = SB_MIN(count, 32 - at % 32);
        mask->words[at / 64] |= (pair >> first % 32 & low_bits(length)) << at % 64;
    }
}

static void mark_subsets(const sb_patch *patch, const sb_tile *tile, sb_mask *mask) {
    size_t m = (size_t)patch->m;
    uint16_t firsts[SB_TILE]; /* each span's first bit, among those of all the groups */
    sb_span spans[SB_TILE];
    sb_tile groups = {.spans = spans};
    for (size_t i = 0; i < tile->span_count; i++) {
        sb_span span = tile->spans[i];
        firsts[i] = (uint16_t)(groups.count * m + span.first % m);
        sb_tile_add(&groups, span.first / m, (span.first % m + span.length - 1) / m + 1);
    }
    _Alignas(64) uint32_t subsets[SB_TILE + 1];
    sb_tile_draw(&patch->subsets, &groups, subsets);
    sb_subsets_of(patch->n, patch->m, subsets, groups.count);
    join_fields(subsets, groups.count, m);
    for (size_t i = 0, at = 0; i < tile->span_count; at += tile->spans[i++].length) {
        copy_bits(subsets, firsts[i], tile->spans[i].length, mask, at);
    }
}

/* The lengths that `beyond` last drew. Neighbouring rows need the same ones. */
typedef struct {
    uint64_t first;
    size_t count;
    _Alignas(64) uint64_t values[64];
} length_cache;

static sb_int128 length_at(const sb_patch *patch, uint64_t index, length_cache *cache) {
    const sb_plan *lengths = patch->lengths;
    if (!lengths) {
        return patch->beyond[index];
    }
    if (index - cache->first >= cache->count) {
        cache->first = index;
        cache->count = SB_MIN(SB_COUNT_OF(cache->values), lengths->count - index);
        sb_tile tile = {.spans = &(sb_span){0}};
        sb_tile_add(&tile, (uint64_t)lengths->axes[0].start + index, cache->count);
        sb_tile_draw(&lengths->draw, &tile, cache->values);
    }
    return sb_dtype_integer(lengths->dtype, cache->values, index - cache->first);
}

/* Narrows a row's columns, as far as the index on `axis` must lie in `allowed`. */
static void narrow(sb_range *columns, const row_walk *rows, int axis, sb_range allowed) {
    if (axis == rows->shape->rank - 1) {
        columns->least = SB_MAX(columns->least, allowed.least);
        columns->most = SB_MIN(columns->most, allowed.most);
    } else if (rows->index[axis] < allowed.least || rows->index[axis] > allowed.most) {
        columns->most = -1;
    }
}

/* band, beyond and slice each leave one interval of a row. */
static void mark_intervals(const sb_patch *patch, const sb_tile *tile, sb_mask *mask) {
    const sb_shape *shape = &patch->shape;
    int last = shape->rank - 1;
    length_cache cache;
    cache.first = cache.count = 0;
    for (row_walk rows = rows_of(shape, tile); next_row(&rows);) {
        int64_t column = rows.index[last];
        sb_range columns = {column, column + (int64_t)rows.length - 1};
        if (patch->keys & SB_WHERE_BAND) {
            sb_int128 row = rows.index[last - 1];
            narrow(&columns, &rows, last, (sb_range){row + patch->band[0], row + patch->band[1]});
        }
        if (patch->keys & SB_WHERE_BEYOND) {
            sb_int128 length = length_at(patch, (uint64_t)rows.index[0], &cache);
            narrow(&columns, &rows, patch->axis, (sb_range){length, INT64_MAX});
        }
        for (int axis = 0; (patch->keys & SB_WHERE_SLICE) && axis <= last; axis++) {
            const sb_axis *kept = &patch->slice[axis];
            narrow(&columns, &rows, axis, (sb_range){kept->start, kept->start + kept->length - 1});
        }
        if (columns.least <= columns.most) {
            set_range(mask, rows.at + (size_t)(columns.least - column),
                      (size_t)(columns.most - columns.least) + 1);
        }
    }
}

/* A marker sets bits in a clear mask, and none past the tile's end. */
typedef void marker(const sb_patch *, const sb_tile *, sb_mask *);

void sb_region_mask(const sb_patch *patch, const sb_tile *tile, sb_mask *region) {
    marker *markers[3];
    size_t count = 0;
    if (patch->shape.rank && (patch->keys & (SB_WHERE_BAND | SB_WHERE_BEYOND | SB_WHERE_SLICE))) {
        markers[count++] = mark_intervals;
    }
    if (patch->keys & SB_WHERE_P) {
        markers[count++] = patch->keys & SB_WHERE_BLOCK ? mark_blocks : mark_chance;
    }
    if (patch->keys & SB_WHERE_N_OF_M) {
        markers[count++] = mark_subsets;
    }
    *region = (sb_mask){{0}};
    if (count) {
        markers[0](patch, tile, region);
    } else {
        set_range(region, 0, tile->count);
    }
    for (size_t i = 1; i < count; i++) {
        sb_mask marked = {{0}};
        markers[i](patch, tile, &marked);
        for (size_t word = 0; word < SB_MASK_WORDS; word++) {
            region->words[word] &= marked.words[word];
        }
    }
    for (size_t at = 0; patch->inverted && at < tile->count; at += 64) {
        region->words[at / 64] ^= low_bits(tile->count - at);
    }
}
