/* The first pass finds the range. The second hashes each chunk in one job, while the others take
 * its moments and histogram. The hash cannot be shared out, so it goes with the pass that has more
 * other work to do beside it. */
#include "api/summary/summary.h"

#include "api/base/limits.h"
#include "api/base/sha256.h"
#include "api/summary/bins.h"

#include <math.h>
#include <nettle/base16.h>

#define PIECES 16
#define PIECE_BYTES ((size_t)64 << 10)

enum { RANGE_PASS, BIN_PASS, PASSES };

typedef struct {
    sb_extent range;
    uint64_t counts[SB_BINS];
} piece;

typedef struct {
    const sb_dtype *dtype; /* of a value: for a complex tensor, a part */
    uint64_t values;
    struct sha256_ctx hash;
    sb_extent range;
    sb_bins bins;
    sb_moments moments;
    piece pieces[PIECES];
    sb_moments blocks[]; /* those of a chunk, and after them the bins' table */
} summary;

static uint64_t value_count(const sb_plan *plan) {
    return plan->count * (plan->dtype->size / sb_dtype_part(plan->dtype)->size);
}

static size_t values_in(const sb_dtype *dtype, size_t bytes) {
    return bytes * 8 / (size_t)dtype->bits;
}

static size_t most_blocks(const sb_dtype *dtype, uint64_t values) {
    return sb_blocks_of(SB_MIN(values, values_in(dtype, PIECES * PIECE_BYTES)));
}

static size_t state_size(const sb_tensor *tensor) {
    const sb_dtype *dtype = sb_dtype_part(tensor->plan->dtype);
    uint64_t values = value_count(tensor->plan);
    return sizeof(summary) + most_blocks(dtype, values) * sizeof(sb_moments) +
           sb_bins_table_bytes(dtype, values);
}

static bool measure(const sb_limits *limits, const sb_tensor *tensor, uint64_t *text_bound,
                    sb_error *error) {
    *text_bound = 8192;
    return sb_check_limit(limits, &limits->summary_bytes, sb_tensor_bytes(tensor), "shape", error);
}

static void begin(sb_task *task) {
    summary *s = (summary *)task->state;
    const sb_plan *plan = task->tensor.plan;
    s->dtype = sb_dtype_part(plan->dtype);
    s->values = value_count(plan);
    s->range = sb_empty_extent;
    sha256_init(&s->hash);
}

/* An odd count of 4-bit values ends in padding. */
static size_t chunk_values(const summary *s, const sb_chunk *chunk) {
    return SB_MIN(values_in(s->dtype, chunk->size), s->values - values_in(s->dtype, chunk->offset));
}

static void take_piece(summary *s, const sb_chunk *chunk, size_t index) {
    piece *own = &s->pieces[index];
    size_t first = values_in(s->dtype, index * PIECE_BYTES), all = chunk_values(s, chunk);
    if (first >= all) {
        return;
    }
    size_t count = SB_MIN(values_in(s->dtype, PIECE_BYTES), all - first);
    const char *raw = chunk->bytes + index * PIECE_BYTES;
    if (chunk->pass == RANGE_PASS) {
        own->range = sb_extent_of(s->dtype, raw, count);
    } else if (!sb_extent_is_empty(&s->range)) {
        sb_bins_take(&s->bins, raw, count, own->counts, s->blocks + first / SB_BLOCK);
    }
}

static void take(sb_task *task, size_t job) {
    summary *s = (summary *)task->state;
    const sb_chunk *chunk = &task->chunk;
    if (job) {
        take_piece(s, chunk, job - 1);
    } else if (chunk->pass == BIN_PASS) {
        sha256_update(&s->hash, chunk->size, (const uint8_t *)chunk->bytes);
    }
}

/* Returns true once the range is known. A narrow type's is often the widest that it can be. */
static bool settle_range(summary *s, const sb_chunk *chunk) {
    for (size_t index = 0; index * PIECE_BYTES < chunk->size; index++) {
        sb_extent_join(&s->range, &s->pieces[index].range);
    }
    bool is_last = values_in(s->dtype, chunk->offset + chunk->size) >= s->values;
    if (!is_last && !sb_extent_is_full(s->dtype, &s->range)) {
        return false;
    }
    s->range.may_skip_values |= !is_last;
    if (!sb_extent_is_empty(&s->range)) {
        void *table = s->blocks + most_blocks(s->dtype, s->values);
        sb_bins_lay_out(s->dtype, &s->range,
                        sb_bins_table_bytes(s->dtype, s->values) ? table : NULL, &s->bins);
    }
    return true;
}

static bool settle(sb_task *task) {
    summary *s = (summary *)task->state;
    if (task->chunk.pass == RANGE_PASS) {
        return settle_range(s, &task->chunk);
    }
    for (size_t block = 0, end = sb_blocks_of(chunk_values(s, &task->chunk)); block < end;
         block++) {
        sb_moments_join(&s->moments, &s->blocks[block]);
    }
    return false;
}

static void add_real(sb_text *text, const char *prefix, double value) {
    sb_text_add(text, prefix);
    sb_text_add_json_real(text, &sb_dtypes[SB_FLOAT64], value);
}

static void add_integer_member(sb_text *text, const char *prefix, sb_int128 value) {
    sb_text_add(text, prefix);
    sb_text_add_integer(text, value);
}

static void add_figures(sb_text *text, const summary *s) {
    const sb_extent *range = &s->range;
    double scale = s->bins.scale;
    if (sb_dtype_is_integer(s->dtype)) {
        add_integer_member(text, ",\"min\":", range->whole_min);
        add_integer_member(text, ",\"max\":", range->whole_max);
    } else {
        add_real(text, ",\"min\":", range->min);
        add_real(text, ",\"max\":", range->max);
    }
    add_real(text, ",\"mean\":", (range->min * scale + s->moments.mean) / scale);
    add_real(text, ",\"std\":", sqrt(s->moments.squares / s->moments.count) / scale);
    for (int bin = 0; bin < SB_BINS; bin++) {
        add_real(text, bin ? "," : ",\"histogram\":{\"edges\":[", s->bins.edges[bin]);
    }
    add_real(text, ",", range->max);
    for (int bin = 0; bin < SB_BINS; bin++) {
        uint64_t count = 0;
        for (size_t index = 0; index < PIECES; index++) {
            count += s->pieces[index].counts[bin];
        }
        add_integer_member(text, bin ? "," : "],\"counts\":[", count);
    }
    sb_text_add(text, "]}");
}

static void finish(sb_task *task) {
    summary *s = (summary *)task->state;
    sb_text *text = &task->text;
    uint8_t digest[SHA256_DIGEST_SIZE];
    char hex[2 * sizeof digest + 1] = "";
    sb_sha256_finish(&s->hash, digest);
    base16_encode_update(hex, sizeof digest, digest);
    sb_shape shape = sb_plan_shape(task->tensor.plan);
    sb_text_add(text, "{\"shape\":");
    sb_text_add(text, sb_shape_text(&shape).text);
    sb_text_add(text, ",\"dtype\":");
    sb_text_add_json_string(text, sb_plan_dtype(task->tensor.plan));
    sb_text_add(text, ",\"sha256\":");
    sb_text_add_json_string(text, hex);
    add_integer_member(text, ",\"non_finite\":", s->values - (uint64_t)s->moments.count);
    if (!sb_extent_is_empty(&s->range)) {
        add_figures(text, s);
    } else {
        sb_text_add(text,
                    ",\"min\":null,\"max\":null,\"mean\":null,\"std\":null,\"histogram\":null");
    }
    sb_text_add(text, "}\n");
}

const sb_task_kind sb_summary_task = {.chunk_bytes = PIECES * PIECE_BYTES,
                                      .passes = PASSES,
                                      .jobs = 1 + PIECES,
                                      .measure = measure,
                                      .state_size = state_size,
                                      .begin = begin,
                                      .take = take,
                                      .settle = settle,
                                      .finish = finish};
