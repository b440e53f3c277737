/* Reading a request's attributes into a draw, each by its kind, and filling in the defaults. */
#ifndef SB_ATTRS_H
#define SB_ATTRS_H

#include "core/plan/spec.h"

/* The draw already has its op and dtypes. */
bool sb_attrs_resolve(const sb_spec *spec, sb_draw *draw, sb_error *error);

/* For a draw whose dtype nobody chose: refuses an integer among its values that would be rounded.
 * `attrs` are those that it was resolved from. */
bool sb_attrs_check_default_dtype(const sb_spec_attr *attrs, size_t count, const sb_draw *draw,
                                  sb_error *error);

/* Whether any of `values` is not a whole number. */
bool sb_attrs_have_reals(const sb_spec *spec, const sb_op *op);

#endif
