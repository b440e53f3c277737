#include "api/input/values.h"

#include "core/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

bool sb_fail_value(sb_error *error, const char *field, const char *expected, const sb_json *value) {
    return sb_fail(error, field, "%s must be %s; got %s", field ? field : "it", expected,
                   sb_json_text(value).text);
}

static bool fail_unknown_member(const char *key, const char *const *names, size_t count,
                                sb_error *error) {
    sb_choices choices = {.given = key};
    for (size_t i = 0; i < count; i++) {
        if (names[i]) {
            sb_choices_add(&choices, names[i]);
        }
    }
    return sb_fail_choice(error, key, "field", &choices);
}

bool sb_json_members(const sb_json *object, const char *const *names, size_t count,
                     const sb_json **members, sb_error *error) {
    for (size_t i = 0; i < count; i++) {
        members[i] = NULL;
    }
    if (!sb_json_is(object, SB_JSON_OBJECT)) {
        return sb_fail_value(error, NULL, "a JSON object", object);
    }
    for (size_t at = 0; at < sb_json_member_count(object); at++) {
        const char *key = sb_json_key_at(object, at);
        const sb_json *value = sb_json_value_at(object, at);
        size_t i = 0;
        while (i < count && !(names[i] && sb_spelled_as(key, names[i]))) {
            i++;
        }
        if (i == count) {
            return fail_unknown_member(key, names, count, error);
        }
        if (members[i]) {
            return sb_fail(error, names[i], "%s is given twice", names[i]);
        }
        members[i] = value;
    }
    return true;
}

static char *trimmed_copy(const char *string, sb_error *error) {
    string += strspn(string, BLANKS);
    size_t length = strlen(string);
    while (length && strchr(BLANKS, string[length - 1])) {
        length--;
    }
    char *copy = sb_arena_take(length + 1);
    if (!copy) {
        sb_fail_no_memory(error);
        return NULL;
    }
    *(char *)mempcpy(copy, string, length) = '\0';
    return copy;
}

/* Nothing honest is longer, and a bundle reads a shared field once per tensor. */
#define LONGEST_WORD 2048

bool sb_json_word(const sb_json *value, const char *field, const char **string, sb_error *error) {
    if (!value) {
        return true;
    }
    if (!sb_json_is(value, SB_JSON_STRING) || sb_json_string_length(value) > LONGEST_WORD) {
        return sb_fail_value(error, field, "a string of at most 2048 bytes", value);
    }
    *string = trimmed_copy(sb_json_string(value), error);
    return *string != NULL;
}

static bool parse_integer(const char *text, sb_int128 *whole) {
    bool negative = *text == '-';
    text += negative || *text == '+';
    int base = text[0] == '0' && tolower((unsigned char)text[1]) == 'x' ? 16 : 10;
    const char *digits = text + (base == 16 ? 2 : 0);
    *whole = 0;
    for (text = digits; isxdigit((unsigned char)*text) && !(*whole >> 100); text++) {
        int digit = isdigit((unsigned char)*text) ? *text - '0' : (*text | ' ') - 'a' + 10;
        if (digit >= base) {
            return false;
        }
        *whole = *whole * base + digit;
    }
    *whole = negative ? -*whole : *whole;
    return text != digits && !*text;
}

typedef struct {
    bool exact; /* written as an integer: `whole` holds it */
    sb_int128 whole;
    double real;
} number_read;

static bool read_number(const sb_json *value, const char *field, const char *expected,
                        number_read *number, sb_error *error) {
    *number = (number_read){sb_json_is(value, SB_JSON_INTEGER), sb_json_integer(value),
                            sb_json_real(value)};
    if (sb_json_is_number(value)) {
        return true;
    }
    if (!sb_json_is(value, SB_JSON_STRING) || sb_json_string_length(value) > LONGEST_WORD) {
        return sb_fail_value(error, field, expected, value);
    }
    char *text = trimmed_copy(sb_json_string(value), error);
    if (!text) {
        return false;
    }
    number->exact = parse_integer(text, &number->whole);
    if (number->exact) {
        number->real = (double)number->whole;
        return true;
    }
    /* In a query, the + of 1e+3 arrives as a space. */
    char *exponent = strcasestr(text, "e ");
    if (exponent) {
        exponent[1] = '+';
    }
    char *end;
    errno = 0;
    number->real = strtod(text, &end);
    bool overflowed = errno == ERANGE && isinf(number->real);
    return (end != text && !*end && !overflowed) || sb_fail_value(error, field, expected, value);
}

bool sb_json_number(const sb_json *value, const char *field, sb_attr *number, sb_error *error) {
    number_read read;
    if (!read_number(value, field, "a number, such as 0.02, 1e-3 or \"inf\"", &read, error)) {
        return false;
    }
    number->value = read.real;
    number->offset = read.exact ? (int64_t)(read.whole - (sb_int128)read.real) : 0;
    return true;
}

bool sb_json_whole(const sb_json *value, const char *field, sb_int128 least, sb_int128 most,
                   sb_int128 *whole, sb_error *error) {
    number_read read;
    if (!read_number(value, field, "a whole number", &read, error)) {
        return false;
    }
    if (!read.exact && (!isfinite(read.real) || read.real != floor(read.real))) {
        return sb_fail_value(error, field, "a whole number", value);
    }
    if (!read.exact && fabs(read.real) >= 0x1p53) {
        return sb_fail_value(error, field,
                             "written out in digits from 2^53 up, where a float may be rounded",
                             value);
    }
    *whole = read.exact ? read.whole : (sb_int128)read.real;
    if (*whole < least || *whole > most) {
        return sb_fail(error, field, "%s must lie in [%s, %s]; got %s", field,
                       sb_whole_text(least).text, sb_whole_text(most).text,
                       sb_whole_text(*whole).text);
    }
    return true;
}
