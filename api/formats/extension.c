#include "api/formats/extension.h"

#include <strings.h>

static const struct {
    const char *extension;
    const sb_format *format;
} ours[] = {
    {".npy", &sb_format_npy}, {".safetensors", &sb_format_safetensors}, {".json", &sb_format_json},
    {".pb", &sb_format_onnx}, {".indexed", &sb_format_indexed},         {".gguf", &sb_format_gguf},
};

static const struct {
    const char *kind, *extensions[8];
} others[] = {
    {"a PyTorch archive", {".pt", ".pth", ".ckpt"}},
    {"a zip of NumPy arrays", {".npz"}},
    {"a pickle", {".pkl", ".pickle", ".joblib", ".pdparams"}},
    {"a whole model", {".onnx", ".tflite", ".keras"}},
    {"another library's container",
     {".h5", ".hdf5", ".mat", ".nc", ".msgpack", ".parquet", ".arrow"}},
    {"text", {".txt", ".csv", ".tsv", ".yaml", ".yml"}},
    {"a compressed file or an archive", {".gz", ".bz2", ".xz", ".zst", ".zip", ".tar", ".tgz"}},
    {"a picture or a sound", {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".wav"}},
};

static bool ends_in(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

const char *sb_extension_of(const sb_format *format) {
    for (size_t i = 0; i < SB_COUNT_OF(ours); i++) {
        if (ours[i].format == format) {
            return ours[i].extension;
        }
    }
    return "";
}

const sb_format *sb_format_promised_by(const char *path) {
    for (size_t i = 0; i < SB_COUNT_OF(ours); i++) {
        if (ends_in(path, ours[i].extension)) {
            return ours[i].format;
        }
    }
    return NULL;
}

const char *sb_other_kind_promised_by(const char *path) {
    for (size_t i = 0; i < SB_COUNT_OF(others); i++) {
        for (const char *const *extension = others[i].extensions; *extension; extension++) {
            if (ends_in(path, *extension)) {
                return others[i].kind;
            }
        }
    }
    return NULL;
}

bool sb_name_suits(const char *path, const sb_format *format) {
    const sb_format *promised = sb_format_promised_by(path);
    return promised ? promised == format
                    : !sb_other_kind_promised_by(path) ||
                          (format == &sb_format_json && ends_in(path, ".txt"));
}
