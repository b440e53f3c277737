/* Wording refusals. Each function returns false, so that a check can end in `return sb_fail(...)`.
 */
#ifndef SB_ERROR_H
#define SB_ERROR_H

#include "core/seedbed.h"

#define SB_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define SB_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SB_MAX(a, b) ((a) > (b) ? (a) : (b))

/* `detail` says what is wrong, what was given and what is allowed. */
bool sb_fail(sb_error *error, const char *field, const char *format, ...) SB_PRINTF(3);
bool sb_fail_unreadable(sb_error *error, const char *field, const char *format, ...) SB_PRINTF(3);
bool sb_fail_no_memory(sb_error *error);

/* Places an error inside a part of the request: "op" within "after[2]" becomes "after[2].op". */
bool sb_fail_within(sb_error *error, const char *format, ...) SB_PRINTF(2);

/* A short text returned by value, for use as an argument: sb_real_text(x).text. */
typedef struct {
    char text[SB_MAX_RANK * 21 + 2]; /* holds any shape */
} sb_phrase;

__extension__ typedef __int128 sb_int128;
__extension__ typedef unsigned __int128 sb_uint128;

sb_phrase sb_real_text(double value);
sb_phrase sb_whole_text(sb_int128 value);
sb_phrase sb_shape_text(const sb_shape *shape);

/* Adds `word` to a comma-separated list. */
void sb_phrase_list(sb_phrase *list, const char *word);

#endif
