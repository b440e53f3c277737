/* Globs as fnmatch(3) reads them with no flags, in the C locale. One call of fnmatch itself can
 * take minutes, and cannot be stopped. */
#ifndef SB_API_BUNDLE_GLOB_H
#define SB_API_BUNDLE_GLOB_H

#include <stddef.h>
#include <stdint.h>

typedef struct sb_glob sb_glob;

/* In the arena; it borrows the text. NULL if memory runs out. */
sb_glob *sb_glob_new(const char *text);

/* Where a match stands. Zeros begin one. */
typedef struct {
    size_t in_glob, in_name;
    size_t run, run_start; /* what follows the last star, or 0; and where in the name it is tried */
} sb_glob_search;

typedef enum { SB_GLOB_DIFFERS, SB_GLOB_MATCHES, SB_GLOB_UNDECIDED } sb_glob_verdict;

/* Takes the bytes that it compares from `budget`. If that runs out it is undecided: call again.
 * `name` has a NUL at `length`. */
sb_glob_verdict sb_glob_match(sb_glob *glob, const char *name, size_t length,
                              sb_glob_search *search, int64_t *budget);

#endif
