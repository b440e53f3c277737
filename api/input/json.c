#include "api/input/json.h"

#include "api/limits.h"
#include "core/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

/* Counted before parsing, because jansson takes up to 77 times the text's size. */
static size_t count_values(const char *text, size_t size) {
    size_t values = 1;
    bool in_string = false, just_opened = false;
    for (size_t i = 0; i < size; i++) {
        char letter = text[i];
        if (in_string) {
            i += letter == '\\';
            in_string = letter != '"';
        } else if (letter > ' ') {
            values += letter == ',' || (just_opened && letter != ']' && letter != '}');
            just_opened = letter == '[' || letter == '{';
            in_string = letter == '"';
        }
    }
    return values;
}

static const char *hint_for(const json_error_t *failure, const char *text, size_t size) {
    if (size >= 2 && (!text[0] || !text[1] || (unsigned char)text[0] >= 0xFE)) {
        return ". The text seems to be UTF-16; save it as UTF-8";
    }
    if (size >= 6 && memcmp(text, "\x93NUMPY", 6) == 0) {
        return ". To upload a .npy file, name the op in the query: ?op=bernoulli";
    }
    if (json_error_code(failure) == json_error_numeric_overflow) {
        return ". Write an integer of 2^63 or more, or an infinity, as a string: \"inf\"";
    }
    static const char non_finite[] = ". Write an infinity or NaN as a string: \"inf\", \"-inf\"";
    static const char quotes[] = ". JSON strings take straight double quotes";
    static const char comma[] = ". JSON allows no comma after the last item";
    static const char comments[] = ". JSON has no comments";
    static const char *const hints[][2] = {
        {"near 'Infinity'", non_finite},
        {"near 'inf'", non_finite},
        {"near 'NaN'", non_finite},
        {"near '-'", non_finite},
        {"near '''", quotes},
        {"near '\xE2\x80\x9C'", quotes},
        {"string or '}' expected near '}'", comma},
        {"unexpected token near ']'", comma},
        {"near '/'", comments},
        {"near '#'", comments},
        {"near '`'", ". Leave the Markdown fence out"},
    };
    for (size_t i = 0; i < SB_COUNT_OF(hints); i++) {
        if (strstr(failure->text, hints[i][0])) {
            return hints[i][1];
        }
    }
    return "";
}

json_t *sb_json_parse(const sb_limits *limits, const char *text, size_t size, const char *field,
                      sb_error *error) {
    if (size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) {
        text += 3;
        size -= 3;
    }
    if (!size) {
        sb_fail_unreadable(error, field, "%s is empty; it must be JSON",
                           field ? field : "the body");
        return NULL;
    }
    if (!sb_check_limit(limits, &limits->json_values, count_values(text, size), field, error)) {
        return NULL;
    }
    json_error_t failure = {0};
    json_t *value =
        sb_arena_load_json(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &failure);
    if (!value) {
        sb_fail_unreadable(error, field, "%s is not valid JSON: %s, at line %d, column %d%s",
                           field ? field : "the request", failure.text, failure.line,
                           failure.column, hint_for(&failure, text, size));
    }
    return value;
}

sb_phrase sb_json_text(const json_t *value) {
    if (json_is_real(value)) {
        return sb_real_text(json_real_value(value));
    }
    sb_phrase shown = {""};
    if (json_is_string(value)) {
        snprintf(shown.text, sizeof shown.text, "\"%.80s\"", json_string_value(value));
    } else if (!value || json_dumpb(value, shown.text, 80, JSON_ENCODE_ANY) > 80) {
        snprintf(shown.text, sizeof shown.text, "%s",
                 !value                 ? "nothing"
                 : json_is_array(value) ? "a long list"
                                        : "a large object");
    }
    return shown;
}

bool sb_fail_value(sb_error *error, const char *field, const char *expected, const json_t *value) {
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

bool sb_json_members(json_t *object, const char *const *names, size_t count, json_t **members,
                     sb_error *error) {
    for (size_t i = 0; i < count; i++) {
        members[i] = NULL;
    }
    if (!json_is_object(object)) {
        return sb_fail_value(error, NULL, "a JSON object", object);
    }
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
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

bool sb_json_word(const json_t *value, const char *field, const char **string, sb_error *error) {
    if (!value) {
        return true;
    }
    if (!json_is_string(value) || json_string_length(value) > LONGEST_WORD) {
        return sb_fail_value(error, field, "a string of at most 2048 bytes", value);
    }
    *string = trimmed_copy(json_string_value(value), error);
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

static bool read_number(const json_t *value, const char *field, const char *expected,
                        number_read *number, sb_error *error) {
    *number =
        (number_read){json_is_integer(value), json_integer_value(value), json_number_value(value)};
    if (json_is_number(value)) {
        return true;
    }
    if (!json_is_string(value) || json_string_length(value) > LONGEST_WORD) {
        return sb_fail_value(error, field, expected, value);
    }
    char *text = trimmed_copy(json_string_value(value), error);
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

bool sb_json_number(const json_t *value, const char *field, sb_attr *number, sb_error *error) {
    number_read read;
    if (!read_number(value, field, "a number, such as 0.02, 1e-3 or \"inf\"", &read, error)) {
        return false;
    }
    number->value = read.real;
    number->offset = read.exact ? (int64_t)(read.whole - (sb_int128)read.real) : 0;
    return true;
}

bool sb_json_whole(const json_t *value, const char *field, sb_int128 least, sb_int128 most,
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
