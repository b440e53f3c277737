/* The first pass finds the range, and the second takes the moments, the histogram and the hash. A
 * pass goes chunk by chunk, and threads share a chunk's pieces. Those always fall at the same
 * places, so the text cannot depend on threads or timing. A hash cannot be shared, so one thread
 * hashes the last chunk while the others work on the next. */
#include "api/summary/summary.h"

#include "api/base/sha256.h"
#include "api/summary/bins.h"
#include "core/fill/bytes.h"
#include "core/platform/clock.h"
#include "core/platform/team.h"
#include "core/platform/threads.h"

#include <math.h>
#include <nettle/base16.h>
#include <stdlib.h>

#define PIECES 32
#define PIECE_BYTES ((size_t)64 << 10)
#define CHUNK_BYTES (PIECES * PIECE_BYTES)

enum { RANGE_PASS, BIN_PASS, PASSES };

typedef struct {
    size_t made; /* bytes */
    bool is_taken;
    sb_extent range;
    uint64_t counts[SB_BINS];
} piece;

typedef struct {
    uint64_t offset; /* in the tensor's bytes */
    size_t size;
    char *bytes;
} chunk;

typedef struct {
    const sb_plan *plan;
    sb_reader *reader;     /* for a sequential plan */
    const sb_dtype *dtype; /* of a value: for a complex tensor, a part */
    uint64_t values;

    int pass;
    chunk now, unhashed;
    uint64_t turn_end;
    piece pieces[PIECES];

    struct sha256_ctx hash;
    sb_extent range;
    sb_bins bins;
    sb_moments moments;
    sb_moments blocks[]; /* those of a chunk, and after them the bins' table */
} summary;

static uint64_t value_count(const sb_plan *plan) {
    return plan->count * (plan->dtype->size / sb_dtype_part(plan->dtype)->size);
}

static size_t values_in(const sb_dtype *dtype, size_t bytes) {
    return bytes * 8 / (size_t)dtype->bits;
}

static size_t most_blocks(const sb_dtype *dtype, uint64_t values) {
    return sb_blocks_of(SB_MIN(values, values_in(dtype, CHUNK_BYTES)));
}

static size_t state_bytes(const sb_plan *plan) {
    const sb_dtype *dtype = sb_dtype_part(plan->dtype);
    return sizeof(summary) + most_blocks(dtype, value_count(plan)) * sizeof(sb_moments) +
           sb_bins_table_bytes(dtype, value_count(plan));
}

static size_t buffer_bytes(const sb_plan *plan) {
    return SB_MIN(sb_plan_bytes(plan), 2 * CHUNK_BYTES);
}

uint64_t sb_summary_memory(const sb_plan *plan) {
    return state_bytes(plan) + buffer_bytes(plan);
}

static size_t piece_count(const summary *s) {
    return (s->now.size + PIECE_BYTES - 1) / PIECE_BYTES;
}

/* An odd count of 4-bit values ends in padding. */
static size_t chunk_values(const summary *s) {
    return SB_MIN(values_in(s->dtype, s->now.size), s->values - values_in(s->dtype, s->now.offset));
}

/* Makes a piece and takes it in. Returns false if the turn ended first. */
static bool finish_piece(summary *s, size_t index) {
    piece *own = &s->pieces[index];
    size_t start = index * PIECE_BYTES, size = SB_MIN(PIECE_BYTES, s->now.size - start);
    char *raw = s->now.bytes + start;
    while (own->made < size) {
        if (sb_nanoseconds() > s->turn_end) {
            return false;
        }
        own->made += sb_read_bytes(s->plan, s->reader, s->now.offset + start + own->made,
                                   size - own->made, raw + own->made, 1);
    }
    size_t first = values_in(s->dtype, start);
    size_t count = SB_MIN(values_in(s->dtype, size), chunk_values(s) - first);
    if (!own->is_taken && s->pass == RANGE_PASS) {
        own->range = sb_extent_of(s->dtype, raw, count);
    } else if (!own->is_taken && !sb_extent_is_empty(&s->range)) {
        sb_bins_take(&s->bins, raw, count, own->counts, s->blocks + first / SB_BLOCK);
    }
    own->is_taken = true;
    return true;
}

static void hash_last_chunk(summary *s) {
    if (s->unhashed.size) {
        sha256_update(&s->hash, s->unhashed.size, (const uint8_t *)s->unhashed.bytes);
        s->unhashed.size = 0;
    }
}

/* The hash takes longest, so it starts first. A sequential plan's pieces are one job. */
static void run_job(void *context, size_t job) {
    summary *s = context;
    if (!job) {
        hash_last_chunk(s);
        return;
    }
    size_t index = job - 1, end = s->reader ? piece_count(s) : job;
    while (index < end && finish_piece(s, index)) {
        index++;
    }
}

static bool take_chunk(summary *s, sb_progress *progress, sb_error *error) {
    size_t count = piece_count(s);
    bool is_made = s->pass == BIN_PASS && s->now.size == sb_plan_bytes(s->plan);
    for (size_t index = 0; index < count; index++) {
        s->pieces[index].made = is_made ? s->pieces[index].made : 0;
        s->pieces[index].is_taken = false;
    }
    for (size_t taken = 0; taken < count;) {
        if (!sb_go_on(progress, error)) {
            return false;
        }
        bool is_one_job = s->reader || count == 1;
        int threads =
            is_one_job && !s->unhashed.size ? 1 : sb_team_size(SIZE_MAX, progress->threads);
        s->turn_end = sb_turn_end();
        sb_share_jobs(1 + (is_one_job ? 1 : count), threads, run_job, s);
        while (taken < count && s->pieces[taken].is_taken) {
            taken++;
        }
    }
    return true;
}

/* Returns true once the range is known. A narrow type's is often the widest that it can be. */
static bool settle_range(summary *s) {
    for (size_t index = 0; index < piece_count(s); index++) {
        sb_extent_join(&s->range, &s->pieces[index].range);
    }
    bool is_last = s->now.offset + s->now.size == sb_plan_bytes(s->plan);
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

static void settle_moments(summary *s) {
    for (size_t block = 0, end = sb_blocks_of(chunk_values(s)); block < end; block++) {
        sb_moments_join(&s->moments, &s->blocks[block]);
    }
}

static bool make_passes(summary *s, char *buffers, sb_progress *progress, sb_error *error) {
    uint64_t total = sb_plan_bytes(s->plan);
    for (s->pass = 0; s->pass < PASSES; s->pass++) {
        for (uint64_t offset = 0; offset < total; offset += CHUNK_BYTES) {
            s->now = (chunk){offset, SB_MIN(CHUNK_BYTES, total - offset),
                             buffers + offset % (2 * CHUNK_BYTES)};
            if (!take_chunk(s, progress, error)) {
                return false;
            }
            if (s->pass == BIN_PASS) {
                settle_moments(s);
                s->unhashed = s->now;
            } else if (settle_range(s)) {
                break;
            }
        }
    }
    hash_last_chunk(s);
    return true;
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

static void write_text(summary *s, sb_text *text) {
    uint8_t digest[SHA256_DIGEST_SIZE];
    char hex[2 * sizeof digest + 1] = "";
    sb_sha256_finish(&s->hash, digest);
    base16_encode_update(hex, sizeof digest, digest);
    sb_shape shape = sb_plan_shape(s->plan);
    sb_text_add(text, "{\"shape\":");
    sb_text_add(text, sb_shape_text(&shape).text);
    sb_text_add(text, ",\"dtype\":");
    sb_text_add_json_string(text, sb_plan_dtype(s->plan));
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

bool sb_write_summary(const sb_plan *plan, sb_progress *progress, sb_text *text, sb_error *error) {
    summary *s = calloc(1, state_bytes(plan));
    char *buffers = malloc(buffer_bytes(plan) + 1);
    sb_reader *reader = sb_plan_is_sequential(plan) ? sb_reader_open(plan) : NULL;
    bool made = false;
    if (s && buffers && (reader || !sb_plan_is_sequential(plan))) {
        s->plan = plan;
        s->reader = reader;
        s->dtype = sb_dtype_part(plan->dtype);
        s->values = value_count(plan);
        s->range = sb_empty_extent;
        sha256_init(&s->hash);
        made = make_passes(s, buffers, progress, error);
    } else {
        sb_fail_no_memory(error);
    }
    if (made) {
        write_text(s, text);
    }
    sb_reader_close(reader);
    free(buffers);
    free(s);
    return made;
}
