#include "api/json/file_kind.h"

static const struct {
    const char *text, *start;
} kinds[SB_FILE_KIND_COUNT] = {
    [SB_FILE_SAFETENSORS] = {"a .safetensors file", NULL},
    [SB_FILE_NPY] = {"a .npy file", "\x93NUMPY"},
    [SB_FILE_GGUF] = {"a GGUF file", "GGUF"},
    [SB_FILE_ZIP] = {"a zip archive, such as a .pt or .npz file", "PK\3\4"},
    [SB_FILE_PICKLE] = {"a pickle, such as torch.save wrote", NULL},
    [SB_FILE_HDF5] = {"an HDF5 file", "\x89HDF"},
    [SB_FILE_ONNX_MODEL] = {"an ONNX model", NULL},
    [SB_FILE_LFS_POINTER] = {"a Git LFS pointer; fetch the file with git lfs pull", "version h"},
    [SB_FILE_GZIP] = {"compressed with gzip", "\x1F\x8B"},
    [SB_FILE_MULTIPART] = {"a multipart form", "--"},
    [SB_FILE_UTF16] = {"UTF-16; save it as UTF-8", NULL},
    [SB_FILE_INDEX] = {"a checkpoint's index.json, which has no shapes", NULL},
    [SB_FILE_CONFIG] = {"a model's config.json, which names no tensors", NULL},
    [SB_FILE_HEADER] = {"the header of a .safetensors file", NULL},
};

const char *sb_file_kind_text(sb_file_kind kind) {
    return kinds[kind].text;
}

static bool is_one_of(char byte, const char *bytes) {
    return byte && strchr(bytes, byte);
}

sb_file_kind sb_sniff(const char *bytes, size_t size) {
    /* The header's length, whose high bytes are zeros, and then an object. */
    if (size > 8 && memcmp(bytes + 4, "\0\0\0", 4) == 0 && is_one_of(bytes[8], "{ \t\r\n")) {
        return SB_FILE_SAFETENSORS;
    }
    for (sb_file_kind kind = SB_FILE_UNKNOWN; kind < SB_FILE_KIND_COUNT; kind++) {
        const char *start = kinds[kind].start;
        if (start && size >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0) {
            return kind;
        }
    }
    if (size >= 2 && bytes[0] == '\x80' && is_one_of(bytes[1], "\2\3\4\5")) {
        return SB_FILE_PICKLE;
    }
    /* Protobuf's field 1, the IR version, and then a text, the model's version or the graph. */
    if (size >= 3 && bytes[0] == '\b' && bytes[1] >= 3 && bytes[1] < 32 &&
        is_one_of(bytes[2], "\x12\x1a\x22\x28\x32\x3a")) {
        return SB_FILE_ONNX_MODEL;
    }
    bool is_utf16 = size >= 2 && (!bytes[0] != !bytes[1] || (unsigned char)bytes[0] >= 0xFE);
    return is_utf16 ? SB_FILE_UTF16 : SB_FILE_UNKNOWN;
}

sb_file_kind sb_sniff_json(const sb_json *object) {
    /* Some headers have no metadata, and in the others it may come first. */
    for (size_t i = 0; i < SB_MIN(sb_json_member_count(object), 2); i++) {
        if (sb_json_get(sb_json_value_at(object, i), "data_offsets")) {
            return SB_FILE_HEADER;
        }
    }
    /* These mark the configs of transformers, timm and diffusers. */
    static const char *const marks[] = {"model_type", "architectures", "architecture",
                                        "_class_name"};
    for (size_t i = 0; i < SB_COUNT_OF(marks); i++) {
        const sb_json *mark = sb_json_get(object, marks[i]);
        if (mark && !sb_json_is(mark, SB_JSON_OBJECT)) {
            return SB_FILE_CONFIG;
        }
    }
    return sb_json_get(object, "weight_map") ? SB_FILE_INDEX : SB_FILE_UNKNOWN;
}
