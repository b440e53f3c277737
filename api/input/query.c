#include "api/input/query.h"

#include "api/base/utf8.h"
#include "core/base/spelling.h"
#include "core/platform/gnu_strings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const sb_query_spelling sb_query_spellings[SB_FIELD_COUNT] = {
#define SB_FIELD(id, name, spelling) SB_AS_##spelling,
#include "api/input/fields.def"
#undef SB_FIELD
};

/* In place. Returns false for a broken escape, a NUL, or what is not UTF-8. */
static bool percent_decode(char *text) {
    char *start = text, *out = text;
    unsigned all_bits = 0;
    for (; *text; text++, all_bits |= (unsigned char)*out++) {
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
    return all_bits < 0x80 || sb_is_utf8(start);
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

/* Sets a key and its value, which point into `pair`. */
static bool take_pair(const sb_context *context, char *pair, sb_json member[2], sb_error *error) {
    char *text = pair;
    char *key = sb_strsep(&text, "=");
    if (!percent_decode(key)) {
        return sb_fail_unreadable(
            error, NULL, "a name in the query has a broken %% escape or a NUL, or is not UTF-8");
    }
    if (!text) {
        return sb_fail_unreadable(error, key, "\"%.80s\" has no value; write name=value", key);
    }
    if (!percent_decode(text)) {
        return sb_fail_unreadable(error, key,
                                  "%.80s must be percent-encoded UTF-8 without NULs (%% itself is "
                                  "%%25)",
                                  key);
    }
    member[0] = sb_json_of_text(key);
    member[1] = sb_json_of_text(text);
    size_t field = sb_member_index(key, sb_field_names, SB_FIELD_COUNT);
    sb_query_spelling spelling = field < SB_FIELD_COUNT ? sb_query_spellings[field] : SB_AS_TEXT;
    text += strspn(text, " ");
    bool names_file = field == SB_FIELD_X && *text == '@';
    if (spelling == SB_AS_TEXT || names_file || (spelling == SB_AS_EITHER && *text != '{')) {
        return true;
    }
    const sb_json *value = sb_json_parse(context, text, strlen(text), sb_field_names[field], error);
    member[1] = value ? *value : sb_json_null;
    return value != NULL;
}

bool sb_fields_add_query(const sb_context *context, const char *query, size_t size,
                         sb_fields *fields, sb_error *error) {
    if (memchr(query, '\0', size)) {
        return sb_fail_unreadable(error, NULL, "the query holds a NUL");
    }
    /* Among more pairs than this, one is unknown or repeated, so the rest need not be read. */
    size_t most = 1;
    for (const char *at = query; most <= SB_FIELD_COUNT + SB_MOST_ATTRS &&
                                 (at = memchr(at, '&', size - (size_t)(at - query)));
         at++) {
        most += at > query && at[-1] != '&';
    }
    sb_json object = {.kind = SB_JSON_OBJECT,
                      .items = sb_take(2 * most * sizeof object, context->arena, error)};
    char *rest = sb_take(size + 1, context->arena, error);
    if (!object.items || !rest) {
        return false;
    }
    *(char *)sb_mempcpy(rest, query, size) = '\0';
    while (rest && object.size < most) {
        char *pair = sb_strsep(&rest, "&");
        if (*pair && !take_pair(context, pair, object.items + 2 * (size_t)object.size++, error)) {
            return false;
        }
    }
    return sb_json_more_members(&object, sb_field_names, SB_FIELD_COUNT, fields->values,
                                context->arena, error);
}

bool sb_fields_from_query(const sb_context *context, const char *query, size_t size,
                          sb_fields *fields, sb_error *error) {
    *fields = (sb_fields){0};
    return sb_fields_add_query(context, query, size, fields, error);
}
