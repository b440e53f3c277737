#include "api/formats/stored.h"

#include "api/base/arena.h"
#include "api/formats/readers.h"
#include "api/json/file_kind.h"
#include "core/base/shape.h"

#include <stdlib.h>

const sb_format *sb_format_sniff(const char *bytes, size_t size) {
    sb_file_kind kind = sb_sniff(bytes, size);
    return kind == SB_FILE_NPY             ? &sb_format_npy
           : kind == SB_FILE_GGUF          ? &sb_format_gguf
           : sb_opens_as_onnx(bytes, size) ? &sb_format_onnx
           : kind == SB_FILE_SAFETENSORS   ? &sb_format_safetensors
                                           : &sb_format_raw;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const sb_stored_tensor *)a)->name, ((const sb_stored_tensor *)b)->name);
}

bool sb_stored_check_size(const sb_stored_tensor *tensor, const char *what, const char *field,
                          sb_error *error) {
    size_t bits = tensor->dtype ? (size_t)tensor->dtype->bits : 8 * tensor->opaque_size;
    sb_uint128 wanted = ((sb_uint128)sb_shape_count(&tensor->shape) * bits + 7) / 8;
    return !bits || wanted == tensor->size ||
           sb_fail_unreadable(error, field, "%.200s is %s: %s %s takes %s bytes, and it has %zu",
                              what, tensor->size < wanted ? "cut short" : "too long",
                              tensor->dtype ? tensor->dtype->name : tensor->dtype_text,
                              sb_shape_text(&tensor->shape).text,
                              sb_integer_text((sb_int128)wanted).text, tensor->size);
}

static bool read_only_tensor(const char *bytes, size_t size, sb_stored_file *file, sb_arena *arena,
                             sb_error *error) {
    file->tensors = sb_take(sizeof *file->tensors, arena, error);
    if (!file->tensors) {
        return false;
    }
    file->count = 1;
    *file->tensors = (sb_stored_tensor){.data = bytes, .size = size};
    return file->format == &sb_format_raw ||
           (file->format == &sb_format_npy
                ? sb_npy_read(bytes, size, false, file->tensors, arena, error)
                : sb_onnx_read(bytes, size, file->tensors, arena, error));
}

bool sb_stored_read(const sb_context *context, const sb_format *format, const char *bytes,
                    size_t size, sb_stored_file *file, sb_error *error) {
    *file = (sb_stored_file){.format = format};
    if (format != &sb_format_raw && sb_format_sniff(bytes, size) != format) {
        return sb_fail_unreadable(error, NULL, "it is not in the format %s, or is cut short",
                                  format->name);
    }
    bool valid =
        format == &sb_format_safetensors ? sb_safetensors_read(context, bytes, size, file, error)
        : format == &sb_format_gguf      ? sb_gguf_read(context, bytes, size, file, error)
                                    : read_only_tensor(bytes, size, file, context->arena, error);
    for (size_t i = 0; valid && i < file->count; i++) {
        const char *name = file->tensors[i].name;
        valid = sb_stored_check_size(&file->tensors[i], name ? name : "the tensor", NULL, error);
    }
    if (valid) {
        qsort(file->tensors, file->count, sizeof *file->tensors, by_name);
    }
    return valid;
}

const sb_stored_tensor *sb_stored_find(const sb_stored_file *file, const char *name) {
    return file->count && file->tensors[0].name
               ? bsearch(&(sb_stored_tensor){.name = name}, file->tensors, file->count,
                         sizeof *file->tensors, by_name)
               : NULL;
}
