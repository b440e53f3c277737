#include "api/base/text.h"

#include "api/base/shortest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool sb_text_reserve(sb_text *text, uint64_t more) {
    if (!text->failed && more >= text->capacity - text->size) {
        size_t capacity = SB_MAX(text->size + more + 1, 2 * text->capacity + 256);
        char *data = more < PTRDIFF_MAX / 2 ? realloc(text->data, capacity) : NULL;
        text->failed = !data;
        if (data) {
            text->data = data;
            text->capacity = capacity;
        }
    }
    return !text->failed;
}

void sb_text_add_integer(sb_text *text, sb_int128 value) {
    sb_text_add(text, sb_integer_text(value).text);
}

static void add_zeros(sb_text *text, int count) {
    sb_text_add_bytes(text, "0000000000000000", (size_t)count);
}

/* Laid out as Python does, but with no sign or padding in a positive exponent, for URLs' sake. */
void sb_text_add_real(sb_text *text, const sb_dtype *dtype, double value) {
    if (isnan(value)) {
        sb_text_add(text, "nan");
        return;
    }
    sb_text_add(text, signbit(value) ? "-" : "");
    if (isinf(value) || value == 0) {
        sb_text_add(text, value == 0 ? "0.0" : "inf");
        return;
    }
    /* Most attributes are small integers, whose shortest digits are their own. */
    if (dtype->id == SB_FLOAT64 && fabs(value) < 1e15 && value == (double)(int64_t)value) {
        sb_text_add_integer(text, (int64_t)fabs(value));
        sb_text_add(text, ".0");
        return;
    }
    sb_decimal decimal = sb_shortest(dtype, fabs(value));
    int length = (int)strlen(decimal.digits);
    if (decimal.point < -3 || decimal.point > 16) {
        sb_text_add_bytes(text, decimal.digits, 1);
        sb_text_add(text, length > 1 ? "." : "");
        sb_text_add(text, decimal.digits + 1);
        sb_text_add(text, "e");
        sb_text_add_integer(text, decimal.point - 1);
    } else if (decimal.point <= 0) {
        sb_text_add(text, "0.");
        add_zeros(text, -decimal.point);
        sb_text_add(text, decimal.digits);
    } else if (length <= decimal.point) {
        sb_text_add(text, decimal.digits);
        add_zeros(text, decimal.point - length);
        sb_text_add(text, ".0");
    } else {
        sb_text_add_bytes(text, decimal.digits, (size_t)decimal.point);
        sb_text_add(text, ".");
        sb_text_add(text, decimal.digits + decimal.point);
    }
}

void sb_text_add_json_real(sb_text *text, const sb_dtype *dtype, double value) {
    const char *quote = isfinite(value) ? "" : "\"";
    sb_text_add(text, quote);
    sb_text_add_real(text, dtype, value);
    sb_text_add(text, quote);
}

static void add_escape(sb_text *text, const char *prefix, char byte) {
    static const char hex[] = "0123456789ABCDEF";
    sb_text_add(text, prefix);
    sb_text_add_bytes(text, (char[]){hex[(unsigned char)byte >> 4], hex[byte & 15]}, 2);
}

/* Adds the bytes up to the first that is not plain, and returns where that stands. */
static inline const char *add_plain(sb_text *text, const char *string, bool (*is_plain)(char)) {
    const char *end = string;
    while (is_plain(*end)) {
        end++;
    }
    sb_text_add_bytes(text, string, (size_t)(end - string));
    return end;
}

static bool is_plain_in_json(char byte) {
    return (unsigned char)byte >= ' ' && byte != '"' && byte != '\\';
}

void sb_text_add_json_characters(sb_text *text, const char *string) {
    for (; *(string = add_plain(text, string, is_plain_in_json)); string++) {
        if ((unsigned char)*string < ' ') {
            add_escape(text, "\\u00", *string);
        } else {
            sb_text_add_bytes(text, (char[]){'\\', *string}, 2);
        }
    }
}

void sb_text_add_json_string(sb_text *text, const char *string) {
    sb_text_add(text, "\"");
    sb_text_add_json_characters(text, string);
    sb_text_add(text, "\"");
}

static bool is_plain_in_url(char byte) {
    return ((byte | ' ') >= 'a' && (byte | ' ') <= 'z') || (byte >= '0' && byte <= ':') ||
           (byte >= ',' && byte <= '.') || byte == '_' || byte == '~';
}

void sb_text_add_percent_encoded(sb_text *text, const char *string) {
    for (; *(string = add_plain(text, string, is_plain_in_url)); string++) {
        add_escape(text, "%", *string);
    }
}
