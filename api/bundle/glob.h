/* Globs on bytes: *, ?, [a-z], [!0-9], and \ to escape. One call of fnmatch(3) can take minutes
 * and cannot be stopped, and each C library reads a malformed glob in its own way. */
#ifndef SB_API_BUNDLE_GLOB_H
#define SB_API_BUNDLE_GLOB_H

#include "api/base/context.h"

typedef struct sb_glob sb_glob;

/* In the arena. Refuses a malformed glob, and then returns NULL. */
const sb_glob *sb_glob_read(const char *text, sb_arena *arena, sb_error *error);

/* Of its text. It takes NULL. */
size_t sb_glob_length(const sb_glob *glob);

/* Returns false only if the work is stopped. `work` counts comparisons from call to call, so that
 * many short matches take turns as one long one does. */
bool sb_glob_match(const sb_glob *glob, const char *name, bool *matches, uint64_t *work,
                   sb_progress *progress, sb_error *error);

#endif
