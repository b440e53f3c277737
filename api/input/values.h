/* Words, numbers and lists in parsed JSON. Everything returned lives in the arena. */
#ifndef SB_API_INPUT_VALUES_H
#define SB_API_INPUT_VALUES_H

#include "api/base/arena.h"
#include "api/json/value.h"
#include "core/ops/draw.h"

/* Refuses a name that is too long to be any spelling, before tables are searched for it. */
bool sb_check_spelling(const char *name, const char *field, sb_error *error);

/* These three leave their result alone if `value` is NULL. A word loses its surrounding blanks. A
 * name is a word that could be a spelling. */
bool sb_json_word(const sb_json *value, const char *field, const char **word, sb_arena *arena,
                  sb_error *error);
bool sb_json_name(const sb_json *value, const char *field, const char **name, sb_arena *arena,
                  sb_error *error);
bool sb_json_truth(const sb_json *value, const char *field, bool *truth, sb_arena *arena,
                   sb_error *error);

/* These three take a number, or a string that spells one. */
bool sb_json_number(const sb_json *value, const char *field, sb_attr *number, sb_error *error);
bool sb_json_read_integer(const sb_json *value, const char *field, sb_int128 least, sb_int128 most,
                          sb_int128 *integer, sb_error *error);
bool sb_json_wide(const sb_json *value, const char *field, sb_wide_integer *wide, sb_arena *arena,
                  sb_error *error);

/* Whether `value` is a list, or a string in brackets or parentheses. */
bool sb_json_is_bracketed(const sb_json *value);

/* A list as it is. A string such as `2,3`, `[2,3]` or `(2, 3)` becomes a list of its items, which
 * are strings or null, and anything else a list of itself. Refuses more than `most` items. */
const sb_json *sb_json_list(const sb_json *value, const char *field, const char *separators,
                            size_t most, sb_arena *arena, sb_error *error);

typedef struct {
    const char *field;
    size_t most, item_size;
    bool (*decode)(const sb_json *object, void *item, const void *context, sb_arena *arena,
                   sb_error *error);
    const void *context;
} sb_list_kind;

/* Decodes a list of objects, or one object alone. Returns NULL after an error. */
void *sb_json_each(const sb_json *list, const sb_list_kind *kind, size_t *count, sb_arena *arena,
                   sb_error *error);

#endif
