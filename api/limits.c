#include "api/limits.h"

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
            return sb_fail(error, field, "the limit on %s is %s (--%s); this request needs %s",
                           rows[i].subject, sb_whole_text(*limit).text, rows[i].flag,
                           sb_whole_text((sb_int128)needed).text);
        }
    }
    return true;
}
