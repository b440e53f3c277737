#include "api/limits.h"

#include <string.h>

#define OPENING "the limit on "

static bool fail_limit(const char *subject, const char *flag, uint64_t limit, sb_uint128 needed,
                       const char *field, sb_error *error) {
    bool adds =
        error->status == SB_INVALID && strncmp(error->detail, OPENING, strlen(OPENING)) == 0;
    sb_error earlier = adds ? *error : (sb_error){0};
    return sb_fail(error, adds ? earlier.field : field,
                   "%s%s" OPENING "%s is %s (--%s); this request needs %s", earlier.detail,
                   adds ? ". Also, " : "", subject, sb_whole_text(limit).text, flag,
                   sb_whole_text((sb_int128)needed).text);
}

bool sb_check_limit(const sb_limits *limits, const uint64_t *limit, sb_uint128 needed,
                    const char *field, sb_error *error) {
    static const struct {
        size_t offset;
        const char *flag, *subject;
    } rows[] = {
#define SB_LIMIT(member, flag, fallback, subject) {offsetof(sb_limits, member), flag, subject},
#include "api/limits.def"
#undef SB_LIMIT
    };
    for (size_t i = 0; needed > *limit && i < SB_COUNT_OF(rows); i++) {
        if ((const char *)limits + rows[i].offset == (const char *)limit) {
            return fail_limit(rows[i].subject, rows[i].flag, *limit, needed, field, error);
        }
    }
    return true;
}

bool sb_check_memory(const sb_limits *limits, uint64_t needed, const char *field, sb_error *error) {
    return !limits->working_bytes || needed <= SB_MAX(limits->working_bytes, SB_LITTLE_MEMORY) ||
           fail_limit("bytes of working memory", "max-working-bytes", limits->working_bytes, needed,
                      field, error);
}
