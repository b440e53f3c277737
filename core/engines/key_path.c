#include "core/engines/key_path.h"

#include "core/engines/engine.h"

const char *const sb_key_steps[] = {
    [SB_KEY_SPLIT] = "split",
    [SB_KEY_FOLD_IN] = "fold_in",
    [SB_KEY_INITIALIZER] = "initializer",
    [SB_KEY_SPAWN] = "spawn",
    [SB_KEY_UNSEEDED_OP] = "unseeded_op",
    [SB_KEY_FLAX] = "flax",
};

bool sb_fail_key_step(sb_error *error, const sb_draw *draw, const sb_key_step *step,
                      const char *offered) {
    /* A C caller can write any number there. */
    const char *name =
        (size_t)step->kind < SB_COUNT_OF(sb_key_steps) ? sb_key_steps[step->kind] : "kind";
    return sb_fail(error, name, "the %s engine has no step %s; it offers %s", draw->engine->name,
                   name, offered);
}
