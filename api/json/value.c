#include "api/json/value.h"

#include <stdio.h>
#include <string.h>

#define LONGEST_SHOWN 80

const sb_json sb_json_null = {.kind = SB_JSON_NULL};

const sb_json *sb_json_get(const sb_json *object, const char *key) {
    for (size_t i = 0; i < sb_json_member_count(object); i++) {
        if (strcmp(sb_json_key_at(object, i), key) == 0) {
            return sb_json_value_at(object, i);
        }
    }
    return NULL;
}

size_t sb_json_count(const sb_json *value, size_t *bytes) {
    if (!value) {
        return 0;
    }
    if (bytes) {
        *bytes += sb_json_string_length(value);
    }
    size_t count = 1, keys = sb_json_member_count(value);
    for (size_t i = 0; i < sb_json_item_count(value) + 2 * keys; i++) {
        count += sb_json_count(&value->items[i], bytes);
    }
    return count - keys;
}

static bool is_too_long(const sb_phrase *shown) {
    return strlen(shown->text) > LONGEST_SHOWN;
}

static void put(sb_phrase *shown, const char *format, const char *text) {
    size_t used = strlen(shown->text);
    snprintf(shown->text + used, sizeof shown->text - used, format, text);
}

static void show(const sb_json *value, sb_phrase *shown) {
    bool is_object = value->kind == SB_JSON_OBJECT;
    if (is_object || value->kind == SB_JSON_ARRAY) {
        put(shown, "%s", is_object ? "{" : "[");
        for (size_t i = 0; i < ((size_t)value->size << is_object) && !is_too_long(shown); i++) {
            put(shown, "%s", is_object && i % 2 ? ": " : i ? ", " : "");
            show(&value->items[i], shown);
        }
        put(shown, "%s", is_object ? "}" : "]");
    } else if (value->kind == SB_JSON_STRING) {
        put(shown, value->is_numeral ? "%.80s" : "\"%.80s\"", value->string);
    } else if (value->kind == SB_JSON_REAL) {
        put(shown, "%s", sb_real_text(value->real).text);
    } else if (value->kind == SB_JSON_INTEGER) {
        put(shown, "%s", sb_integer_text(value->integer).text);
    } else {
        put(shown, "%s", value->kind == SB_JSON_NULL ? "null" : value->integer ? "true" : "false");
    }
}

sb_phrase sb_json_text(const sb_json *value) {
    sb_phrase shown = {""};
    if (!value) {
        return (sb_phrase){"nothing"};
    }
    show(value, &shown);
    if (value->kind == SB_JSON_STRING || !is_too_long(&shown)) {
        return shown;
    }
    return value->kind == SB_JSON_ARRAY ? (sb_phrase){"a long list"}
                                        : (sb_phrase){"a large object"};
}

bool sb_fail_value(sb_error *error, const char *field, const char *expected, const sb_json *value) {
    return sb_fail(error, field, "%s must be %s; got %s", field ? field : "it", expected,
                   sb_json_text(value).text);
}
