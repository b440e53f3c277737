/* The first pass finds the range, and the second takes the moments, the histogram and the hash. A
 * narrow type needs no range to tally its codes, and so has only the second. A pass goes chunk by
 * chunk, and threads share a chunk's pieces. Those always fall at the same places, so the text
 * cannot depend on threads or timing. A hash or a tally cannot be shared, so each takes in the last
 * chunk on one thread while the others work on the next. */
#include "api/summary/summary.h"

#include "api/base/sha256.h"
#include "api/summary/tally.h"
#include "core/fill/bytes.h"
#include "core/platform/clock.h"
#include "core/platform/team.h"
#include "core/platform/threads.h"

#include <math.h>
#include <stdlib.h>

#define PIECES 32
#define PIECE_BYTES ((size_t)64 << 10)
#define CHUNK_BYTES (PIECES * PIECE_BYTES)
/* Below this, starting a thread costs more than it saves. */
#define LEAST_SHARED_BYTES (4 * PIECE_BYTES)

typedef enum { RANGE_PASS, BIN_PASS } pass;
enum { HASH_JOB, TALLY_JOB, FIRST_PIECE_JOB };

typedef struct {
    size_t made; /* bytes */
    bool is_taken;
    sb_extent range;
    sb_figures figures;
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

    pass pass;
    chunk now, last; /* the last has a size until it is hashed and tallied */
    uint64_t turn_end;
    piece pieces[PIECES];

    sb_sha256 hash;
    sb_extent range;
    sb_bins bins;
    sb_code_tally tally;
    sb_figures figures;
} summary;

static uint64_t value_count(const sb_plan *plan) {
    return plan->count * (plan->dtype->size / sb_dtype_part(plan->dtype)->size);
}

static size_t values_in(const sb_dtype *dtype, size_t bytes) {
    return bytes * 8 / (size_t)dtype->bits;
}

static size_t tally_bytes(const sb_plan *plan) {
    return sb_code_tally_bytes(sb_dtype_part(plan->dtype), value_count(plan));
}

/* Chunks take turns in two buffers. Apart, these are small enough for malloc to reuse. */
static size_t buffer_bytes(const sb_plan *plan, size_t which) {
    uint64_t total = sb_plan_bytes(plan);
    return SB_MIN(total - SB_MIN(total, which * CHUNK_BYTES), CHUNK_BYTES);
}

uint64_t sb_summary_memory(const sb_plan *plan) {
    return sizeof(summary) + tally_bytes(plan) + buffer_bytes(plan, 0) + buffer_bytes(plan, 1);
}

static size_t piece_count(const summary *s) {
    return (s->now.size + PIECE_BYTES - 1) / PIECE_BYTES;
}

/* An odd count of 4-bit values ends in padding. */
static size_t chunk_values(const summary *s, const chunk *of) {
    return SB_MIN(values_in(s->dtype, of->size), s->values - values_in(s->dtype, of->offset));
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
    if (!own->is_taken && s->pass == RANGE_PASS) {
        own->range = sb_extent_of(s->dtype, raw, values_in(s->dtype, size));
    } else if (!own->is_taken && !sb_extent_is_empty(&s->range) && !s->tally.code_count) {
        sb_bins_take(&s->bins, raw, values_in(s->dtype, size), &own->figures);
    }
    own->is_taken = true;
    return true;
}

/* The hash takes longest, so it starts first. A sequential plan's pieces are one job. */
static void run_job(void *context, size_t job) {
    summary *s = context;
    if (job == HASH_JOB && s->last.size) {
        sb_sha256_add(&s->hash, s->last.bytes, s->last.size);
    } else if (job == TALLY_JOB && s->last.size && s->tally.code_count) {
        sb_code_tally_add(&s->tally, s->last.bytes, chunk_values(s, &s->last));
    } else if (job >= FIRST_PIECE_JOB) {
        size_t index = job - FIRST_PIECE_JOB, end = s->reader ? piece_count(s) : index + 1;
        while (index < end && finish_piece(s, index)) {
            index++;
        }
    }
}

static void share_jobs(summary *s, size_t piece_jobs, const sb_progress *progress) {
    bool has_several = piece_jobs > 1 || (s->last.size && (piece_jobs || s->tally.code_count));
    bool is_shared = has_several && sb_plan_bytes(s->plan) > LEAST_SHARED_BYTES;
    s->turn_end = sb_turn_end();
    sb_share_jobs(FIRST_PIECE_JOB + piece_jobs,
                  is_shared ? sb_team_size(SIZE_MAX, progress->threads) : 1, run_job, s);
    s->last.size = 0;
}

static bool take_chunk(summary *s, bool is_made, sb_progress *progress, sb_error *error) {
    size_t count = piece_count(s);
    for (size_t index = 0; index < count; index++) {
        s->pieces[index].made = is_made ? s->pieces[index].made : 0;
        s->pieces[index].is_taken = false;
    }
    for (size_t taken = 0; taken < count;) {
        if (!sb_go_on(progress, error)) {
            return false;
        }
        share_jobs(s, s->reader ? 1 : count, progress);
        while (taken < count && s->pieces[taken].is_taken) {
            taken++;
        }
    }
    return true;
}

static bool make_pass(summary *s, pass which, char *const buffers[2], sb_progress *progress,
                      sb_error *error) {
    uint64_t total = sb_plan_bytes(s->plan);
    bool is_made = total <= CHUNK_BYTES && s->now.size; /* by the pass before */
    s->pass = which;
    for (uint64_t offset = 0; offset < total; offset += CHUNK_BYTES) {
        s->now =
            (chunk){offset, SB_MIN(CHUNK_BYTES, total - offset), buffers[offset / CHUNK_BYTES % 2]};
        if (is_made) { /* so the hash need not wait for it */
            s->last = s->now;
        }
        if (!take_chunk(s, is_made, progress, error)) {
            return false;
        }
        for (size_t index = 0; which == RANGE_PASS && index < piece_count(s); index++) {
            sb_extent_join(&s->range, &s->pieces[index].range);
        }
        s->last = which == BIN_PASS && !is_made ? s->now : (chunk){0};
    }
    share_jobs(s, 0, progress);
    return true;
}

static bool make_passes(summary *s, char *const buffers[2], void *tally_room, sb_progress *progress,
                        sb_error *error) {
    s->tally = sb_code_tally_start(s->dtype, s->values, NULL, tally_room);
    if (!s->tally.code_count) {
        if (!make_pass(s, RANGE_PASS, buffers, progress, error)) {
            return false;
        }
        if (!sb_extent_is_empty(&s->range)) {
            sb_bins_lay_out(s->dtype, &s->range, &s->bins);
            s->tally = sb_code_tally_start(s->dtype, s->values, &s->range, tally_room);
        }
    }
    if (!make_pass(s, BIN_PASS, buffers, progress, error)) {
        return false;
    }
    for (size_t index = 0; index < PIECES; index++) {
        sb_figures_join(&s->figures, &s->pieces[index].figures);
    }
    if (s->tally.code_count) {
        sb_code_tally_finish(&s->tally, &s->bins, &s->figures);
    }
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
    const sb_extent *range = &s->bins.range;
    double scale = s->bins.scale;
    if (sb_dtype_is_integer(s->dtype)) {
        add_integer_member(text, ",\"min\":", range->whole_min);
        add_integer_member(text, ",\"max\":", range->whole_max);
    } else {
        add_real(text, ",\"min\":", range->min);
        add_real(text, ",\"max\":", range->max);
    }
    add_real(text, ",\"mean\":", (range->min * scale + s->figures.moments.mean) / scale);
    add_real(text,
             ",\"std\":", sqrt(s->figures.moments.squares / s->figures.moments.count) / scale);
    for (int bin = 0; bin < SB_BINS; bin++) {
        add_real(text, bin ? "," : ",\"histogram\":{\"edges\":[", s->bins.edges[bin]);
    }
    add_real(text, ",", range->max);
    for (int bin = 0; bin < SB_BINS; bin++) {
        add_integer_member(text, bin ? "," : "],\"counts\":[", s->figures.counts[bin]);
    }
    sb_text_add(text, "]}");
}

static void write_text(summary *s, sb_text *text) {
    char hex[2 * SB_SHA256_BYTES + 1] = "";
    sb_sha256_finish_as_hex(&s->hash, hex, sizeof hex - 1);
    sb_shape shape = sb_plan_shape(s->plan);
    sb_text_add(text, "{\"shape\":");
    sb_text_add(text, sb_shape_text(&shape).text);
    sb_text_add(text, ",\"dtype\":");
    sb_text_add_json_string(text, sb_plan_dtype(s->plan));
    sb_text_add(text, ",\"sha256\":");
    sb_text_add_json_string(text, hex);
    add_integer_member(text, ",\"non_finite\":", s->values - (uint64_t)s->figures.moments.count);
    if (s->figures.moments.count > 0) {
        add_figures(text, s);
    } else {
        sb_text_add(text,
                    ",\"min\":null,\"max\":null,\"mean\":null,\"std\":null,\"histogram\":null");
    }
    sb_text_add(text, "}\n");
}

bool sb_write_summary(const sb_plan *plan, sb_progress *progress, sb_text *text, sb_error *error) {
    summary *s = calloc(1, sizeof *s);
    void *tally_room = malloc(tally_bytes(plan) + 1);
    char *buffers[] = {malloc(buffer_bytes(plan, 0) + 1), malloc(buffer_bytes(plan, 1) + 1)};
    sb_reader *reader = sb_plan_is_sequential(plan) ? sb_reader_open(plan) : NULL;
    bool made = false;
    if (s && tally_room && buffers[0] && buffers[1] && (reader || !sb_plan_is_sequential(plan))) {
        s->plan = plan;
        s->reader = reader;
        s->dtype = sb_dtype_part(plan->dtype);
        s->values = value_count(plan);
        s->range = sb_empty_extent;
        sb_sha256_begin(&s->hash);
        made = make_passes(s, buffers, tally_room, progress, error);
    } else {
        sb_fail_no_memory(error);
    }
    if (made) {
        write_text(s, text);
    }
    sb_reader_close(reader);
    free(buffers[0]);
    free(buffers[1]);
    free(tally_room);
    free(s);
    return made;
}
