/* What one request may ask for, and the refusals when it asks for more. */
#ifndef SB_API_BASE_LIMITS_H
#define SB_API_BASE_LIMITS_H

#include "core/base/progress.h"

typedef struct {
#define SB_LIMIT(member, ...) uint64_t member;
#include "api/base/limits.def"
#undef SB_LIMIT
    /* All the working memory that a server has for its clients, or 0 where there is no server. */
    uint64_t working_bytes;
} sb_limits;

/* `limit` points at a member of `limits`. If `error` already holds a refusal from here, this one is
 * added to it, so making every check in a row names every flag that must be raised. */
bool sb_check_limit(const sb_limits *limits, const uint64_t *limit, sb_uint128 needed,
                    const char *field, sb_error *error);

/* A tensor's fields are decoded without a pause, which is what `json_values` bounds. A bundle is
 * decoded a tensor at a time, so in all it may have this many times as many. */
#define SB_BUNDLE_VALUES_FACTOR 16
bool sb_check_bundle_values(const sb_limits *limits, uint64_t values, sb_error *error);

/* As sb_check_limit, for working memory. */
bool sb_check_memory(const sb_limits *limits, uint64_t needed, const char *field, sb_error *error);

/* The limit on a body's bytes. For JSON, the refusal also names the limits that a checkpoint's
 * header of this size would meet next. */
bool sb_check_body_size(const sb_limits *limits, bool is_upload, uint64_t size, sb_error *error);

#endif
