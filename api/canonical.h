/* The one way in which a plan is written as a request. It is frozen, since ETags hash it: a new
 * field or attribute may appear only where it differs from its default. */
#ifndef SB_API_CANONICAL_H
#define SB_API_CANONICAL_H

#include "api/text.h"
#include "core/plan/plan.h"

/* Adds "?op=...", with every field but x, format and name. */
void sb_write_query(const sb_plan *plan, sb_text *url);

/* Digits, or a list of them in brackets. */
void sb_write_seed(const sb_draw *draw, sb_text *text);

/* Adds "&x=...". */
void sb_write_x(const sb_plan *plan, sb_text *url);

#endif
