/* Each format's part of stored.h. */
#ifndef SB_API_FORMATS_READERS_H
#define SB_API_FORMATS_READERS_H

#include "api/formats/stored.h"

/* Any version that numpy.save writes. It checks neither the dtype nor the size of the data.
 * `is_upload` words the errors for the input x. */
bool sb_npy_read(const char *bytes, size_t size, bool is_upload, sb_stored_tensor *tensor,
                 sb_arena *arena, sb_error *error);

/* The second is given only bytes that the first accepts. */
bool sb_opens_as_onnx(const char *bytes, size_t size);
bool sb_onnx_read(const char *bytes, size_t size, sb_stored_tensor *tensor, sb_arena *arena,
                  sb_error *error);

/* It is given only bytes that sb_sniff calls GGUF. */
bool sb_gguf_read(const sb_context *context, const char *bytes, size_t size, sb_stored_file *file,
                  sb_error *error);

/* These two are given only bytes that sb_sniff calls safetensors. For the first, they may end after
 * the header. It returns NULL after an error. */
const sb_json *sb_safetensors_parse(const sb_context *context, const char *bytes, size_t size,
                                    sb_error *error);
bool sb_safetensors_read(const sb_context *context, const char *bytes, size_t size,
                         sb_stored_file *file, sb_error *error);

/* A header alone: its tensors keep their order, and have no data. */
bool sb_safetensors_list(const sb_context *context, const sb_json *header, sb_stored_file *file,
                         sb_error *error);

#endif
