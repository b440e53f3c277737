/* The releases of a framework, and ranges of them. */
#ifndef SB_BASE_RELEASE_H
#define SB_BASE_RELEASE_H

#include "core/base/error.h"

/* Later releases are larger. Each part is below 1000. */
typedef uint32_t sb_release;
#define SB_RELEASE(major, minor, patch) ((sb_release)(((major)*1000 + (minor)) * 1000 + (patch)))

/* It holds `from` and not `before`. An end that is 0 is open, so zeros hold every release. */
typedef struct {
    sb_release from, before;
} sb_releases;

static inline bool sb_release_in(sb_release release, sb_releases range) {
    return release >= range.from && (!range.before || release < range.before);
}

static inline sb_release sb_release_without_patch(sb_release release) {
    return release - release % 1000;
}

/* From a framework's __version__. The name of a build, as in 2.9.1+cu128, does not count. */
bool sb_release_parse(const char *version, sb_release *release, sb_error *error);
sb_phrase sb_release_text(sb_release release);

#endif
