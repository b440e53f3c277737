/* A draw's attributes and input: defaults, and the rules that hold under every engine. */
#ifndef SB_ATTRS_H
#define SB_ATTRS_H

#include "core/engine.h"

/* The draw already has its op, dtype, sampler and count. */
bool sb_attrs_resolve(const sb_request *request, const sb_shape *shape, sb_draw *draw,
                      sb_error *error);

bool sb_fail_unknown_attr(sb_error *error, const sb_op *op, const char *name);

/* Whether the draw's attributes are the exact integers `low` and `high`, not doubles. */
bool sb_attrs_are_whole(const sb_draw *draw);

#endif
