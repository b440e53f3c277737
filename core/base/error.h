/* Wording refusals. All return false, so that a check can end in `return sb_fail(...)`. */
#ifndef SB_BASE_ERROR_H
#define SB_BASE_ERROR_H

#include "core/base/phrase.h"

/* `detail` says what is wrong, what was given and what is allowed. */
bool sb_fail(sb_error *error, const char *field, const char *format, ...) SB_PRINTF(3);
bool sb_fail_unreadable(sb_error *error, const char *field, const char *format, ...) SB_PRINTF(3);
bool sb_fail_no_memory(sb_error *error);

/* Places an error inside a part of the request: "op" within "after[2]" becomes "after[2].op". */
bool sb_fail_within(sb_error *error, const char *format, ...) SB_PRINTF(2);

/* For a failure that leaves the library, whose caller will print it. */
void sb_error_escape(sb_error *error);

#endif
