#include "api/imitate/packed.h"

#include <fnmatch.h>
#include <inttypes.h>

#define WORD_BITS 32
#define USUAL_BITS 4

static bool is_packed(const sb_model_tensor *tensor) {
    return tensor->dtype->id == SB_INT32 && tensor->shape.rank >= 2 &&
           fnmatch("*weight_packed", tensor->name, 0) == 0;
}

/* 0 if the config names none. */
static int configured_bits(const sb_json *config, const sb_model_tensor *packed) {
    const sb_json *groups =
        sb_json_get(sb_json_get(config, "quantization_config"), "config_groups");
    int64_t found = 0;
    for (size_t i = 0; i < sb_json_member_count(groups); i++) {
        const sb_json *weights = sb_json_get(sb_json_value_at(groups, i), "weights");
        const char *type = sb_json_string(sb_json_get(weights, "type"));
        int64_t bits = sb_json_integer(sb_json_get(weights, "num_bits"));
        if (bits <= 0 || bits > WORD_BITS || (type && strcmp(type, "int") != 0)) {
            continue;
        }
        if (found && bits != found) {
            sb_refuse_tensor(packed, "is in a model whose config.json mixes widths of codes");
        }
        found = bits;
    }
    return (int)found;
}

static const char *key_of(int64_t size) {
    return sb_arena_text("%" PRId64, size);
}

/* The sizes that the model's layers are seen to give or take, as a set. */
static json_t *layer_widths(const sb_model *model) {
    json_t *widths = json_object();
    for (size_t i = 0; i < model->count; i++) {
        const sb_model_tensor *tensor = &model->tensors[i];
        int axes = fnmatch("*weight", tensor->name, 0) == 0 ? tensor->shape.rank
                   : is_packed(tensor)                      ? tensor->shape.rank - 1
                                                            : 0;
        for (int axis = 0; axis < axes; axis++) {
            sb_table_set(widths, key_of(tensor->shape.dims[axis]), json_null());
        }
    }
    return widths;
}

/* Whether, with such codes, every packed layer would have as many inputs as some layer is wide. */
static bool layers_fit(const sb_model *model, const json_t *widths, int bits) {
    for (size_t i = 0; i < model->count; i++) {
        const sb_model_tensor *tensor = &model->tensors[i];
        if (is_packed(tensor)) {
            uint64_t words = (uint64_t)tensor->shape.dims[tensor->shape.rank - 1];
            if (!json_object_get(widths, key_of((int64_t)(words * (uint64_t)(WORD_BITS / bits))))) {
                return false;
            }
        }
    }
    return true;
}

/* 0 unless just one width fits. */
static int fitting_bits(const sb_model *model) {
    json_t *widths = layer_widths(model);
    int found = 0, fitting = 0;
    for (int bits = 2; bits <= 8; bits *= 2) {
        if (layers_fit(model, widths, bits)) {
            found = bits;
            fitting++;
        }
    }
    json_decref(widths);
    return fitting == 1 ? found : 0;
}

int sb_packed_bits(const sb_model *model) {
    for (size_t i = 0; i < model->count; i++) {
        const sb_model_tensor *tensor = &model->tensors[i];
        if (is_packed(tensor)) {
            int bits = configured_bits(sb_model_config(model), tensor);
            bits = bits ? bits : fitting_bits(model);
            if (!bits) {
                sb_refuse_tensor(tensor,
                                 "has codes whose width the shapes do not show. Put the "
                                 "model's config.json beside the file, and give their folder");
            }
            return bits;
        }
    }
    return USUAL_BITS;
}
