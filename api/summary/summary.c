/* One job hashes each chunk while the others take its figures, in one of two ways. A type with few
 * codes needs one pass, which tallies them. Any other needs two: for the range, and then for the
 * moments and the histogram. */
#include "api/summary/summary.h"

#include "api/limits.h"
#include "api/sha256.h"
#include "api/summary/figures.h"

#include <math.h>
#include <nettle/base16.h>

#define CHUNK_BYTES ((size_t)1 << 20)
#define PIECES 16
#define PIECE_BLOCKS 16 /* of a 4-byte type, which has the most of them */
#define PIECE_VALUES ((size_t)PIECE_BLOCKS * SB_MOMENT_BLOCK)
/* Neighbouring bytes count in different tallies, so that equal ones do not wait for each other. */
#define BYTE_TALLIES 4

typedef struct {
    sb_extent range;
    uint64_t counts[SB_BINS];
    sb_moments blocks[PIECE_BLOCKS];
} piece;

typedef struct {
    const sb_dtype *dtype; /* of a value: for a complex tensor, a part */
    uint64_t values;
    bool tallies;
    struct sha256_ctx hash;
    sb_extent range;
    sb_bins bins;
    sb_moments moments;
    uint64_t counts[SB_BINS];
    piece pieces[PIECES];
    uint64_t tally[];
} summary;

_Static_assert(CHUNK_BYTES == PIECES * PIECE_VALUES * 4, "the pieces hold a chunk");

/* A short tensor is not worth a tally's 65,536 entries, and its values fit the pieces. */
static size_t tally_size(const sb_tensor *tensor) {
    const sb_plan *plan = tensor->plan;
    if (plan->dtype->bits > 16 || (plan->dtype->bits >= 8 && plan->count <= 1 << 16)) {
        return 0;
    }
    return plan->dtype->bits == 16 ? 1 << 16 : BYTE_TALLIES * 256;
}

static size_t state_size(const sb_tensor *tensor) {
    return sizeof(summary) + tally_size(tensor) * sizeof(uint64_t);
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
    s->values = plan->count * (plan->dtype->size / s->dtype->size);
    s->tallies = tally_size(&task->tensor) != 0;
    s->range = sb_empty_extent;
    sha256_init(&s->hash);
    task->passes = s->tallies ? 1 : 2;
}

static void tally_chunk(summary *s, const sb_chunk *chunk) {
    uint64_t *restrict tally = s->tally;
    const uint8_t *restrict bytes = (const uint8_t *)chunk->bytes;
    size_t size = chunk->size, done = 0;
    if (s->dtype->bits == 16) {
#pragma GCC unroll 4
        for (size_t i = 0; i < size / 2; i++) {
            tally[((const uint16_t *)bytes)[i]]++;
        }
        return;
    }
    for (; done + BYTE_TALLIES <= size; done += BYTE_TALLIES) {
#pragma GCC unroll 4
        for (size_t i = 0; i < BYTE_TALLIES; i++) {
            tally[256 * i + bytes[done + i]]++;
        }
    }
    for (; done < size; done++) {
        tally[bytes[done]]++;
    }
}

/* How many values of the chunk fall to a piece. */
static size_t piece_length(const summary *s, const sb_chunk *chunk, size_t index) {
    size_t values = chunk->size / s->dtype->size, first = index * PIECE_VALUES;
    return first < values ? SB_MIN(PIECE_VALUES, values - first) : 0;
}

static void take_piece(summary *s, const sb_chunk *chunk, size_t index) {
    piece *own = &s->pieces[index];
    size_t length = piece_length(s, chunk, index);
    const char *values = chunk->bytes + (length ? index * PIECE_VALUES * s->dtype->size : 0);
    if (chunk->pass == 0) {
        own->range = sb_extent_of(s->dtype, values, length, &s->range);
    } else if (s->range.finite) {
        sb_bins_take(&s->bins, s->dtype, values, length, own->counts, own->blocks);
    }
}

static void take(sb_task *task, size_t job) {
    summary *s = (summary *)task->state;
    const sb_chunk *chunk = &task->chunk;
    if (job == 0) {
        sha256_update(&s->hash, chunk->pass ? 0 : chunk->size, (const uint8_t *)chunk->bytes);
    } else if (!s->tallies) {
        take_piece(s, chunk, job - 1);
    } else if (job == 1) {
        tally_chunk(s, chunk);
    }
}

static void settle(sb_task *task) {
    summary *s = (summary *)task->state;
    const sb_chunk *chunk = &task->chunk;
    for (size_t index = 0; !s->tallies && index < PIECES; index++) {
        const piece *own = &s->pieces[index];
        size_t length = chunk->pass ? piece_length(s, chunk, index) : 0;
        for (size_t block = 0; block * SB_MOMENT_BLOCK < length; block++) {
            sb_moments_join(&s->moments, &own->blocks[block]);
        }
        if (!chunk->pass) {
            sb_extent_join(&s->range, &own->range);
        }
    }
    if (!chunk->pass && s->range.finite) {
        sb_bins_lay_out(&s->range, &s->bins);
    }
}

/* Leaves the count of each code in the tally's first entries. */
static void fold_tally(summary *s) {
    for (size_t i = 256; s->dtype->bits <= 8 && i < (size_t)BYTE_TALLIES * 256; i++) {
        s->tally[i % 256] += s->tally[i];
    }
    if (s->dtype->bits == 4) {
        uint64_t nibbles[16] = {-(s->values % 2)}; /* An odd count ends in a nibble of padding. */
        for (size_t byte = 0; byte < 256; byte++) {
            nibbles[byte % 16] += s->tally[byte];
            nibbles[byte / 16] += s->tally[byte];
        }
        memcpy(s->tally, nibbles, sizeof nibbles);
    }
}

static void figures_from_tally(summary *s) {
    fold_tally(s);
    uint32_t codes = 1U << s->dtype->bits;
    for (uint32_t code = 0; code < codes; code++) {
        if (s->tally[code]) {
            sb_extent range = sb_extent_of(s->dtype, &code, 1, &s->range);
            range.finite *= s->tally[code];
            range.non_finite *= s->tally[code];
            sb_extent_join(&s->range, &range);
        }
    }
    if (!s->range.finite) {
        return;
    }
    sb_bins_lay_out(&s->range, &s->bins);
    for (uint32_t code = 0; code < codes; code++) {
        if (s->tally[code]) {
            sb_bins_take_repeated(&s->bins, s->dtype, &code, s->tally[code], s->counts,
                                  &s->moments);
        }
    }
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
        uint64_t count = s->counts[bin];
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
    if (s->tallies) {
        figures_from_tally(s);
    }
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
    add_integer_member(text, ",\"non_finite\":", s->range.non_finite);
    if (s->range.finite) {
        add_figures(text, s);
    } else {
        sb_text_add(text,
                    ",\"min\":null,\"max\":null,\"mean\":null,\"std\":null,\"histogram\":null");
    }
    sb_text_add(text, "}\n");
}

const sb_task_kind sb_summary_task = {.chunk_bytes = CHUNK_BYTES,
                                      .jobs = 1 + PIECES,
                                      .measure = measure,
                                      .state_size = state_size,
                                      .begin = begin,
                                      .take = take,
                                      .settle = settle,
                                      .finish = finish};
