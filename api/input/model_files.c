#include "api/input/model_files.h"

/* Some headers have no metadata, and in the others it may come first. */
static bool is_safetensors_header(const sb_json *object) {
    for (size_t i = 0; i < SB_MIN(sb_json_member_count(object), 2); i++) {
        if (sb_json_get(sb_json_value_at(object, i), "data_offsets")) {
            return true;
        }
    }
    return false;
}

bool sb_fail_if_model_file(const sb_json *object, sb_error *error) {
    if (sb_json_get(object, "weight_map")) {
        return sb_fail(error, NULL,
                       "this is a checkpoint's index.json, which has no shapes, and not a request. "
                       "With the shards beside it, `seedbed imitate INDEX` makes a request of it");
    }
    if (sb_json_get(object, "model_type") || sb_json_get(object, "architectures") ||
        sb_json_get(object, "architecture") || sb_json_get(object, "_class_name")) {
        return sb_fail(
            error, NULL,
            "this is a model's config.json, which names no tensors, and not a request. "
            "`seedbed imitate FOLDER` makes a request of the model's .safetensors files");
    }
    if (is_safetensors_header(object)) {
        return sb_fail(
            error, NULL,
            "this is the header of a .safetensors file, and not a request. `seedbed "
            "imitate FILE` makes a request of it; or give it as \"tensors\" in a bundle");
    }
    return false;
}
