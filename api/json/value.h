/* A JSON value of a request. It takes 16 bytes and lives in the arena. Every reader here takes
 * NULL, or a value of another kind, and then gives 0, false or NULL. */
#ifndef SB_API_JSON_VALUE_H
#define SB_API_JSON_VALUE_H

#include "core/base/error.h"

/* An integer that int64_t cannot hold, -0 among them, is kept as a string. Fields take that as a
 * number. */
typedef enum {
    SB_JSON_NULL,
    SB_JSON_BOOL,
    SB_JSON_INTEGER,
    SB_JSON_REAL,
    SB_JSON_STRING,
    SB_JSON_ARRAY,
    SB_JSON_OBJECT,
} sb_json_kind;

typedef struct sb_json sb_json;
struct sb_json {
    uint64_t kind : 8;
    uint64_t is_numeral : 1; /* a string that was written as an integer */
    uint64_t size : 55;      /* a string's bytes, an array's items or an object's members */
    union {
        int64_t integer; /* of a bool too */
        double real;
        const char *string; /* UTF-8, ended by its only NUL */
        sb_json *items;     /* of an object: a key, its value, the next key, ... */
    };
};

extern const sb_json sb_json_null;

/* Stands for \u0000 in a file's header. No other string has these bytes. */
#define SB_STORED_NUL "\xC0\x80"

static inline bool sb_json_is(const sb_json *value, sb_json_kind kind) {
    return value && value->kind == kind;
}

static inline bool sb_json_is_number(const sb_json *value) {
    return sb_json_is(value, SB_JSON_INTEGER) || sb_json_is(value, SB_JSON_REAL);
}

static inline int64_t sb_json_integer(const sb_json *value) {
    return sb_json_is(value, SB_JSON_INTEGER) || sb_json_is(value, SB_JSON_BOOL) ? value->integer
                                                                                 : 0;
}

/* Of either kind of number. */
static inline double sb_json_real(const sb_json *value) {
    return sb_json_is(value, SB_JSON_REAL) ? value->real : (double)sb_json_integer(value);
}

static inline const char *sb_json_string(const sb_json *value) {
    return value && value->kind == SB_JSON_STRING ? value->string : NULL;
}

/* For a field that takes text, and no number. */
static inline const char *sb_json_quoted(const sb_json *value) {
    return value && !value->is_numeral ? sb_json_string(value) : NULL;
}

static inline size_t sb_json_string_length(const sb_json *value) {
    return value && value->kind == SB_JSON_STRING ? value->size : 0;
}

static inline size_t sb_json_item_count(const sb_json *array) {
    return array && array->kind == SB_JSON_ARRAY ? array->size : 0;
}

static inline const sb_json *sb_json_item(const sb_json *array, size_t index) {
    return index < sb_json_item_count(array) ? &array->items[index] : NULL;
}

/* Members keep the order in which they were written. `index` must be below their count. */
static inline size_t sb_json_member_count(const sb_json *object) {
    return object && object->kind == SB_JSON_OBJECT ? object->size : 0;
}

static inline const char *sb_json_key_at(const sb_json *object, size_t index) {
    return object->items[2 * index].string;
}

static inline const sb_json *sb_json_value_at(const sb_json *object, size_t index) {
    return &object->items[2 * index + 1];
}

/* By the exact key. It looks at every member. */
const sb_json *sb_json_get(const sb_json *object, const char *key);

/* The values in it, itself included. Unless `bytes` is NULL, it adds the lengths of its strings and
 * keys to that. */
size_t sb_json_count(const sb_json *value, size_t *bytes);

/* A string that borrows its text. */
static inline sb_json sb_json_of_text(const char *text) {
    return (sb_json){.kind = SB_JSON_STRING, .size = strlen(text), .string = text};
}

/* A value as a message shows it. */
sb_phrase sb_json_text(const sb_json *value);

/* `<field> must be <expected>; got <value>` */
bool sb_fail_value(sb_error *error, const char *field, const char *expected, const sb_json *value);

#endif
