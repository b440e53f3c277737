/* Refusals for the limits of limits.def. */
#ifndef SB_API_LIMITS_H
#define SB_API_LIMITS_H

#include "api/api.h"

/* `limit` points at a member of `limits`. */
bool sb_check_limit(const sb_limits *limits, const uint64_t *limit, sb_uint128 needed,
                    const char *field, sb_error *error);

#endif
