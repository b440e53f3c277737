#include "api/input/values.h"

#include "core/base/spelling.h"
#include "core/platform/gnu_strings.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"
/* No honest word or number is longer. */
#define LONGEST_WORD 2048
#define LONGEST_SPELLING 64

bool sb_check_spelling(const char *name, const char *field, sb_error *error) {
    return strnlen(name, LONGEST_SPELLING + 1) <= LONGEST_SPELLING ||
           sb_fail(error, field, "\"%.64s...\" is too long for a spelling; the limit is %d bytes",
                   name, LONGEST_SPELLING);
}

static char *trim(char *text) {
    text += strspn(text, BLANKS);
    for (char *end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);) {
        *--end = '\0';
    }
    return text;
}

static char *trimmed_copy(const char *string, sb_arena *arena, sb_error *error) {
    size_t size = strlen(string) + 1;
    char *copy = sb_take(size, arena, error);
    return copy ? trim(memcpy(copy, string, size)) : NULL;
}

static bool is_word(const sb_json *value) {
    return sb_json_string(value) && sb_json_string_length(value) <= LONGEST_WORD;
}

bool sb_json_word(const sb_json *value, const char *field, const char **word, sb_arena *arena,
                  sb_error *error) {
    if (!value) {
        return true;
    }
    if (!is_word(value) || !sb_json_quoted(value)) {
        return sb_fail_value(error, field, "a string of at most 2048 bytes", value);
    }
    const char *text = value->string;
    bool is_trim = !*text || (*text > ' ' && text[value->size - 1] > ' ');
    *word = is_trim ? text : trimmed_copy(text, arena, error);
    return *word != NULL;
}

bool sb_json_name(const sb_json *value, const char *field, const char **name, sb_arena *arena,
                  sb_error *error) {
    return !value || (sb_json_word(value, field, name, arena, error) &&
                      sb_check_spelling(*name, field, error));
}

bool sb_json_truth(const sb_json *value, const char *field, bool *truth, sb_arena *arena,
                   sb_error *error) {
    const char *word = "";
    if (!value || (is_word(value) && sb_json_quoted(value) &&
                   !sb_json_word(value, field, &word, arena, error))) {
        return !value;
    }
    bool is_bit = (sb_json_is(value, SB_JSON_BOOL) || sb_json_is(value, SB_JSON_INTEGER)) &&
                  (uint64_t)sb_json_integer(value) <= 1;
    *truth = sb_json_integer(value) || sb_spelled_as(word, "true 1");
    return is_bit || sb_spelled_as(word, "true 1 false 0") ||
           sb_fail_value(error, field, "true or false", value);
}

/* Returns false for what is not an integer in decimal or 0x, or has more than 256 bits. */
static bool parse_wide(const char *text, sb_wide_integer *wide) {
    *wide = (sb_wide_integer){.negative = *text == '-'};
    text += wide->negative || *text == '+';
    unsigned base = text[0] == '0' && (text[1] | ' ') == 'x' ? 16 : 10;
    const char *digits = text + (base == 16 ? 2 : 0);
    size_t used = 0;
    for (text = digits; isxdigit((unsigned char)*text); text++) {
        uint64_t carry = (uint64_t)(*text <= '9' ? *text - '0' : (*text | ' ') - 'a' + 10);
        if (carry >= base) {
            return false;
        }
        for (size_t i = 0; i < used; i++, carry >>= 32) {
            carry += (uint64_t)wide->words[i] * base;
            wide->words[i] = (uint32_t)carry;
        }
        if (carry && used == SB_SEED_WORDS) {
            return false;
        }
        if (carry) {
            wide->words[used++] = (uint32_t)carry;
        }
    }
    wide->negative &= used != 0;
    return text != digits && !*text;
}

/* Up to 104 bits, which a double and 64 bits more hold exactly. */
static bool parse_integer(const char *text, sb_int128 *integer) {
    sb_wide_integer wide;
    if (!parse_wide(text, &wide)) {
        return false;
    }
    *integer = 0;
    for (size_t i = SB_SEED_WORDS; i--;) {
        if (*integer >> 72) {
            return false;
        }
        *integer = *integer << 32 | wide.words[i];
    }
    *integer = wide.negative ? -*integer : *integer;
    return true;
}

typedef struct {
    bool exact; /* written as an integer: `integer` holds it */
    sb_int128 integer;
    double real;
} number_read;

static bool read_number(const sb_json *value, const char *field, const char *expected,
                        number_read *number, sb_error *error) {
    *number = (number_read){sb_json_is(value, SB_JSON_INTEGER), sb_json_integer(value),
                            sb_json_real(value)};
    if (sb_json_is_number(value)) {
        return true;
    }
    if (!is_word(value)) {
        return sb_fail_value(error, field, expected, value);
    }
    char copy[LONGEST_WORD + 1], *text = trim(memcpy(copy, value->string, value->size + 1U));
    number->exact = parse_integer(text, &number->integer);
    if (number->exact) {
        number->real = (double)number->integer;
        return true;
    }
    /* In a query, the + of 1e+3 arrives as a space. */
    char *exponent = sb_strcasestr(text, "e ");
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
    number->offset = read.exact ? (int64_t)(read.integer - (sb_int128)read.real) : 0;
    return true;
}

bool sb_json_read_integer(const sb_json *value, const char *field, sb_int128 least, sb_int128 most,
                          sb_int128 *integer, sb_error *error) {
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
    *integer = read.exact ? read.integer : (sb_int128)read.real;
    if (*integer < least || *integer > most) {
        return sb_fail(error, field, "%s must lie in [%s, %s]; got %s", field,
                       sb_integer_text(least).text, sb_integer_text(most).text,
                       sb_integer_text(*integer).text);
    }
    return true;
}

bool sb_json_wide(const sb_json *value, const char *field, sb_wide_integer *wide, sb_arena *arena,
                  sb_error *error) {
    const char *text = is_word(value) ? trimmed_copy(value->string, arena, error) : "";
    if (!text) {
        return false;
    }
    if (parse_wide(text, wide)) {
        return true;
    }
    sb_int128 integer = 0;
    if (!sb_json_read_integer(value, field, INT64_MIN, INT64_MAX, &integer, error)) {
        bool is_too_wide = strspn(text, "+-0123456789abcdefABCDEFxX") > 64;
        return is_too_wide && sb_fail_value(error, field, "an integer of at most 256 bits", value);
    }
    uint64_t magnitude = (uint64_t)(integer < 0 ? -integer : integer);
    *wide = (sb_wide_integer){{(uint32_t)magnitude, (uint32_t)(magnitude >> 32)}, integer < 0};
    return true;
}

bool sb_json_is_bracketed(const sb_json *value) {
    const char *text = sb_json_string(value);
    text = text ? text + strspn(text, BLANKS) : "";
    return sb_json_is(value, SB_JSON_ARRAY) || *text == '[' || *text == '(';
}

/* Takes one of the `pairs` of characters from around the text, if it has one. */
static char *unwrap(char *text, const char *pairs) {
    size_t length = strlen(text);
    for (; *pairs && length >= 2; pairs += 2) {
        if (text[0] == pairs[0] && text[length - 1] == pairs[1]) {
            text[length - 1] = '\0';
            return trim(text + 1);
        }
    }
    return text;
}

/* As the frameworks print a shape. */
static char *without_class(char *text) {
    static const char *const classes[] = {"torch.Size(", "TensorShape(", "paddle.Size("};
    for (size_t i = 0; i < SB_COUNT_OF(classes); i++) {
        if (sb_starts_with(text, classes[i])) {
            return unwrap(text + strlen(classes[i]) - 1, "()");
        }
    }
    return text;
}

static bool fail_long_list(const char *field, size_t count, size_t most, sb_error *error) {
    return sb_fail(error, field, "%s has %s %zu; the limit is %zu", field,
                   most == SB_MAX_RANK ? "rank" : "length", count, most);
}

static bool split(char *text, const char *field, const char *separators, size_t most, sb_json *list,
                  sb_arena *arena, sb_error *error) {
    size_t count = *text != '\0';
    for (const char *at = text; (at = strpbrk(at, separators)); at++) {
        count += at[1] || *at != ','; /* (3,) has one item. */
    }
    if (count > most) {
        return fail_long_list(field, count, most, error);
    }
    list->items = sb_take(count * sizeof *list->items, arena, error);
    for (; list->items && list->size < count; list->size++) {
        char *item = unwrap(trim(sb_strsep(&text, separators)), "\"\"''");
        list->items[list->size] = isalpha((unsigned char)*item) && sb_spelled_as(item, "null none")
                                      ? sb_json_null
                                      : sb_json_of_text(item);
    }
    return list->items != NULL;
}

const sb_json *sb_json_list(const sb_json *value, const char *field, const char *separators,
                            size_t most, sb_arena *arena, sb_error *error) {
    if (sb_json_is(value, SB_JSON_ARRAY)) {
        size_t count = sb_json_item_count(value);
        return count <= most || fail_long_list(field, count, most, error) ? value : NULL;
    }
    sb_json *list = sb_take(2 * sizeof *list, arena, error);
    if (!list) {
        return NULL;
    }
    *list = (sb_json){.kind = SB_JSON_ARRAY, .items = list + 1};
    if (!sb_json_string(value)) {
        list->items[list->size++] = *value;
        return list;
    }
    char *text = trimmed_copy(sb_json_string(value), arena, error);
    return text && split(unwrap(without_class(text), "[]()"), field, separators, most, list, arena,
                         error)
               ? list
               : NULL;
}

void *sb_json_each(const sb_json *list, const sb_list_kind *kind, size_t *count, sb_arena *arena,
                   sb_error *error) {
    const char *field = kind->field;
    bool is_lone = sb_json_is(list, SB_JSON_OBJECT);
    if (!is_lone && !sb_json_is(list, SB_JSON_ARRAY)) {
        sb_fail_value(error, field, "a list of objects", list);
        return NULL;
    }
    *count = is_lone ? 1 : sb_json_item_count(list);
    if (*count > kind->most) {
        sb_fail(error, field, "%s has %zu entries; the limit is %zu", field, *count, kind->most);
        return NULL;
    }
    char *items = sb_take(*count * kind->item_size, arena, error);
    for (size_t i = 0; items && i < *count; i++) {
        if (!kind->decode(is_lone ? list : sb_json_item(list, i), items + i * kind->item_size,
                          kind->context, arena, error)) {
            sb_fail_within(error, "%s[%zu]", field, i);
            return NULL;
        }
    }
    return items;
}
