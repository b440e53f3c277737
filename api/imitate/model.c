#include "api/imitate/model.h"

#include "api/base/utf8.h"
#include "api/formats/readers.h"
#include "api/json/file_kind.h"
#include "api/json/parse.h"
#include "core/base/shape.h"

#include <stdarg.h>
#include <stdio.h>

static bool check_opens_as_json(const char *bytes, size_t size, sb_error *error) {
    sb_file_kind kind = sb_sniff(bytes, size);
    if (kind == SB_FILE_ONNX_MODEL) {
        return sb_fail_unreadable(error, NULL,
                                  "it is %s, which seedbed.onnx.imitate takes, in Python",
                                  sb_file_kind_text(kind));
    }
    if (kind) {
        return sb_fail_unreadable(
            error, NULL, "it is %s. A model is read from its .safetensors files, or a .gguf",
            sb_file_kind_text(kind));
    }
    /* The parser names a comment or a Markdown fence as the cause. */
    return !size || sb_bom_length(bytes, size) || (*bytes && strchr("[{ \t\r\n/`", *bytes)) ||
           sb_fail_unreadable(error, NULL,
                              "it is neither a safetensors file nor its header as JSON");
}

const sb_json *sb_model_parse(const sb_model *model, const char *bytes, size_t size) {
    sb_error *error = model->error;
    const sb_json *json = sb_sniff(bytes, size) == SB_FILE_SAFETENSORS
                              ? sb_safetensors_parse(model->context, bytes, size, error)
                          : check_opens_as_json(bytes, size, error)
                              ? sb_json_parse_stored(model->context, bytes, size, "it", error)
                              : NULL;
    if (json && !sb_json_is(json, SB_JSON_OBJECT)) {
        sb_fail_unreadable(error, NULL, "it is no JSON object");
        return NULL;
    }
    error->field[0] = '\0'; /* "it" is no field of a request */
    return json;
}

bool sb_model_go_on(const sb_model *model, size_t more) {
    const sb_arena *arena = model->context->arena;
    return arena->failed ? sb_fail_no_memory(model->error)
                         : sb_go_on_holding(model->context, arena->bytes + more, model->error);
}

static bool check_has_no_nul(const char *text, sb_error *error) {
    return !strstr(text, SB_STORED_NUL) ||
           sb_fail(error, NULL, "a name or the metadata holds \\u0000, which no request can");
}

static bool add_tensor(sb_model *model, sb_stored_tensor *tensor) {
    sb_error *error = model->error;
    if (!check_has_no_nul(tensor->name, error)) {
        return false;
    }
    tensor->dtype =
        tensor->dtype ? tensor->dtype : sb_dtype_find(tensor->dtype_text, "dtype", error);
    if (!tensor->dtype) {
        return sb_fail(error, NULL, "\"%.200s\" is %.40s, which seedbed cannot make", tensor->name,
                       tensor->dtype_text);
    }
    sb_arena *arena = model->context->arena;
    if (strlen(tensor->name) >= model->longest_name) {
        model->longest_name = SB_MAX(2 * model->longest_name, strlen(tensor->name) + 1);
        model->spare_name = sb_arena_take(arena, model->longest_name + SB_LONGEST_LEAF);
    }
    const sb_table_entry *entry = sb_table_add(&model->tensors, tensor->name, tensor, arena);
    const sb_stored_tensor *first = entry ? entry->value : tensor;
    sb_shape shape = tensor->shape;
    if (first->dtype != tensor->dtype || !sb_shape_unify(&shape, &first->shape)) {
        return sb_fail(error, NULL, "it and an earlier shard disagree on \"%.200s\"", tensor->name);
    }
    return sb_model_go_on(model, 0);
}

bool sb_model_add(sb_model *model, const sb_stored_file *shard) {
    bool added = true;
    size_t earlier = model->tensors.count;
    for (size_t i = 0; added && i < sb_json_member_count(shard->metadata); i++) {
        const char *key = sb_json_key_at(shard->metadata, i);
        const char *value = sb_json_string(sb_json_value_at(shard->metadata, i));
        sb_table_add(&model->metadata, key, value, model->context->arena);
        added = check_has_no_nul(key, model->error) && check_has_no_nul(value, model->error) &&
                sb_model_go_on(model, 0);
    }
    for (size_t i = 0; added && i < shard->count; i++) {
        added = add_tensor(model, &shard->tensors[i]);
    }
    model->shard_count += model->tensors.count > earlier;
    return added;
}

bool sb_model_add_header(sb_model *model, const sb_json *header) {
    sb_stored_file shard;
    if (sb_safetensors_list(model->context, header, &shard, model->error)) {
        return sb_model_add(model, &shard);
    }
    sb_file_kind kind = sb_sniff_json(header);
    return (kind == SB_FILE_CONFIG || kind == SB_FILE_INDEX) &&
           sb_fail(model->error, NULL, "it is %s. A model is read from its .safetensors files",
                   sb_file_kind_text(kind));
}

const char *sb_refuse_tensor(const sb_model *model, const sb_stored_tensor *tensor,
                             const char *cause) {
    sb_fail(model->error, NULL, "cannot imitate \"%.200s\" (%s): it %s", tensor->name,
            tensor->dtype->name, cause);
    return NULL;
}

const sb_stored_tensor *sb_model_sibling(const sb_model *model, const sb_stored_tensor *tensor,
                                         const char *leaf) {
    const char *dot = strrchr(tensor->name, '.');
    size_t module = dot ? (size_t)(dot + 1 - tensor->name) : 0;
    memcpy(model->spare_name, tensor->name, module);
    snprintf(model->spare_name + module, SB_LONGEST_LEAF, "%s", leaf);
    const sb_table_entry *entry = sb_table_find(&model->tensors, model->spare_name);
    return entry ? entry->value : NULL;
}

const char *sb_model_text(const sb_model *model, const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = sb_arena_take(model->context->arena, size);
    if (text) {
        vsnprintf(text, size, format, again);
    }
    va_end(again);
    va_end(arguments);
    return text ? text : "";
}
