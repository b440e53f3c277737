/* The kinds of step in a key path, by name. */
#ifndef SB_ENGINES_KEY_PATH_H
#define SB_ENGINES_KEY_PATH_H

#include "core/ops/draw.h"

extern const char *const sb_key_steps[SB_KEY_FLAX + 1];

/* Refuses a step that the draw's engine lacks. `offered` names those that it has. */
bool sb_fail_key_step(sb_error *error, const sb_draw *draw, const sb_key_step *step,
                      const char *offered);

#endif
