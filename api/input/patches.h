/* The field `patches`. */
#ifndef SB_API_INPUT_PATCHES_H
#define SB_API_INPUT_PATCHES_H

#include "api/input/values.h"
#include "core/plan/spec.h"

/* Decodes the request that a patch has as `beyond`. Returns NULL after an error. */
typedef const sb_spec *sb_request_decoder(const sb_json *object, sb_arena *arena, sb_error *error);

bool sb_decode_patches(const sb_json *value, sb_request_decoder *decode_request, sb_spec *spec,
                       sb_arena *arena, sb_error *error);

#endif
