/* Reading a request's attributes into a draw, each by its kind, and filling in the defaults. */
#ifndef SB_ATTRS_H
#define SB_ATTRS_H

#include "core/plan/spec.h"

/* The draw already has its op and dtypes. */
bool sb_attrs_resolve(const sb_spec *spec, sb_draw *draw, sb_error *error);

#endif
