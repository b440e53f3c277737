/* The input is the JSON body of a POST, to every route that takes one. jansson says what it must
 * parse as. */
#include "api/json/parse.h"
#include "tests/fuzz/requests.h"

static bool is_same(const sb_json *ours, json_t *theirs) {
    size_t count = sb_json_item_count(ours) + sb_json_member_count(ours);
    bool same = count == json_array_size(theirs) + json_object_size(theirs);
    for (size_t i = 0; same && i < count; i++) {
        same = ours->kind == SB_JSON_ARRAY
                   ? is_same(sb_json_item(ours, i), json_array_get(theirs, i))
                   : is_same(sb_json_value_at(ours, i),
                             json_object_get(theirs, sb_json_key_at(ours, i)));
    }
    switch (ours->kind) {
    case SB_JSON_NULL:
        return json_is_null(theirs);
    case SB_JSON_BOOL:
        return json_is_boolean(theirs) && ours->integer == json_is_true(theirs);
    case SB_JSON_INTEGER:
        return json_is_integer(theirs) && ours->integer == json_integer_value(theirs);
    case SB_JSON_REAL:
        return json_is_real(theirs) && ours->real == json_real_value(theirs);
    case SB_JSON_STRING:
        return json_is_string(theirs) ? strcmp(ours->string, json_string_value(theirs)) == 0
                                      : strcmp(ours->string, "-0") == 0 &&
                                            json_is_integer(theirs) && !json_integer_value(theirs);
    case SB_JSON_ARRAY:
        return same && json_is_array(theirs);
    default:
        return same && json_is_object(theirs);
    }
}

/* jansson refuses a byte order mark and a wide integer, and overlooks a NUL after a number. */
static void compare_parsers(const char *text, size_t size) {
    json_error_t failure;
    json_t *theirs = json_loadb(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &failure);
    sb_arena arena = {0};
    const sb_json *ours = sb_json_parse(&(sb_context){&small_limits, &(sb_progress){0}, &arena},
                                        text, size, NULL, &(sb_error){0});
    if (theirs) {
        CHECK(ours ? is_same(ours, theirs) : memchr(text, '\0', size) != NULL);
    } else {
        CHECK(!ours || json_error_code(&failure) == json_error_numeric_overflow || *text == '\xEF');
    }
    sb_arena_free(&arena);
    json_decref(theirs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const sb_call call = {.method = SB_POST, .body = (char *)data, .body_size = size};
    compare_parsers(call.body, size);
    check_tensor_request(call);
    check_bundle_request(call);
    return 0;
}
