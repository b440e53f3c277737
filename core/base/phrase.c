#include "core/base/phrase.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void sb_append(char *text, size_t capacity, const char *more) {
    size_t used = strlen(text);
    size_t length = strnlen(more, capacity - 1 - used);
    memcpy(text + used, more, length);
    text[used + length] = '\0';
}

sb_phrase sb_real_text(double value) {
    sb_phrase phrase;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(phrase.text, sizeof phrase.text, "%.*g", digits, value);
        if (strtod(phrase.text, NULL) == value) {
            break;
        }
    }
    return phrase;
}

sb_phrase sb_integer_text(sb_int128 value) {
    sb_phrase phrase;
    char digits[41];
    char *start = digits + sizeof digits;
    *--start = '\0';
    sb_uint128 magnitude = value < 0 ? -(sb_uint128)value : (sb_uint128)value;
    for (; magnitude > UINT64_MAX; magnitude /= 10) {
        *--start = (char)('0' + (int)(magnitude % 10));
    }
    uint64_t rest = (uint64_t)magnitude; /* far quicker to divide */
    do {
        *--start = (char)('0' + (int)(rest % 10));
        rest /= 10;
    } while (rest);
    if (value < 0) {
        *--start = '-';
    }
    memcpy(phrase.text, start, (size_t)(digits + sizeof digits - start));
    return phrase;
}

sb_phrase sb_shape_text(const sb_shape *shape) {
    sb_phrase phrase;
    memcpy(phrase.text, "[", 2); /* an initialiser would clear the rest too */
    for (int axis = 0; axis < shape->rank; axis++) {
        sb_append(phrase.text, sizeof phrase.text, axis ? "," : "");
        sb_append(phrase.text, sizeof phrase.text, sb_integer_text(shape->dims[axis]).text);
    }
    sb_append(phrase.text, sizeof phrase.text, "]");
    return phrase;
}

void sb_phrase_list(sb_phrase *list, const char *word) {
    sb_append(list->text, sizeof list->text, list->text[0] ? ", " : "");
    sb_append(list->text, sizeof list->text, word);
}
