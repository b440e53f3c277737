#include "api/library/options.h"

#include "core/base/spelling.h"
#include "core/platform/host.h"

#include <stdlib.h>

#define MOST_THREADS 1024

const sb_options sb_default_options = {
#define SB_LIMIT(member, flag, initial, ...) .limits.member = (initial),
#include "api/base/limits.def"
#undef SB_LIMIT
};

sb_options *sb_options_create(void) {
    sb_options *options = malloc(sizeof *options);
    if (options) {
        *options = sb_default_options;
    }
    return options;
}

void sb_options_free(sb_options *options) {
    free(options);
}

static bool set(sb_options *options, const char *name, uint64_t value, sb_error *error) {
    const struct {
        const char *name;
        uint64_t *value, most;
    } rows[] = {
        {"threads", &options->threads, MOST_THREADS},
#define SB_LIMIT(member, flag, ...) {flag, &options->limits.member, UINT64_MAX},
#include "api/base/limits.def"
#undef SB_LIMIT
    };
    sb_choices choices = {.given = name};
    for (size_t i = 0; i < SB_COUNT_OF(rows); i++) {
        if (sb_spelled_as(name, rows[i].name)) {
            if (value > rows[i].most) {
                return sb_fail(error, rows[i].name, "%s may be at most %u", rows[i].name,
                               (unsigned)rows[i].most);
            }
            *rows[i].value = value;
            return true;
        }
        sb_choices_add(&choices, rows[i].name);
    }
    return sb_fail_choice(error, NULL, "option", &choices);
}

sb_status sb_options_set(sb_options *options, const char *name, uint64_t value, sb_error *error) {
    sb_error unused;
    error = error ? error : &unused;
    sb_host_state host = sb_host_leave();
    bool accepted = set(options, name, value, error);
    sb_host_return(&host);
    if (!accepted) {
        sb_error_escape(error);
    }
    return accepted ? SB_OK : SB_INVALID;
}
