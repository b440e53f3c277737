/* The members of a JSON object, by name, in any spelling. */
#ifndef SB_API_INPUT_MEMBERS_H
#define SB_API_INPUT_MEMBERS_H

#include "api/input/values.h"
#include "core/ops/op.h"

/* Sets members[i] to the object's value for names[i], or NULL. A NULL name is skipped. Where the
 * names include them, `size` stands for "shape", and an op's attribute joins "attrs". Refuses any
 * other key, and one given twice in different spellings. */
bool sb_json_members(const sb_json *object, const char *const *names, size_t count,
                     const sb_json **members, sb_arena *arena, sb_error *error);

/* The same, keeping the members that are set already. */
bool sb_json_more_members(const sb_json *object, const char *const *names, size_t count,
                          const sb_json **members, sb_arena *arena, sb_error *error);

/* Which name a key spells, or `count`. */
size_t sb_member_index(const char *key, const char *const *names, size_t count);

/* An attribute of some op that a key spells, or NULL. */
const sb_op_attr *sb_any_attr(const char *key);

/* Far more than any op has, so that one too many gets a refusal that names the wrong one. */
#define SB_MOST_ATTRS 32
bool sb_fail_attr_count(size_t count, sb_error *error);

/* sb_json_members for an object that must have one member, whose index goes to `which`. */
bool sb_json_only_member(const sb_json *object, const char *const *names, size_t count,
                         const char *expected, const sb_json **members, size_t *which,
                         sb_arena *arena, sb_error *error);

#endif
