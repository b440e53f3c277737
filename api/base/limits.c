#include "api/base/limits.h"

#include <stdio.h>
#include <string.h>

#define OPENING "the limit on "

/* What a checkpoint's header comes to at most, by the byte. */
#define HEADER_BYTES_PER_VALUE 6
#define HEADER_MEMORY_PER_BYTE 8

static bool fail_limit(const char *subject, const char *flag, uint64_t limit, sb_uint128 needed,
                       const char *field, sb_error *error) {
    bool adds = error->status == SB_INVALID && sb_starts_with(error->detail, OPENING);
    sb_error earlier = adds ? *error : (sb_error){0};
    return sb_fail(error, adds ? earlier.field : field,
                   "%s%s" OPENING "%s is %s (--%s); this request needs %s", earlier.detail,
                   adds ? ". Also, " : "", subject, sb_integer_text(limit).text, flag,
                   sb_integer_text((sb_int128)needed).text);
}

bool sb_check_limit(const sb_limits *limits, const uint64_t *limit, sb_uint128 needed,
                    const char *field, sb_error *error) {
    static const struct {
        size_t offset;
        const char *flag, *subject;
    } rows[] = {
#define SB_LIMIT(member, flag, fallback, subject) {offsetof(sb_limits, member), flag, subject},
#include "api/base/limits.def"
#undef SB_LIMIT
    };
    for (size_t i = 0; needed > *limit && i < SB_COUNT_OF(rows); i++) {
        if ((const char *)limits + rows[i].offset == (const char *)limit) {
            return fail_limit(rows[i].subject, rows[i].flag, *limit, needed, field, error);
        }
    }
    return true;
}

bool sb_check_bundle_values(const sb_limits *limits, uint64_t values, sb_error *error) {
    uint64_t needed = (values + SB_BUNDLE_VALUES_FACTOR - 1) / SB_BUNDLE_VALUES_FACTOR;
    return needed <= limits->json_values ||
           fail_limit("a sixteenth of a bundle's JSON values", "max-json-values",
                      limits->json_values, needed, NULL, error);
}

bool sb_check_memory(const sb_limits *limits, uint64_t needed, const char *field, sb_error *error) {
    return !limits->working_bytes || needed <= SB_MAX(limits->working_bytes, SB_LITTLE_MEMORY) ||
           fail_limit("bytes of working memory", "max-working-bytes", limits->working_bytes, needed,
                      field, error);
}

static void add_guess(const char *flag, uint64_t limit, sb_uint128 guess, sb_error *error) {
    size_t used = strlen(error->detail);
    if (limit && guess > limit) {
        snprintf(error->detail + used, sizeof error->detail - used,
                 ". A header of this size may also need --%s %s (now %s)", flag,
                 sb_integer_text((sb_int128)guess).text, sb_integer_text(limit).text);
    }
}

bool sb_check_body_size(const sb_limits *limits, bool is_upload, uint64_t size, sb_error *error) {
    error->status = SB_OK;
    if (is_upload) {
        return sb_check_limit(limits, &limits->npy_body_bytes, size, NULL, error);
    }
    if (sb_check_limit(limits, &limits->json_body_bytes, size, NULL, error)) {
        return true;
    }
    add_guess("max-json-values", limits->json_values,
              size / HEADER_BYTES_PER_VALUE / SB_BUNDLE_VALUES_FACTOR, error);
    add_guess("max-working-bytes", limits->working_bytes, (sb_uint128)size * HEADER_MEMORY_PER_BYTE,
              error);
    sb_append(
        error->detail, sizeof error->detail,
        ". If it is a whole .safetensors file, `seedbed imitate FILE` turns that into a request");
    return false;
}
