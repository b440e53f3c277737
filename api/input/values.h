/* Objects, words and numbers in parsed JSON. Everything returned lives in the arena. */
#ifndef SB_API_INPUT_VALUES_H
#define SB_API_INPUT_VALUES_H

#include "api/arena.h"
#include "api/input/json_value.h"

/* `<field> must be <expected>; got <value>` */
bool sb_fail_value(sb_error *error, const char *field, const char *expected, const sb_json *value);

/* Sets members[i] to the object's value for names[i], or NULL. Refuses any other key, and one
 * given twice in different spellings. A NULL name is skipped. */
bool sb_json_members(const sb_json *object, const char *const *names, size_t count,
                     const sb_json **members, sb_error *error);

/* Leaves `string` alone if `value` is NULL. Surrounding blanks are dropped. */
bool sb_json_word(const sb_json *value, const char *field, const char **string, sb_error *error);

/* These two take a number, or a string that spells one. */
bool sb_json_number(const sb_json *value, const char *field, sb_attr *number, sb_error *error);
bool sb_json_whole(const sb_json *value, const char *field, sb_int128 least, sb_int128 most,
                   sb_int128 *whole, sb_error *error);

#endif
