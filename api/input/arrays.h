/* The fields that describe arrays. core/plan/infer.h has the rules on their values. */
#ifndef SB_API_INPUT_ARRAYS_H
#define SB_API_INPUT_ARRAYS_H

#include "api/input/values.h"
#include "core/plan/spec.h"

bool sb_decode_shape(const sb_json *value, const char *field, sb_shape *shape, sb_arena *arena,
                     sb_error *error);

/* Sets the spec's shape, like and x, each to NULL where its value is. `*x_data` comes from malloc,
 * and may be set even after an error. */
bool sb_decode_inputs(const sb_json *shape, const sb_json *like, const sb_json *x, sb_spec *spec,
                      void **x_data, sb_arena *arena, sb_error *error);

/* The same for an earlier draw, whose x may give its shape in place of its values. */
bool sb_decode_outlines(const sb_json *shape, const sb_json *like, const sb_json *x,
                        sb_earlier_spec *draw, sb_arena *arena, sb_error *error);

/* A flat list of at most `most`. */
bool sb_decode_integers(const sb_json *value, const char *field, size_t most, int64_t *integers,
                        size_t *count, sb_arena *arena, sb_error *error);

#endif
