#include "api/input/attrs.h"

#include "api/input/members.h"
#include "core/base/spelling.h"

#include <ctype.h>
#include <string.h>

/* A string that is no number, and begins with a letter, is a name for core to look up. */
static bool decode_number(const sb_json *value, const char *field, sb_attr_kind kind,
                          bool signs_zero, sb_number *number, sb_arena *arena, sb_error *error) {
    *number = (sb_number){0};
    bool is_element = kind == SB_ATTR_VALUE || kind == SB_ATTR_VALUES;
    if (kind == SB_ATTR_FLAG || (is_element && sb_json_is(value, SB_JSON_BOOL))) {
        bool truth = false;
        bool decoded = sb_json_truth(value, field, &truth, arena, error);
        number->value = truth;
        return decoded;
    }
    const char *text = sb_json_string(value);
    sb_attr read;
    if (sb_json_number(value, field, &read, error)) {
        bool is_minus_zero = (signs_zero || is_element) && text && strcmp(text, "-0") == 0;
        *number = (sb_number){is_minus_zero ? -0.0 : read.value, read.offset, NULL};
        return true;
    }
    if (!text || error->status == SB_NO_MEMORY ||
        !isalpha((unsigned char)text[strspn(text, " +-")])) {
        return false;
    }
    error->status = SB_OK;
    if (is_element && sb_spelled_as(text, "true false")) {
        number->value = sb_spelled_as(text, "true");
        return true;
    }
    return sb_json_name(value, field, &number->name, arena, error);
}

static bool decode_list(const sb_json *value, const char *field, sb_attr_kind kind,
                        sb_spec_attr *attr, sb_arena *arena, sb_error *error) {
    const sb_json *list = sb_json_list(value, field, ",", SB_LONGEST_LIST, arena, error);
    if (!list && error->status != SB_NO_MEMORY && sb_json_item_count(value) > SB_LONGEST_LIST) {
        sb_append(error->detail, sizeof error->detail,
                  ". A framework's choice takes more as n, with its weights as x");
    }
    attr->is_list = true;
    attr->count = sb_json_item_count(list);
    sb_number *numbers = list ? sb_take(attr->count * sizeof *numbers, arena, error) : NULL;
    for (size_t i = 0; numbers && i < attr->count; i++) {
        if (!decode_number(sb_json_item(list, i), field, kind, true, &numbers[i], arena, error)) {
            return false;
        }
    }
    attr->list = numbers;
    return numbers != NULL;
}

static bool decode_attr(const char *key, const sb_json *value, bool signs_zero, sb_spec_attr *attr,
                        sb_arena *arena, sb_error *error) {
    *attr = (sb_spec_attr){.name = key};
    if (!sb_check_spelling(key, "attrs", error)) {
        return false;
    }
    const sb_op_attr *known = sb_any_attr(attr->name);
    if (!known) {
        return true; /* Core refuses it, with the op's own attributes. */
    }
    char field[96] = "attrs.";
    sb_append(field, sizeof field, attr->name);
    const char *text = sb_json_string(value);
    if (sb_attr_is_list(known) && !(text && sb_spelled_as(text, "special"))) {
        return decode_list(value, field, known->kind, attr, arena, error);
    }
    /* NumPy's choice has lists by these names. Brackets tell a from a number such as 1,000. */
    if (sb_spelled_as(key, "a p") &&
        (sb_json_is_bracketed(value) || (text && strchr(text, ',') && sb_spelled_as(key, "p")))) {
        return decode_list(value, field, SB_ATTR_VALUES, attr, arena, error);
    }
    return decode_number(value, field, known->kind, signs_zero, &attr->number, arena, error);
}

bool sb_decode_attrs(const sb_json *object, bool signs_zero, const sb_spec_attr **attrs,
                     size_t *count, sb_arena *arena, sb_error *error) {
    if (!object) {
        return true;
    }
    if (!sb_json_is(object, SB_JSON_OBJECT)) {
        return sb_fail_value(error, "attrs", "an object, such as {\"std\":0.02}", object);
    }
    *count = sb_json_member_count(object);
    if (*count > SB_MOST_ATTRS) {
        return sb_fail_attr_count(*count, error);
    }
    sb_spec_attr *decoded = sb_take(*count * sizeof *decoded, arena, error);
    for (size_t i = 0; decoded && i < *count; i++) {
        if (!decode_attr(sb_json_key_at(object, i), sb_json_value_at(object, i), signs_zero,
                         &decoded[i], arena, error)) {
            return false;
        }
    }
    *attrs = decoded;
    return decoded != NULL;
}
