/* What a file is, by its content. Each caller adds its own advice. */
#ifndef SB_API_JSON_FILE_KIND_H
#define SB_API_JSON_FILE_KIND_H

#include "api/json/value.h"

typedef enum {
    SB_FILE_UNKNOWN,
    SB_FILE_SAFETENSORS,
    SB_FILE_NPY,
    SB_FILE_GGUF,
    SB_FILE_ZIP,
    SB_FILE_PICKLE,
    SB_FILE_HDF5,
    SB_FILE_ONNX_MODEL,
    SB_FILE_LFS_POINTER,
    SB_FILE_GZIP,
    SB_FILE_MULTIPART,
    SB_FILE_UTF16,
    /* The JSON files of a model. */
    SB_FILE_INDEX,
    SB_FILE_CONFIG,
    SB_FILE_HEADER,
    SB_FILE_KIND_COUNT,
} sb_file_kind;

/* This many bytes are enough for it. JSON is unknown until it is parsed. */
#define SB_SNIFF_BYTES 9
sb_file_kind sb_sniff(const char *bytes, size_t size);
sb_file_kind sb_sniff_json(const sb_json *object);

/* Such as "a GGUF file". NULL for an unknown one. */
const char *sb_file_kind_text(sb_file_kind kind);

#endif
