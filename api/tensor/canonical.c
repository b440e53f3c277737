#include "api/tensor/canonical.h"

#include "core/dtypes/blocks.h"
#include "core/engines/key_path.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Writes the pairs of a query, or the members of a JSON object. A plain value is the same text in
 * both, which JSON holds as a string. */
typedef struct {
    sb_text *text;
    bool is_json;
    bool is_for_etag;
    bool has_begun, in_string;
} writer;

static void end_value(writer *w) {
    sb_text_add(w->text, w->in_string ? "\"" : "");
    w->in_string = false;
}

/* In JSON, what follows is JSON itself. */
static inline sb_text *bare_key(writer *w, const char *name) {
    if (w->is_json) {
        end_value(w);
        sb_text_add(w->text, w->has_begun ? ",\"" : "{\"");
        sb_text_add(w->text, name);
        sb_text_add(w->text, "\":");
    } else {
        sb_text_add_bytes(w->text, w->has_begun ? "&" : "?", 1);
        sb_text_add(w->text, name);
        sb_text_add_bytes(w->text, "=", 1);
    }
    w->has_begun = true;
    return w->text;
}

/* What follows is a plain value. */
static sb_text *key(writer *w, const char *name) {
    bare_key(w, name);
    if (w->is_json) {
        sb_text_add(w->text, "\"");
        w->in_string = true;
    }
    return w->text;
}

static void end_object(writer *w) {
    end_value(w);
    sb_text_add(w->text, w->has_begun ? "}" : "{}");
}

/* Adds JSON text as a value, unless it is empty, and frees it. */
static void add_json(writer *w, const char *name, sb_text *json) {
    if (json->size && w->is_json) {
        sb_text_add(bare_key(w, name), json->data);
    } else if (json->size) {
        sb_text_add_percent_encoded(bare_key(w, name), json->data);
    }
    w->text->failed |= json->failed;
    free(json->data);
}

static void add_integers(sb_text *text, const int64_t *integers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sb_text_add(text, i ? "," : "");
        sb_text_add_integer(text, integers[i]);
    }
}

static void add_json_integers(sb_text *json, const int64_t *integers, size_t count) {
    sb_text_add(json, "[");
    add_integers(json, integers, count);
    sb_text_add(json, "]");
}

static void add_scalar(sb_text *text, sb_scalar scalar) {
    char bits[24];
    switch (scalar.kind) {
    case SB_SCALAR_REAL:
        sb_text_add_real(text, &sb_dtypes[SB_FLOAT64], scalar.real);
        break;
    case SB_SCALAR_INTEGER:
        sb_text_add_integer(text, scalar.integer);
        break;
    case SB_SCALAR_FLAG:
        sb_text_add(text, scalar.integer ? "true" : "false");
        break;
    case SB_SCALAR_BITS:
        snprintf(bits, sizeof bits, "bits:0x%" PRIx64, (uint64_t)scalar.integer);
        sb_text_add(text, bits);
        break;
    }
}

static void add_op(writer *w, const sb_draw *draw) {
    sb_text_add(key(w, "op"), draw->is_bare_random ? "random_" : draw->op->name);
}

static void add_attrs(writer *w, const sb_draw *draw) {
    for (const sb_op_attr *attr = draw->op->attrs; attr->name && !draw->is_bare_random; attr++) {
        size_t count = sb_attr_identifies(draw, attr) ? sb_attr_count(draw, attr) : 0;
        for (size_t i = 0; i < count; i++) {
            sb_text_add(i ? w->text : key(w, attr->name), i ? "," : "");
            add_scalar(w->text, sb_attr_value(draw, attr, i));
        }
    }
}

static void add_attrs_object(writer *w, const sb_draw *draw) {
    writer attrs = {.text = bare_key(w, "attrs"), .is_json = true};
    add_attrs(&attrs, draw);
    end_object(&attrs);
}

static void add_wide(sb_text *text, sb_wide_integer wide) {
    char digits[80] = "", *first = digits + sizeof digits - 1;
    for (uint32_t left = 1; left;) {
        uint64_t rest = 0;
        left = 0;
        for (size_t i = SB_SEED_WORDS; i--; rest %= 10) {
            rest = rest << 32 | wide.words[i];
            left |= wide.words[i] = (uint32_t)(rest / 10);
        }
        *--first = (char)('0' + rest);
    }
    sb_text_add(text, wide.negative ? "-" : "");
    sb_text_add(text, first);
}

sb_int128 sb_seed_as_written(const sb_draw *draw, uint64_t bits) {
    return draw->engine->seed_forms & SB_SEED_INT64 ? (sb_int128)(int64_t)bits : (sb_int128)bits;
}

void sb_write_seed(const sb_draw *draw, sb_text *text) {
    const sb_full_seed *seed = &draw->full_seed;
    if (!sb_has_full_seed(seed)) {
        sb_text_add_integer(text, sb_seed_as_written(draw, draw->seed));
        return;
    }
    sb_text_add(text, seed->is_list ? "[" : "");
    for (size_t i = 0; i < seed->count; i++) {
        sb_text_add(text, i ? "," : "");
        add_wide(text, seed->entries[i]);
    }
    sb_text_add(text, seed->is_list ? "]" : "");
}

static void add_seeds(writer *w, const sb_draw *draw) {
    if (draw->full_seed.is_list && !w->is_json) {
        sb_text list = {0};
        sb_write_seed(draw, &list);
        add_json(w, "seed", &list);
    } else if (w->is_for_etag && !sb_has_full_seed(&draw->full_seed)) {
        sb_text_add_integer(key(w, "seed"), draw->seed);
    } else {
        sb_write_seed(draw, key(w, "seed"));
    }
    if (draw->sampler->takes & SB_TAKES_SEED2) {
        sb_text_add_integer(key(w, "seed2"),
                            w->is_for_etag ? draw->seed2 : sb_seed_as_written(draw, draw->seed2));
    }
}

/* Of an earlier draw's shape only the count matters, and the length of its rows if it has any. */
static void add_earlier_size(sb_text *json, const sb_draw *draw, uint64_t count) {
    bool has_rows = (draw->op->traits & SB_RESHAPES_X) || (draw->sampler->takes & SB_TAKES_ROWS);
    if (has_rows && count && count != draw->row_length) {
        int64_t rows[] = {(int64_t)(count / draw->row_length), (int64_t)draw->row_length};
        add_json_integers(json, rows, 2);
    } else {
        sb_text_add_integer(json, count);
    }
}

static void add_earlier(sb_text *json, const sb_draw *draw) {
    writer w = {.text = json, .is_json = true};
    add_op(&w, draw);
    if (draw->x_dtype) {
        writer x = {.text = bare_key(&w, "x"), .is_json = true};
        add_earlier_size(bare_key(&x, "shape"), draw, draw->x_count);
        sb_text_add(key(&x, "dtype"), draw->x_dtype->name);
        end_object(&x);
    }
    if (!draw->x_dtype || (draw->op->traits & SB_X_WEIGHS)) {
        add_earlier_size(bare_key(&w, "shape"), draw, draw->count / draw->parts);
    }
    sb_text_add(key(&w, "dtype"), sb_draw_dtype(draw)->name);
    add_attrs_object(&w, draw);
    sb_text_add_integer(bare_key(&w, "repeat"), draw->repeat);
    end_object(&w);
}

/* An empty draw leaves a generator alone, unless that counts calls. */
static void add_after(writer *w, const sb_plan *plan) {
    sb_text json = {0};
    for (size_t i = 0; i < plan->after_count; i++) {
        const sb_draw *draw = &plan->after[i];
        if (draw->count || plan->engine->advance) {
            sb_text_add(&json, json.size ? "," : "[");
            add_earlier(&json, draw);
        }
    }
    sb_text_add(&json, json.size ? "]" : "");
    add_json(w, "after", &json);
}

static void add_key_path(writer *w, const sb_key_step *steps, size_t count) {
    sb_text json = {0};
    for (size_t i = 0; i < count; i++) {
        const sb_key_step *step = &steps[i];
        writer object = {.text = &json, .is_json = true};
        sb_text_add(&json, i ? "," : "[");
        bare_key(&object, sb_key_steps[step->kind == SB_KEY_FLAX ? SB_KEY_FOLD_IN : step->kind]);
        if (step->kind == SB_KEY_SPLIT) {
            add_json_integers(&json, (int64_t[]){(int64_t)step->parts, (int64_t)step->index}, 2);
        } else {
            sb_text_add_integer(&json, step->index);
        }
        end_object(&object);
    }
    sb_text_add(&json, "]");
    add_json(w, "key_path", &json);
}

static void add_device(writer *w, const sb_device *device) {
    sb_text json = {0};
    writer object = {.text = &json, .is_json = true};
    sb_text_add_integer(bare_key(&object, "multiprocessors"), device->multiprocessors);
    sb_text_add_integer(bare_key(&object, "threads"), device->threads);
    end_object(&object);
    add_json(w, "device", &json);
}

/* `block` is NULL unless the last axis counts the bytes of blocks. */
static void add_slice(writer *w, const sb_axis *axes, int rank, const sb_block *block) {
    int last = rank - 1;
    while (rank && !axes[rank - 1].dropped && axes[rank - 1].length == axes[rank - 1].size) {
        rank--;
    }
    for (int i = 0; i < rank; i++) {
        sb_text_add(i ? w->text : key(w, "slice"), i ? "," : "");
        int64_t start = axes[i].start, stop = start + axes[i].length;
        bool is_bytes = block && i == last;
        sb_text_add_integer(w->text, is_bytes ? sb_block_weights(block, start) : start);
        if (!axes[i].dropped) {
            sb_text_add(w->text, ":");
            sb_text_add_integer(w->text, is_bytes ? sb_block_weights(block, stop) : stop);
        }
    }
}

static void add_band(sb_text *json, const int64_t band[2]) {
    for (size_t i = 0; i < 2; i++) {
        sb_text_add(json, i ? "," : "[");
        if (band[i] == INT64_MIN || band[i] == INT64_MAX) {
            sb_text_add(json, band[i] < 0 ? "\"-inf\"" : "\"inf\"");
        } else {
            sb_text_add_integer(json, band[i]);
        }
    }
    sb_text_add(json, "]");
}

static void add_fields(writer *w, const sb_plan *plan);

static void add_where(sb_text *json, const sb_patch *patch, int rank, bool is_for_etag) {
    writer w = {.text = json, .is_json = true};
    if (patch->keys & SB_WHERE_P) {
        sb_text_add_real(key(&w, "p"), &sb_dtypes[SB_FLOAT64], patch->chance.attr[SB_P]);
    }
    if (patch->keys & SB_WHERE_BLOCK) {
        add_json_integers(bare_key(&w, "block"), patch->block.dims, (size_t)patch->block.rank);
    }
    if (patch->keys & SB_WHERE_BAND) {
        add_band(bare_key(&w, "band"), patch->band);
    }
    if (patch->keys & SB_WHERE_N_OF_M) {
        add_json_integers(bare_key(&w, "n_of_m"), (int64_t[]){patch->n, patch->m}, 2);
    }
    if (patch->lengths) {
        writer request = {
            .text = bare_key(&w, "beyond"), .is_json = true, .is_for_etag = is_for_etag};
        add_fields(&request, patch->lengths);
        end_object(&request);
    } else if (patch->keys & SB_WHERE_BEYOND) {
        add_json_integers(bare_key(&w, "beyond"), patch->beyond, patch->beyond_count);
    }
    if (patch->keys & SB_WHERE_AXIS) {
        sb_text_add_integer(bare_key(&w, "axis"), patch->axis);
    }
    if (patch->keys & SB_WHERE_SLICE) {
        add_slice(&w, patch->slice, rank, NULL);
    }
    if (patch->inverted) {
        sb_text_add(bare_key(&w, "not"), "true");
    }
    end_object(&w);
}

static void add_patches(writer *w, const sb_plan *plan) {
    sb_text json = {0};
    for (size_t i = 0; i < plan->patch_count; i++) {
        const sb_patch *patch = &plan->patches[i];
        writer object = {.text = &json, .is_json = true};
        sb_text_add(&json, i ? "," : "[");
        add_where(bare_key(&object, "where"), patch, plan->rank, w->is_for_etag);
        if (patch->values.op->id != SB_OP_CONSTANT) {
            sb_text_add(key(&object, "op"), patch->values.op->name);
        }
        add_attrs(&object, &patch->values);
        end_object(&object);
    }
    sb_text_add(&json, "]");
    add_json(w, "patches", &json);
}

static void add_steps(writer *w, const sb_plan *plan) {
    sb_text json = {0};
    for (size_t i = 0; i < plan->step_count; i++) {
        sb_step step = plan->steps[i].given;
        writer object = {.text = &json, .is_json = true};
        sb_text_add(&json, i ? "," : "[");
        sb_text_add_real(key(&object, sb_operation_names[step.operation]), &sb_dtypes[SB_FLOAT64],
                         step.number);
        end_object(&object);
    }
    sb_text_add(&json, "]");
    add_json(w, "then", &json);
}

/* What is done to the drawn tensor, in the order in which it is done. */
static void add_stages(writer *w, const sb_plan *plan) {
    if (plan->step_count) {
        add_steps(w, plan);
    }
    if (plan->patch_count) {
        add_patches(w, plan);
    }
    if (plan->dtype != sb_draw_dtype(&plan->draw)) {
        sb_text_add(key(w, "cast"), plan->dtype->name);
    }
    if (plan->symmetric) {
        sb_text_add(key(w, "symmetric"), "true");
    }
    for (int i = 0; plan->transposed && i < plan->rank; i++) {
        sb_text_add(i ? w->text : key(w, "transpose"), i ? "," : "");
        sb_text_add_integer(w->text, plan->order[i]);
    }
    add_slice(w, plan->axes, plan->rank, plan->draw.block);
}

static void add_fields(writer *w, const sb_plan *plan) {
    const sb_draw *draw = &plan->draw;
    sb_shape shape = sb_shape_in_weights(draw->block, sb_plan_drawn_shape(plan));
    add_op(w, draw);
    sb_text_add(key(w, "shape"), shape.rank ? "" : w->is_json ? "[]" : "%5B%5D");
    add_integers(w->text, shape.dims, (size_t)shape.rank);
    sb_text_add(key(w, "dtype"), draw->block ? draw->block->name : sb_draw_dtype(draw)->name);
    sb_text_add(key(w, "engine"), plan->engine->name);
    if (draw->release != plan->engine->release) {
        sb_text_add(key(w, "version"), sb_release_text(draw->release).text);
    }
    add_seeds(w, draw);
    add_attrs(w, draw);
    if (draw->is_unseeded && !draw->key_path_count) { /* Only the number of calls matters. */
        add_key_path(w, &(sb_key_step){.kind = SB_KEY_UNSEEDED_OP, .index = draw->offset}, 1);
    } else if (plan->after_count) {
        add_after(w, plan);
    }
    if (draw->key_path_count) {
        add_key_path(w, draw->key_path, draw->key_path_count);
    }
    if (plan->offset) {
        sb_text_add_integer(key(w, "offset"), plan->offset);
    }
    if (draw->has_spare) {
        sb_text_add_real(key(w, "spare"), &sb_dtypes[SB_FLOAT64], draw->spare);
    }
    if (draw->device.multiprocessors) {
        add_device(w, &draw->device);
    }
    add_stages(w, plan);
}

void sb_write_query(const sb_plan *plan, bool is_for_etag, sb_text *url) {
    add_fields(&(writer){.text = url, .is_for_etag = is_for_etag}, plan);
}

bool sb_url_has_signed_seed(const sb_plan *plan) {
    const sb_draw *draw = &plan->draw;
    bool has = sb_seed_as_written(draw, draw->seed | draw->seed2) < 0;
    for (size_t i = 0; i < plan->patch_count; i++) {
        has |= plan->patches[i].lengths && sb_url_has_signed_seed(plan->patches[i].lengths);
    }
    return has;
}

static void add_nested(sb_text *json, const sb_draw *draw, const sb_shape *shape, int axis,
                       size_t *next) {
    if (axis == shape->rank) {
        /* As a double, which is how it will be read. */
        sb_text_add_json_real(json, &sb_dtypes[SB_FLOAT64],
                              sb_dtype_real(draw->x_dtype, draw->x, (*next)++));
        return;
    }
    for (int64_t i = 0; i < shape->dims[axis]; i++) {
        sb_text_add(json, i ? "," : "[");
        add_nested(json, draw, shape, axis + 1, next);
    }
    sb_text_add(json, "]");
}

void sb_write_x(const sb_plan *plan, sb_text *url) {
    sb_shape shape = sb_plan_x_shape(plan);
    sb_text json = {0};
    writer x = {.text = &json, .is_json = true};
    sb_text_add(key(&x, "dtype"), plan->draw.x_dtype->name);
    add_nested(bare_key(&x, "data"), &plan->draw, &shape, 0, &(size_t){0});
    end_object(&x);
    add_json(&(writer){.text = url, .has_begun = true}, "x", &json);
}
