#include "api/input/model_files.h"

#include "api/json/file_kind.h"

bool sb_fail_if_model_file(const sb_json *object, sb_error *error) {
    static const char *const advice[SB_FILE_KIND_COUNT] = {
        [SB_FILE_INDEX] =
            "With the shards beside it, `seedbed imitate INDEX` makes a request of it",
        [SB_FILE_CONFIG] =
            "`seedbed imitate FOLDER` makes a request of the model's .safetensors files",
        [SB_FILE_HEADER] =
            "`seedbed imitate FILE` makes a request of it; or give it as \"tensors\" in a bundle",
    };
    sb_file_kind kind = sb_sniff_json(object);
    return kind && sb_fail(error, NULL, "this is %s, and not a request. %s",
                           sb_file_kind_text(kind), advice[kind]);
}
