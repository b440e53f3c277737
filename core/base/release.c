#include "core/base/release.h"

#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
#define MOST_DIGITS 3

/* Moves past a number, if `*text` has one after `prefix`. */
static bool read_part(const char **text, const char *prefix, unsigned *part) {
    size_t skipped = strlen(prefix);
    size_t digits = strncmp(*text, prefix, skipped) ? 0 : strspn(*text + skipped, DIGITS);
    *part = 0;
    if (!digits || digits > MOST_DIGITS) {
        return false;
    }
    for (*text += skipped; digits--; (*text)++) {
        *part = *part * 10 + (unsigned)(**text - '0');
    }
    return true;
}

bool sb_release_parse(const char *version, sb_release *release, sb_error *error) {
    const char *rest = version + (*version == 'v');
    unsigned major, minor, patch, repackaged;
    if (read_part(&rest, "", &major) && read_part(&rest, ".", &minor)) {
        read_part(&rest, ".", &patch);
        read_part(&rest, ".", &repackaged);
        read_part(&rest, ".post", &repackaged);
        *release = SB_RELEASE(major, minor, patch);
        /* In a query, the plus before a build's name is read as a space. */
        if (!*rest || *rest == '+' || *rest == ' ') {
            return true;
        }
        if (*rest == 'a' || *rest == 'b' || !strncmp(rest, "rc", 2) || !strncmp(rest, ".dev", 4)) {
            return sb_fail(error, "version",
                           "%.64s is a build from before a release, whose numbers are not known; "
                           "try \"%s\", and the release before it",
                           version, sb_release_text(*release).text);
        }
    }
    return sb_fail(error, "version",
                   "version must be what the framework's __version__ prints, such as "
                   "\"2.9.1+cu128\"; got \"%.64s\"",
                   version);
}

sb_phrase sb_release_text(sb_release release) {
    sb_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%u.%u.%u", (unsigned)(release / 1000000),
             (unsigned)(release / 1000 % 1000), (unsigned)(release % 1000));
    return phrase;
}
