/* An uploaded x: a .npy file, which is rewritten in place as little-endian and in C order. */
#ifndef SB_API_INPUT_UPLOAD_H
#define SB_API_INPUT_UPLOAD_H

#include "api/base/context.h"

/* The result is in the arena, and its data in the file. NULL after an error. */
const sb_input *sb_upload_read(const sb_context *context, char *file, size_t size, sb_error *error);

#endif
