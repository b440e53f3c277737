/* The fields that describe arrays: shape, like and x. core/plan/infer.h has the rules on their
 * values.
 */
#ifndef SB_API_INPUT_ARRAYS_H
#define SB_API_INPUT_ARRAYS_H

#include "api/input/values.h"

bool sb_decode_shape(const sb_json *value, const char *field, sb_shape *shape, sb_error *error);
bool sb_decode_like(const sb_json *value, sb_input *like, sb_error *error);

/* `*data` comes from malloc, and may be set even after an error. */
bool sb_decode_x(const sb_json *value, sb_input *x, void **data, sb_error *error);

#endif
