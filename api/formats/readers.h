/* Each format's part of stored.h. A reader is given only bytes that its `opens_as` accepts. */
#ifndef SB_API_FORMATS_READERS_H
#define SB_API_FORMATS_READERS_H

#include "api/formats/stored.h"

bool sb_opens_as_npy(const char *bytes, size_t size);
bool sb_npy_read(const char *bytes, size_t size, sb_stored_tensor *tensor, sb_arena *arena,
                 sb_error *error);

bool sb_opens_as_onnx(const char *bytes, size_t size);
bool sb_onnx_read(const char *bytes, size_t size, sb_stored_tensor *tensor, sb_arena *arena,
                  sb_error *error);

bool sb_opens_as_safetensors(const char *bytes, size_t size);
bool sb_safetensors_read(const char *bytes, size_t size, sb_stored_file *file, sb_arena *arena,
                         sb_error *error);

#endif
