/* A request's `metadata` as GGUF's keys. */
#include "api/formats/gguf.h"
#include "core/base/spelling.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define KEY_COUNT_AT 16
#define TOKENIZER "tokenizer.ggml.model"
#define SPECIAL_TOKENS 3

enum { NORMAL_TOKEN = 1, UNKNOWN_TOKEN = 2, CONTROL_TOKEN = 3, BYTE_TOKEN = 6 };

typedef struct {
    const sb_context *context;
    const sb_json *given;
    sb_text *out;
    sb_error *error;
    uint64_t key_count;
    char field[128];
} writer;

static bool go_on(const writer *w, size_t index) {
    return index % 4096 ||
           sb_go_on_holding(w->context, w->context->arena->bytes + w->out->capacity, w->error);
}

/* `count` is NULL unless it is an array. */
static void begin_key(writer *w, const char *name, uint32_t type, const size_t *count) {
    w->key_count++;
    sb_gguf_add_string(w->out, name);
    sb_gguf_add_number(w->out, count ? SB_GGUF_ARRAY : type, 4);
    if (count) {
        sb_gguf_add_number(w->out, type, 4);
        sb_gguf_add_number(w->out, *count, 8);
    }
}

/* An integer that JSON or JavaScript cannot hold comes as a string. */
static bool read_integer(const sb_json *value, sb_int128 *integer) {
    const char *text = sb_json_string(value);
    *integer = sb_json_integer(value);
    if (!text || !*text) {
        return sb_json_is(value, SB_JSON_INTEGER);
    }
    char *end;
    errno = 0;
    *integer = strchr(text, '-') ? (sb_int128)strtoll(text, &end, 10) : strtoull(text, &end, 10);
    return !*end && !errno;
}

static bool read_real(const sb_json *value, double *real) {
    const char *text = sb_json_string(value);
    *real = sb_json_real(value);
    if (!text || !*text) {
        return sb_json_is_number(value);
    }
    char *end;
    errno = 0;
    *real = strtod(text, &end);
    return !*end && !(errno && isinf(*real));
}

static bool encode(const sb_dtype *dtype, const sb_json *value, uint64_t *code) {
    if (dtype->kind == SB_KIND_FLOAT) {
        double real;
        if (!read_real(value, &real)) {
            return false;
        }
        double rounded = sb_dtype_round(dtype, real);
        *code = isnan(real) ? sb_dtype_nan_code(dtype) : sb_dtype_code_of(dtype, rounded);
        return isfinite(rounded) || !isfinite(real);
    }
    sb_int128 integer = sb_json_integer(value);
    bool is_read = dtype->kind == SB_KIND_BOOL ? sb_json_is(value, SB_JSON_BOOL)
                                               : read_integer(value, &integer);
    *code = (uint64_t)integer;
    return is_read && integer >= sb_dtype_min(dtype) && integer <= sb_dtype_max(dtype);
}

static bool add_item(const writer *w, const sb_gguf_type *type, const sb_json *value) {
    uint64_t code;
    if (type->dtype && encode(type->dtype, value, &code)) {
        sb_gguf_add_number(w->out, code, type->dtype->size);
    } else if (!type->dtype && sb_json_quoted(value)) {
        sb_gguf_add_string(w->out, sb_json_string(value));
    } else {
        char expected[48];
        snprintf(expected, sizeof expected, "a value that type %s holds", type->name);
        return sb_fail_value(w->error, w->field, expected, value);
    }
    return true;
}

static bool add_values(writer *w, const char *name, uint32_t type, const sb_json *value) {
    bool is_array = sb_json_is(value, SB_JSON_ARRAY), added = true;
    size_t count = is_array ? sb_json_item_count(value) : 1;
    begin_key(w, name, type, is_array ? &count : NULL);
    for (size_t i = 0; added && i < count; i++) {
        added = add_item(w, &sb_gguf_types[type], is_array ? sb_json_item(value, i) : value) &&
                go_on(w, i);
    }
    return added;
}

static bool add_tokens(writer *w, size_t size) {
    static const char *const special[SPECIAL_TOKENS] = {"<unk>", "<s>", "</s>"};
    bool goes_on = true;
    begin_key(w, SB_GGUF_TOKENS, SB_GGUF_STRING, &size);
    for (size_t i = 0; goes_on && i < size; i++) {
        char token[32];
        if (i < SB_GGUF_LEAST_VOCABULARY) {
            snprintf(token, sizeof token, "<0x%02X>", (unsigned)(i - SPECIAL_TOKENS) & 0xFF);
        } else {
            snprintf(token, sizeof token, "\xE2\x96\x81w%u", (unsigned)i);
        }
        sb_gguf_add_string(w->out, i < SPECIAL_TOKENS ? special[i] : token);
        goes_on = go_on(w, i);
    }
    begin_key(w, "tokenizer.ggml.token_type", SB_GGUF_I32, &size);
    for (size_t i = 0; goes_on && i < size; i++) {
        sb_gguf_add_number(w->out,
                           !i                             ? UNKNOWN_TOKEN
                           : i < SPECIAL_TOKENS           ? CONTROL_TOKEN
                           : i < SB_GGUF_LEAST_VOCABULARY ? BYTE_TOKEN
                                                          : NORMAL_TOKEN,
                           4);
        goes_on = go_on(w, i);
    }
    return goes_on;
}

static bool add_vocabulary(writer *w, const char *name, const sb_json *size) {
    sb_int128 count;
    if (strcmp(name, SB_GGUF_TOKENS) != 0) {
        return sb_fail(w->error, w->field, "only " SB_GGUF_TOKENS " can be a vocabulary");
    }
    if (!read_integer(size, &count) || count < SB_GGUF_LEAST_VOCABULARY ||
        count > SB_GGUF_MOST_VOCABULARY) {
        return sb_fail_value(w->error, w->field, "a vocabulary of 259 to 2^22 tokens", size);
    }
    const sb_json *model = sb_json_get(w->given, TOKENIZER);
    if (sb_json_get(w->given, "tokenizer.ggml.token_type") ||
        (model && !(sb_json_string(model) && strcmp(sb_json_string(model), "llama") == 0))) {
        return sb_fail(w->error, w->field,
                       "a vocabulary sets " TOKENIZER " to \"llama\", and has its own "
                       "tokenizer.ggml.token_type; leave those out, or list the tokens");
    }
    if (!model) {
        begin_key(w, TOKENIZER, SB_GGUF_STRING, NULL);
        sb_gguf_add_string(w->out, "llama");
    }
    return add_tokens(w, (size_t)count);
}

static bool add_key(writer *w, const char *name, const sb_json *value) {
    snprintf(w->field, sizeof w->field, "metadata.%.100s", name);
    const sb_json *first = sb_json_is(value, SB_JSON_ARRAY) ? sb_json_item(value, 0) : value;
    if (sb_json_quoted(first) || sb_json_is(first, SB_JSON_BOOL)) {
        return add_values(w, name, sb_json_quoted(first) ? SB_GGUF_STRING : SB_GGUF_BOOL, value);
    }
    if (sb_json_member_count(value) != 1) {
        return sb_fail_value(w->error, w->field,
                             "text, true, false, or a value with its type, such as {\"u32\":2048}, "
                             "{\"f32\":1e-5} or {\"i32\":[1,2]}",
                             value);
    }
    sb_choices choices = {.given = sb_json_key_at(value, 0)};
    if (sb_spelled_as(choices.given, "vocabulary")) {
        return add_vocabulary(w, name, sb_json_value_at(value, 0));
    }
    for (uint32_t number = 0; number < SB_GGUF_TYPE_COUNT; number++) {
        const sb_gguf_type *type = &sb_gguf_types[number];
        if (number == SB_GGUF_ARRAY) {
            continue;
        }
        if (sb_spelled_as(choices.given, type->name) ||
            (type->dtype && sb_spelled_as(choices.given, type->dtype->name))) {
            return add_values(w, name, number, sb_json_value_at(value, 0));
        }
        sb_choices_add(&choices, type->name);
    }
    sb_choices_add(&choices, "vocabulary");
    return sb_fail_choice(w->error, w->field, "type", &choices);
}

bool sb_gguf_write_keys(const sb_context *context, const sb_json *given, sb_text *header,
                        sb_error *error) {
    if (!sb_json_is(given, SB_JSON_OBJECT)) {
        return sb_fail_value(error, "metadata",
                             "an object, such as {\"general.architecture\":\"llama\"}", given);
    }
    const sb_json *const *keys = sb_sorted_keys(context, given, error);
    writer w = {context, given, header, .error = error};
    bool written = keys != NULL;
    sb_gguf_add_start(header, 0, 0);
    for (size_t i = 0; written && i < sb_json_member_count(given); i++) {
        written = add_key(&w, keys[i]->string, keys[i] + 1);
    }
    if (!written || header->failed) {
        return written && sb_fail_no_memory(error);
    }
    memcpy(header->data + KEY_COUNT_AT, &w.key_count, sizeof w.key_count);
    return true;
}
