/* The one way in which a plan is written as a request. It is frozen, since ETags hash it: a new
 * field or attribute may appear only where it differs from its default. */
#ifndef SB_API_TENSOR_CANONICAL_H
#define SB_API_TENSOR_CANONICAL_H

#include "api/base/text.h"
#include "core/plan/plan.h"

/* Adds "?op=...", with every field but x, format and name. An ETag takes a seed of 64 bits as
 * unsigned, under every engine. */
void sb_write_query(const sb_plan *plan, bool is_for_etag, sb_text *url);

/* Whether the URL therefore differs from what the ETag takes. */
bool sb_url_has_signed_seed(const sb_plan *plan);

/* The draw's seed or seed2, as a request gives it. */
sb_int128 sb_seed_as_written(const sb_draw *draw, uint64_t bits);

/* Digits, or a list of them in brackets. */
void sb_write_seed(const sb_draw *draw, sb_text *text);

/* Adds "&x=...". */
void sb_write_x(const sb_plan *plan, sb_text *url);

#endif
