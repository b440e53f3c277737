#include "api/input/query.h"

#include "core/spelling.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const sb_query_spelling sb_query_spellings[SB_FIELD_COUNT] = {
#define SB_FIELD(id, name, spelling) SB_AS_##spelling,
#include "api/input/fields.def"
#undef SB_FIELD
};

/* In place. Returns false for a broken escape or a NUL. */
static bool percent_decode(char *text) {
    char *out = text;
    for (; *text; text++, out++) {
        *out = *text;
        if (*text == '+') {
            *out = ' ';
        } else if (*text == '%') {
            if (!isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2])) {
                return false;
            }
            *out = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
            if (!*out) {
                return false;
            }
        }
    }
    *out = '\0';
    return true;
}

bool sb_query_names_op(const char *query) {
    for (const char *pair = query; pair && *pair; pair += strcspn(pair, "&"), pair += !!*pair) {
        char key[8] = "";
        size_t length = strcspn(pair, "=&");
        memcpy(key, pair, length < sizeof key ? length : 0);
        if (percent_decode(key) && sb_spelled_as(key, "op")) {
            return true;
        }
    }
    return false;
}

static bool take_pair(const sb_limits *limits, char *pair, sb_json *object, sb_error *error) {
    char *text = pair;
    char *key = strsep(&text, "=");
    if (!percent_decode(key)) {
        return sb_fail_unreadable(error, NULL,
                                  "a name in the query has a broken %% escape or a NUL");
    }
    if (!text) {
        return sb_fail_unreadable(error, key, "\"%.80s\" has no value; write name=value", key);
    }
    const sb_json *value = percent_decode(text) ? sb_json_new_string(text) : NULL;
    if (!value) {
        return sb_fail_unreadable(error, key,
                                  "%.80s must be percent-encoded UTF-8 without NULs (%% itself is "
                                  "%%25)",
                                  key);
    }
    size_t field = sb_member_index(key, sb_field_names, SB_FIELD_COUNT);
    sb_query_spelling spelling = field < SB_FIELD_COUNT ? sb_query_spellings[field] : SB_AS_TEXT;
    text += strspn(text, " ");
    bool names_file = field == SB_FIELD_X && *text == '@';
    if (spelling != SB_AS_TEXT && !names_file && (spelling != SB_AS_EITHER || *text == '{')) {
        value = sb_json_parse(limits, text, strlen(text), sb_field_names[field], error);
    }
    return value && (sb_json_add(object, key, value) ||
                     sb_fail_unreadable(error, NULL, "a name in the query is not UTF-8"));
}

bool sb_fields_add_query(const sb_limits *limits, const char *query, size_t size, sb_fields *fields,
                         sb_error *error) {
    if (memchr(query, '\0', size)) {
        return sb_fail_unreadable(error, NULL, "the query holds a NUL");
    }
    sb_json *object = sb_json_new(SB_JSON_OBJECT);
    char *rest = sb_arena_take(size + 1);
    if (!object || !rest) {
        return sb_fail_no_memory(error);
    }
    *(char *)mempcpy(rest, query, size) = '\0';
    /* Among this many pairs one is unknown or repeated, so the rest need not be read. */
    while (rest && sb_json_member_count(object) <= SB_FIELD_COUNT + SB_MOST_ATTRS) {
        char *pair = strsep(&rest, "&");
        if (*pair && !take_pair(limits, pair, object, error)) {
            return false;
        }
    }
    return sb_json_more_members(object, sb_field_names, SB_FIELD_COUNT, fields->values, error);
}

bool sb_fields_from_query(const sb_limits *limits, const char *query, size_t size,
                          sb_fields *fields, sb_error *error) {
    *fields = (sb_fields){0};
    return sb_fields_add_query(limits, query, size, fields, error);
}
