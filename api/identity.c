#include "api/identity.h"

#include "api/formats/format.h"
#include "core/math/libm.h"

#include <nettle/base16.h>
#include <stdlib.h>

static void add_key(sb_text *url, const char *key) {
    sb_text_add(url, "&");
    sb_text_add(url, key);
    sb_text_add(url, "=");
}

static void add_attr_value(sb_text *text, const sb_draw *draw, const sb_op_attr *attr) {
    sb_slot slot = attr->slot;
    if (sb_attr_is_integer(draw, attr)) {
        sb_text_add_whole(text, draw->integer[slot]);
    } else {
        sb_text_add_real(text, &sb_dtypes[SB_FLOAT64], draw->attr[slot]);
    }
}

/* Adds JSON text as a value, unless it is empty, and frees it. */
static void add_json(sb_text *url, const char *key, sb_text *json) {
    if (json->size) {
        add_key(url, key);
        sb_text_add_percent_encoded(url, json->data);
    }
    url->failed |= json->failed;
    free(json->data);
}

/* Only an earlier draw's element count matters, and an empty draw not at all. */
static void add_after(sb_text *url, const sb_plan *plan) {
    sb_text json = {0};
    for (size_t i = 0; i < plan->after_count; i++) {
        const sb_draw *draw = &plan->after[i];
        if (!draw->count) {
            continue;
        }
        sb_text_add(&json, json.size ? ",{\"op\":" : "[{\"op\":");
        sb_text_add_json_string(&json, draw->op->name);
        sb_text_add(&json, ",\"shape\":");
        sb_text_add_whole(&json, draw->count);
        sb_text_add(&json, ",\"dtype\":");
        sb_text_add_json_string(&json, draw->dtype->name);
        sb_text_add(&json, ",\"attrs\":{");
        for (const sb_op_attr *attr = draw->op->attrs; attr->name; attr++) {
            if (!sb_attr_identifies(draw, attr)) {
                continue;
            }
            sb_text_add(&json, attr == draw->op->attrs ? "" : ",");
            sb_text_add_json_string(&json, attr->name);
            sb_text_add(&json, ":\"");
            add_attr_value(&json, draw, attr);
            sb_text_add(&json, "\"");
        }
        sb_text_add(&json, "},\"repeat\":");
        sb_text_add_whole(&json, draw->repeat);
        sb_text_add(&json, "}");
    }
    if (json.size) {
        sb_text_add(&json, "]");
    }
    add_json(url, "after", &json);
}

static void add_key_path(sb_text *url, const sb_draw *draw) {
    sb_text json = {0};
    for (size_t i = 0; i < draw->key_path_count; i++) {
        const sb_key_step *step = &draw->key_path[i];
        sb_text_add(&json, i ? ",{" : "[{");
        if (step->kind == SB_KEY_SPLIT) {
            sb_text_add(&json, "\"split\":[");
            sb_text_add_whole(&json, step->parts);
            sb_text_add(&json, ",");
        } else {
            sb_text_add(&json, step->kind == SB_KEY_FOLD_IN ? "\"fold_in\":" : "\"initializer\":");
        }
        sb_text_add_whole(&json, step->index);
        sb_text_add(&json, step->kind == SB_KEY_SPLIT ? "]}" : "}");
        sb_text_add(&json, i + 1 == draw->key_path_count ? "]" : "");
    }
    add_json(url, "key_path", &json);
}

static void add_slice(sb_text *url, const sb_plan *plan) {
    int used = plan->rank;
    while (used && !plan->axes[used - 1].dropped &&
           plan->axes[used - 1].length == plan->axes[used - 1].size) {
        used--;
    }
    for (int index = 0; index < used; index++) {
        const sb_axis *axis = &plan->axes[index];
        sb_text_add(url, index ? "," : "&slice=");
        sb_text_add_whole(url, axis->start);
        if (!axis->dropped) {
            sb_text_add(url, ":");
            sb_text_add_whole(url, axis->start + axis->length);
        }
    }
}

static void write_url(const sb_tensor *tensor, sb_text *url) {
    const sb_plan *plan = tensor->plan;
    const sb_draw *draw = &plan->draw;
    sb_text_add(url, "/v1/tensor?op=");
    sb_text_add(url, draw->op->name);
    sb_text_add(url, plan->rank ? "&shape=" : "&shape=%5B%5D");
    for (int axis = 0; axis < plan->rank; axis++) {
        sb_text_add(url, axis ? "," : "");
        sb_text_add_whole(url, plan->axes[axis].size);
    }
    add_key(url, "dtype");
    sb_text_add(url, draw->dtype->name);
    add_key(url, "engine");
    sb_text_add(url, plan->engine->name);
    add_key(url, "seed");
    sb_text_add_whole(url, draw->seed);
    if (draw->sampler->takes & SB_TAKES_SEED2) {
        add_key(url, "seed2");
        sb_text_add_whole(url, draw->seed2);
    }
    for (const sb_op_attr *attr = draw->op->attrs; !draw->x && attr->name; attr++) {
        if (!sb_attr_identifies(draw, attr)) {
            continue;
        }
        add_key(url, attr->name);
        add_attr_value(url, draw, attr);
    }
    add_after(url, plan);
    add_key_path(url, draw);
    add_slice(url, plan);
    add_key(url, "format");
    sb_text_add(url, tensor->format->name);
    if (tensor->format->carries_name) {
        add_key(url, "name");
        sb_text_add_percent_encoded(url, tensor->name);
    }
}

void sb_identity_add(const sb_tensor *tensor, struct sha256_ctx *hash, sb_text *url) {
    const sb_plan *plan = tensor->plan;
    const sb_draw *draw = &plan->draw;
    url->size = 0;
    write_url(tensor, url);
    uint64_t x_width = draw->x ? draw->x_dtype->size : 0;
    /* The sizes come first, so that no two requests run together into the same bytes. */
    const uint64_t preamble[] = {url->size, x_width, plan->engine->stream_version,
                                 plan->uses_libm ? sb_libm_fingerprint() : 0};
    sha256_update(hash, sizeof preamble, (const uint8_t *)preamble);
    if (!url->failed) {
        sha256_update(hash, url->size, (const uint8_t *)url->data);
    }
    if (draw->x) {
        sha256_update(hash, draw->count * x_width, draw->x);
    }
}

sb_etag sb_identity_finish(struct sha256_ctx *hash) {
    uint8_t digest[16];
    sha256_digest(hash, sizeof digest, digest);
    sb_etag etag = {"\""};
    base16_encode_update(etag.text + 1, sizeof digest, digest);
    etag.text[1 + 2 * sizeof digest] = '"';
    return etag;
}

static void add_nested(sb_text *json, const sb_plan *plan, int axis, size_t *next) {
    const sb_draw *draw = &plan->draw;
    if (axis == plan->rank) {
        /* As a double, which is how it will be read. */
        sb_text_add_real(json, &sb_dtypes[SB_FLOAT64],
                         sb_dtype_real(draw->x_dtype, draw->x, (*next)++));
        return;
    }
    for (int64_t i = 0; i < plan->axes[axis].size; i++) {
        sb_text_add(json, i ? "," : "[");
        add_nested(json, plan, axis + 1, next);
    }
    sb_text_add(json, "]");
}

sb_etag sb_identify(const sb_tensor *tensor, sb_text *url) {
    struct sha256_ctx hash;
    sha256_init(&hash);
    sb_identity_add(tensor, &hash, url);
    const sb_draw *draw = &tensor->plan->draw;
    if (draw->x && (!draw->count || draw->count > SB_LONGEST_URL / 4)) {
        url->size = 0;
    } else if (draw->x) {
        sb_text json = {0};
        sb_text_add(&json, "{\"dtype\":");
        sb_text_add_json_string(&json, draw->x_dtype->name);
        sb_text_add(&json, ",\"data\":");
        add_nested(&json, tensor->plan, 0, &(size_t){0});
        sb_text_add(&json, "}");
        add_json(url, "x", &json);
    }
    url->size = url->size <= SB_LONGEST_URL ? url->size : 0;
    return sb_identity_finish(&hash);
}
