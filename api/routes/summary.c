/* /v1/summary. The first pass finds the hash and the range; the second, the moments and the
 * histogram. Non-finite values, which only frameworks' engines make, are counted apart. */
#include "api/formats/format.h"
#include "api/limits.h"
#include "api/routes/routes.h"

#include <math.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>

#define BINS 64

typedef struct {
    struct sha256_ctx hash;
    uint64_t finite;
    double min, max;
    sb_int128 whole_min, whole_max;
    /* Moments are of (value - min) * scale, which can neither overflow nor cancel. */
    double scale, span;
    double merged, mean, squares;
    double edges[BINS + 1];
    uint64_t counts[BINS];
} summary;

static bool measure(const sb_limits *limits, const sb_tensor *tensor, uint64_t *text_bound,
                    sb_error *error) {
    *text_bound = 8192;
    return sb_check_limit(limits, &limits->summary_bytes, sb_tensor_bytes(tensor), "shape", error);
}

static void begin(sb_task *task) {
    summary *s = (summary *)task->state;
    *s = (summary){
        .min = INFINITY, .max = -INFINITY, .whole_min = UINT64_MAX, .whole_max = INT64_MIN};
    sha256_init(&s->hash);
}

static void widen_range(summary *s, const sb_dtype *dtype, const void *values, size_t count) {
    for (size_t i = 0; dtype->kind != SB_KIND_FLOAT && i < count; i++) {
        sb_int128 whole = sb_dtype_whole(dtype, values, i);
        s->whole_min = SB_MIN(s->whole_min, whole);
        s->whole_max = SB_MAX(s->whole_max, whole);
    }
    for (size_t i = 0; i < count; i++) {
        double value = sb_dtype_real(dtype, values, i);
        if (isfinite(value)) {
            s->finite++;
            s->min = SB_MIN(s->min, value);
            s->max = SB_MAX(s->max, value);
        }
    }
}

/* The edges are numpy.histogram's. */
static void lay_out_bins(summary *s) {
    double largest = SB_MAX(SB_MAX(-s->min, s->max), 0x1p-1000);
    s->scale = ldexp(1, -ilogb(largest));
    s->span = s->max * s->scale - s->min * s->scale;
    for (int i = 0; i < BINS; i++) {
        s->edges[i] = (i * (s->span / BINS) + s->min * s->scale) / s->scale;
    }
    s->edges[0] = s->min;
    s->edges[BINS] = s->max;
}

static void count_in_bin(summary *s, double value, double bins_from_min) {
    int bin = bins_from_min < BINS ? (int)bins_from_min : BINS - 1;
    while (value < s->edges[bin]) {
        bin--;
    }
    while (bin < BINS - 1 && value >= s->edges[bin + 1]) {
        bin++;
    }
    s->counts[bin]++;
}

/* A tile's own mean and squares, merged by Chan, Golub and LeVeque's formula. */
static void merge_tile(summary *s, const sb_dtype *dtype, const void *values, size_t count) {
    double offsets[SB_TILE], sum = 0, squares = 0;
    double bins_per_offset = s->span > 0 ? BINS / s->span : 0;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        double value = sb_dtype_real(dtype, values, i);
        if (!isfinite(value)) {
            continue;
        }
        offsets[kept] =
            dtype->kind == SB_KIND_FLOAT
                ? value * s->scale - s->min * s->scale
                : (double)(uint64_t)(sb_dtype_whole(dtype, values, i) - s->whole_min) * s->scale;
        count_in_bin(s, value, offsets[kept] * bins_per_offset);
        sum += offsets[kept++];
    }
    if (!kept) {
        return;
    }
    double size = (double)kept, mean = sum / size, shift = mean - s->mean;
    for (size_t i = 0; i < kept; i++) {
        squares += (offsets[i] - mean) * (offsets[i] - mean);
    }
    s->squares += squares + shift * shift * (s->merged * size / (s->merged + size));
    s->merged += size;
    s->mean += shift * (size / s->merged);
}

static void take(sb_task *task, const void *values, size_t count) {
    summary *s = (summary *)task->state;
    const sb_dtype *dtype = task->tensor.plan->dtype;
    if (task->pass == 0) {
        sha256_update(&s->hash, count * dtype->size, values);
        widen_range(s, dtype, values, count);
        return;
    }
    if (!task->position && s->finite) {
        lay_out_bins(s);
    }
    for (size_t done = 0; s->finite && done < count; done += SB_TILE) {
        merge_tile(s, dtype, (const char *)values + done * dtype->size,
                   SB_MIN(SB_TILE, count - done));
    }
}

static void add_real(sb_text *text, const char *prefix, double value) {
    sb_text_add(text, prefix);
    sb_text_add_json_real(text, &sb_dtypes[SB_FLOAT64], value);
}

static void add_whole(sb_text *text, const char *prefix, sb_int128 value) {
    sb_text_add(text, prefix);
    sb_text_add_whole(text, value);
}

static void add_figures(sb_text *text, const summary *s, const sb_dtype *dtype) {
    if (dtype->kind == SB_KIND_FLOAT) {
        add_real(text, ",\"min\":", s->min);
        add_real(text, ",\"max\":", s->max);
    } else {
        add_whole(text, ",\"min\":", s->whole_min);
        add_whole(text, ",\"max\":", s->whole_max);
    }
    add_real(text, ",\"mean\":", (s->min * s->scale + s->mean) / s->scale);
    add_real(text, ",\"std\":", sqrt(s->squares / s->merged) / s->scale);
    for (int i = 0; i <= BINS; i++) {
        add_real(text, i ? "," : ",\"histogram\":{\"edges\":[", s->edges[i]);
    }
    for (int i = 0; i < BINS; i++) {
        add_whole(text, i ? "," : "],\"counts\":[", s->counts[i]);
    }
    sb_text_add(text, "]}");
}

static void finish(sb_task *task) {
    summary *s = (summary *)task->state;
    const sb_plan *plan = task->tensor.plan;
    sb_text *text = &task->text;
    uint8_t digest[SHA256_DIGEST_SIZE];
    char hex[2 * sizeof digest + 1] = "";
    sha256_digest(&s->hash, sizeof digest, digest);
    base16_encode_update(hex, sizeof digest, digest);
    sb_shape shape = sb_plan_shape(plan);
    sb_text_add(text, "{\"shape\":");
    sb_text_add(text, sb_shape_text(&shape).text);
    sb_text_add(text, ",\"dtype\":");
    sb_text_add_json_string(text, plan->dtype->name);
    sb_text_add(text, ",\"sha256\":");
    sb_text_add_json_string(text, hex);
    add_whole(text, ",\"non_finite\":", plan->count - s->finite);
    if (s->finite) {
        add_figures(text, s, plan->dtype);
    } else {
        sb_text_add(text,
                    ",\"min\":null,\"max\":null,\"mean\":null,\"std\":null,\"histogram\":null");
    }
    sb_text_add(text, "}\n");
}

static const sb_task_kind summary_task = {.passes = 2,
                                          .chunk = (size_t)1 << 18,
                                          .state_size = sizeof(summary),
                                          .measure = measure,
                                          .begin = begin,
                                          .take = take,
                                          .finish = finish};

bool sb_route_summary(const sb_limits *limits, const sb_call *call, sb_reply *reply,
                      sb_error *error) {
    sb_fields fields;
    sb_tensor tensor;
    if (!sb_fields_from_call(limits, call, &fields, error) ||
        !sb_tensor_plan(&fields, &tensor, error)) {
        return false;
    }
    uint64_t text_bound;
    bool answered =
        (tensor.format == &sb_format_raw ||
         sb_fail(error, "format", "a summary is of the raw bytes, so format %s would be ignored",
                 tensor.format->name)) &&
        sb_plan_check_known(tensor.plan, error) && measure(limits, &tensor, &text_bound, error) &&
        sb_tensor_check_cost(limits, &tensor, 0, error) &&
        sb_check_memory(limits, sb_task_memory(&summary_task, &tensor, text_bound), "shape",
                        error) &&
        sb_task_start(&summary_task, &tensor, text_bound, reply, error);
    sb_reply_fixed_header(reply, "Content-Type", "application/json");
    reply->borrows_body = fields.upload != NULL;
    sb_tensor_free(&tensor);
    return answered;
}
