/* Turning one draw's part of a request into a checked draw. */
#ifndef SB_RESOLVE_H
#define SB_RESOLVE_H

#include "core/plan/spec.h"

/* Starts a draw with what all draws on the request's generator share: the engine, the seeds, the
 * device and the offset. It points into the spec. */
bool sb_resolve_generator(const sb_spec *spec, sb_draw *draw, sb_error *error);

/* Completes a draw so started, from the spec's op, dtype, shape, inputs and attributes. `earlier`
 * is the draw before it, or NULL. Whatever the outcome, the draw is to be released. */
bool sb_resolve_draw(const sb_spec *spec, const sb_draw *earlier, sb_draw *draw, sb_shape *shape,
                     sb_error *error);

#endif
