/* Globs as fnmatch(3) reads them with no flags, in the C locale. One call of fnmatch itself can
 * take seconds and cannot be stopped, so it is used only for short globs that may be malformed. */
#ifndef SB_API_BUNDLE_GLOB_H
#define SB_API_BUNDLE_GLOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sb_glob sb_glob;

/* In the arena. NULL if memory runs out. */
const sb_glob *sb_glob_compile(const char *text);

/* Where a match stands. Zeros begin one. */
typedef struct {
    size_t token, at, probe;
} sb_glob_search;

typedef enum { SB_GLOB_DIFFERS, SB_GLOB_MATCHES, SB_GLOB_UNDECIDED } sb_glob_verdict;

/* Takes the bytes that it compares from `budget`. If that runs out it is undecided: call again. */
sb_glob_verdict sb_glob_match(const sb_glob *glob, const char *name, size_t length,
                              sb_glob_search *search, int64_t *budget);

#endif
