#include "api/json/token.h"

#include "api/base/utf8.h"
#include "core/platform/gnu_strings.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Every integer of this many digits fits int64_t. */
#define SAFE_DIGITS 18
#define BYTES_BETWEEN_LOOKS (64 << 10)

static bool take(sb_json_scan *scan, const char *text) {
    size_t length = strlen(text);
    bool found = (size_t)(scan->end - scan->at) >= length && memcmp(scan->at, text, length) == 0;
    scan->at += found ? length : 0;
    return found;
}

/* \uXXXX */
static bool take_code_unit(sb_json_scan *scan, unsigned *unit) {
    char digits[5] = "";
    if (!take(scan, "\\u")) {
        return false;
    }
    for (int i = 0; i < 4; i++) {
        if (scan->at == scan->end || !isxdigit((unsigned char)*scan->at)) {
            return false;
        }
        digits[i] = *scan->at++;
    }
    *unit = (unsigned)strtoul(digits, NULL, 16);
    return true;
}

static const char *scan_escape(sb_json_scan *scan) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter =
        scan->end - scan->at > 1 ? memchr(letters, scan->at[1], sizeof letters - 1) : NULL;
    if (letter) {
        *scan->strings++ = meanings[letter - letters];
        scan->at += 2;
        return NULL;
    }
    sb_json_scan ahead = *scan;
    unsigned code, low;
    if (!take_code_unit(&ahead, &code)) {
        return "an unknown escape (a backslash itself is written \\\\)";
    }
    if (code >> 10 == 0xD800 >> 10 && take_code_unit(&ahead, &low) && low >> 10 == 0xDC00 >> 10) {
        code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
    }
    if (!code && scan->keeps_nul) {
        scan->at = ahead.at;
        scan->strings = sb_mempcpy(scan->strings, SB_STORED_NUL, strlen(SB_STORED_NUL));
        return NULL;
    }
    if (!code || code >> 11 == 0xD800 >> 11) {
        return code ? "half of a surrogate pair" : "a NUL in a string";
    }
    scan->at = ahead.at;
    scan->strings = sb_utf8_put(scan->strings, code);
    return NULL;
}

static bool is_plain(char byte) {
    return (signed char)byte >= ' ' && byte != '"' && byte != '\\';
}

static void copy(sb_json_scan *scan, size_t length) {
    scan->strings = sb_mempcpy(scan->strings, scan->at, length);
    scan->at += length;
}

static const char *scan_string(sb_json_scan *scan, sb_json *value) {
    const char *start = scan->strings;
    for (const char *last_look = scan->at;;) {
        if (scan->at - last_look > BYTES_BETWEEN_LOOKS) {
            last_look = scan->at;
            if (!sb_go_on(scan->progress, &(sb_error){0})) {
                return "a stop";
            }
        }
        const char *plain = scan->at;
        while (plain < scan->end && is_plain(*plain)) {
            plain++;
        }
        copy(scan, (size_t)(plain - scan->at));
        if (take(scan, "\"")) {
            break;
        }
        if (scan->at == scan->end || (unsigned char)*scan->at < ' ') {
            return "a string that is not closed, or holds a control character";
        }
        size_t length = sb_utf8_length(scan->at, (size_t)(scan->end - scan->at));
        const char *fault = *scan->at == '\\' ? scan_escape(scan) : length ? NULL : "bad UTF-8";
        if (fault) {
            return fault;
        }
        copy(scan, length > 1 ? length : 0);
    }
    *value =
        (sb_json){.kind = SB_JSON_STRING, .size = (size_t)(scan->strings - start), .string = start};
    *scan->strings++ = '\0';
    return NULL;
}

static size_t take_digits(sb_json_scan *scan) {
    const char *start = scan->at;
    while (scan->at < scan->end && *scan->at >= '0' && *scan->at <= '9') {
        scan->at++;
    }
    return (size_t)(scan->at - start);
}

/* Returns false unless it has JSON's form of a number. */
static bool take_number(sb_json_scan *scan, bool *is_integer) {
    take(scan, "-");
    if (!take(scan, "0") && !take_digits(scan)) {
        return false;
    }
    const char *integer_end = scan->at;
    if (take(scan, ".") && !take_digits(scan)) {
        return false;
    }
    if (take(scan, "e") || take(scan, "E")) {
        (void)(take(scan, "+") || take(scan, "-"));
        if (!take_digits(scan)) {
            return false;
        }
    }
    *is_integer = scan->at == integer_end;
    return scan->at == scan->end || !(isalnum((unsigned char)*scan->at) || *scan->at == '_');
}

static int64_t short_integer(const char *text, size_t length) {
    int64_t magnitude = 0;
    for (size_t i = *text == '-'; i < length; i++) {
        magnitude = 10 * magnitude + (text[i] - '0');
    }
    return *text == '-' ? -magnitude : magnitude;
}

static const char *scan_number(sb_json_scan *scan, sb_json *value) {
    sb_json_scan ahead = *scan;
    bool is_integer;
    if (!take_number(&ahead, &is_integer)) {
        return "expected a value";
    }
    size_t length = (size_t)(ahead.at - scan->at);
    bool is_minus_zero = is_integer && memcmp(scan->at, "-0", SB_MIN(length, 2)) == 0;
    if (is_integer && length <= SAFE_DIGITS && !is_minus_zero) {
        *value = (sb_json){.kind = SB_JSON_INTEGER, .integer = short_integer(scan->at, length)};
        scan->at = ahead.at;
        return NULL;
    }
    char *text = scan->strings;
    *(char *)sb_mempcpy(text, scan->at, length) = '\0';
    errno = 0;
    *value = is_integer ? (sb_json){.kind = SB_JSON_INTEGER, .integer = strtoll(text, NULL, 10)}
                        : (sb_json){.kind = SB_JSON_REAL, .real = strtod(text, NULL)};
    if (is_minus_zero || (is_integer && errno == ERANGE)) {
        *value =
            (sb_json){.kind = SB_JSON_STRING, .is_numeral = true, .size = length, .string = text};
        scan->strings += length + 1;
    } else if (!is_integer && isinf(value->real)) {
        return "a number beyond float64 (write an infinity as a string: \"inf\")";
    }
    scan->at = ahead.at;
    return NULL;
}

const char *sb_json_scan_token(sb_json_scan *scan, sb_json *value) {
    if (take(scan, "\"")) {
        return scan_string(scan, value);
    }
    if (take(scan, "null")) {
        *value = sb_json_null;
        return NULL;
    }
    bool is_true = take(scan, "true");
    if (is_true || take(scan, "false")) {
        *value = (sb_json){.kind = SB_JSON_BOOL, .integer = is_true};
        return NULL;
    }
    return scan_number(scan, value);
}
