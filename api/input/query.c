#include "api/input/query.h"

#include "core/op.h"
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

static char *trim(char *text) {
    text += strspn(text, " ");
    for (char *end = text + strlen(text); end > text && end[-1] == ' ';) {
        *--end = '\0';
    }
    return text;
}

/* 2,3 or 2x3 or [2,3] or (2, 3), as a list of strings. */
static const sb_json *shape_list(char *text) {
    size_t length = strlen(text);
    if ((*text == '[' && text[length - 1] == ']') || (*text == '(' && text[length - 1] == ')')) {
        text[length - 1] = '\0';
        text = trim(text + 1);
    }
    bool ends_in_comma = *text && text[strlen(text) - 1] == ','; /* as Python's (3,) does */
    sb_json *list = sb_json_new(SB_JSON_ARRAY);
    for (char *rest = text; rest && (*rest || (rest > text && !ends_in_comma));) {
        char *dim = trim(strsep(&rest, ",xX"));
        sb_json_append(list,
                       sb_spelled_as(dim, "null none") ? &sb_json_null : sb_json_new_string(dim));
    }
    return list;
}

static bool fail_unknown(const char *key, sb_error *error) {
    sb_choices choices = {.given = key};
    for (size_t i = 0; i < SB_FIELD_COUNT; i++) {
        if (sb_query_spellings[i] != SB_AS_SPREAD) {
            sb_choices_add(&choices, sb_field_names[i]);
        }
    }
    for (const sb_op *op = sb_ops; op < sb_ops + SB_OP_COUNT; op++) {
        for (const sb_op_attr *attr = op->attrs; attr->name; attr++) {
            const sb_op *first = sb_ops;
            while (!sb_op_attr_find(first, attr->name)) {
                first++;
            }
            if (first == op) {
                sb_choices_add(&choices, attr->name);
            }
        }
    }
    return sb_fail_choice(error, key, "field", &choices);
}

static bool take_attr(const char *key, const sb_json *value, sb_fields *fields, sb_error *error) {
    sb_json **attrs = (sb_json **)&fields->values[SB_FIELD_ATTRS];
    if (!sb_is_attr_name(key)) {
        return fail_unknown(key, error);
    }
    if (sb_json_get(*attrs, key)) {
        return sb_fail(error, key, "%s is given twice", key);
    }
    *attrs = *attrs ? *attrs : sb_json_new(SB_JSON_OBJECT);
    return sb_json_add(*attrs, key, value) || sb_fail_no_memory(error);
}

static bool take_pair(const sb_limits *limits, char *pair, sb_fields *fields, sb_error *error) {
    char *text = pair;
    char *key = strsep(&text, "=");
    if (!percent_decode(key)) {
        return sb_fail_unreadable(error, NULL,
                                  "a name in the query has a broken %% escape or a NUL");
    }
    if (!text) {
        return sb_fail_unreadable(error, key, "\"%.80s\" has no value; write name=value", key);
    }
    const sb_json *string = percent_decode(text) ? sb_json_new_string(text) : NULL;
    if (!string) {
        return sb_fail_unreadable(error, key,
                                  "%.80s must be percent-encoded UTF-8 without NULs (%% itself is "
                                  "%%25)",
                                  key);
    }
    size_t field = 0;
    while (field < SB_FIELD_COUNT && !sb_spelled_as(key, sb_field_names[field])) {
        field++;
    }
    if (field == SB_FIELD_COUNT || sb_query_spellings[field] == SB_AS_SPREAD) {
        return take_attr(key, string, fields, error);
    }
    const char *name = sb_field_names[field];
    const sb_json **value = &fields->values[field];
    if (*value) {
        return sb_fail(error, name, "%s is given twice", name);
    }
    text = trim(text);
    if (sb_query_spellings[field] == SB_AS_JSON ||
        (sb_query_spellings[field] == SB_AS_SHAPE && *text == '{')) {
        *value = sb_json_parse(limits, text, strlen(text), name, error);
        return *value != NULL;
    }
    *value = sb_query_spellings[field] == SB_AS_SHAPE ? shape_list(text) : string;
    return *value || sb_fail_no_memory(error);
}

bool sb_fields_from_query(const sb_limits *limits, const char *query, size_t size,
                          sb_fields *fields, sb_error *error) {
    *fields = (sb_fields){0};
    if (memchr(query, '\0', size)) {
        return sb_fail_unreadable(error, NULL, "the query holds a NUL");
    }
    char *rest = sb_arena_take(size + 1);
    if (!rest) {
        return sb_fail_no_memory(error);
    }
    *(char *)mempcpy(rest, query, size) = '\0';
    while (rest) {
        char *pair = strsep(&rest, "&");
        if (*pair && !take_pair(limits, pair, fields, error)) {
            return false;
        }
    }
    return true;
}
