#include "api/input/json.h"

#include "api/limits.h"

#include <string.h>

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
