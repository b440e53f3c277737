/* safetensors, and `indexed`, which differs only in how it spells dtypes. */
#include "api/base/arena.h"
#include "api/formats/readers.h"
#include "api/formats/safetensors.h"
#include "api/json/parse.h"
#include "core/base/shape.h"

#include <inttypes.h>
#include <stdlib.h>

static const sb_dtype *dtype_of(const char *text) {
    for (const sb_dtype *dtype = sb_dtypes; dtype < sb_dtypes + SB_DTYPE_COUNT; dtype++) {
        if (strcmp(text, dtype->name) == 0 ||
            (dtype->safetensors_name && strcmp(text, dtype->safetensors_name) == 0)) {
            return dtype;
        }
    }
    return NULL;
}

static bool read_sizes(const sb_json *list, size_t most, int64_t *sizes) {
    bool valid = sb_json_is(list, SB_JSON_ARRAY) && sb_json_item_count(list) <= most;
    for (size_t i = 0; valid && i < sb_json_item_count(list); i++) {
        sizes[i] = sb_json_integer(sb_json_item(list, i));
        valid = sb_json_is(sb_json_item(list, i), SB_JSON_INTEGER) && sizes[i] >= 0;
    }
    return valid;
}

static bool read_entry(const sb_json *entry, sb_stored_tensor *tensor, sb_error *error) {
    const sb_json *dims = sb_json_get(entry, "shape");
    tensor->dtype_text = sb_json_string(sb_json_get(entry, "dtype"));
    if (!tensor->dtype_text || !dims) {
        return sb_fail_unreadable(error, NULL, "\"%.200s\" needs a dtype and a shape",
                                  tensor->name);
    }
    tensor->dtype = dtype_of(tensor->dtype_text);
    tensor->shape.rank = (int)SB_MIN(sb_json_item_count(dims), SB_MAX_RANK);
    bool valid = sb_json_item_count(dims) > SB_MAX_RANK
                     ? sb_fail_rank(error, "shape", sb_json_item_count(dims))
                 : read_sizes(dims, SB_MAX_RANK, tensor->shape.dims)
                     ? sb_shape_check(&tensor->shape, "shape", error)
                     : sb_fail_value(error, "shape", "a list of sizes from 0 up", dims);
    if (!valid) {
        sb_error cause = *error;
        sb_fail(error, NULL, "\"%.200s\" lacks a valid shape: %s", tensor->name, cause.detail);
    }
    return valid;
}

static bool place_entry(const sb_json *entry, const char *data, size_t size,
                        sb_stored_tensor *tensor, sb_error *error) {
    int64_t ends[2] = {0, -1};
    if (!read_sizes(sb_json_get(entry, "data_offsets"), 2, ends) || ends[0] > ends[1]) {
        return sb_fail_unreadable(error, NULL, "\"%.200s\" lacks a valid pair of data_offsets",
                                  tensor->name);
    }
    if ((uint64_t)ends[1] > size) {
        return sb_fail_unreadable(error, NULL, "it is cut short before the end of \"%.200s\"",
                                  tensor->name);
    }
    tensor->data = data + ends[0];
    tensor->size = (size_t)(ends[1] - ends[0]);
    return true;
}

static bool check_metadata(const sb_json *metadata, sb_error *error) {
    bool valid = sb_json_is(metadata, SB_JSON_NULL) || sb_json_is(metadata, SB_JSON_OBJECT);
    for (size_t i = 0; valid && i < sb_json_member_count(metadata); i++) {
        valid = sb_json_string(sb_json_value_at(metadata, i));
    }
    return valid || sb_fail_unreadable(error, NULL, "its %s is not an object of strings",
                                       SB_SAFETENSORS_METADATA);
}

static int by_place(const void *a, const void *b) {
    const sb_stored_tensor *one = a, *other = b;
    return one->data != other->data ? (one->data > other->data) - (one->data < other->data)
                                    : (one->size > other->size) - (one->size < other->size);
}

/* Each byte after the header belongs to exactly one tensor. */
static bool check_places(sb_stored_file *file, const char *data, size_t size, sb_error *error) {
    qsort(file->tensors, file->count, sizeof *file->tensors, by_place);
    size_t used = 0;
    for (const sb_stored_tensor *next = file->tensors; next < file->tensors + file->count; next++) {
        if (next->data != data + used) {
            return sb_fail_unreadable(error, NULL, "the data_offsets of \"%.200s\" %s", next->name,
                                      next->data < data + used ? "overlap another tensor's"
                                                               : "leave a gap before it");
        }
        used += next->size;
    }
    return used == size ||
           sb_fail_unreadable(error, NULL, "it has trailing bytes that belong to no tensor: %zu",
                              size - used);
}

static uint64_t header_end(const char *bytes) {
    uint32_t length;
    memcpy(&length, bytes, sizeof length);
    return (uint64_t)length + SB_SAFETENSORS_LENGTH_BYTES;
}

const sb_json *sb_safetensors_parse(const sb_context *context, const char *bytes, size_t size,
                                    sb_error *error) {
    uint64_t end = header_end(bytes);
    if (end > size) {
        sb_fail_unreadable(
            error, NULL,
            "it is cut short: it ends inside its header, which needs its first %" PRIu64 " bytes",
            end);
        return NULL;
    }
    return sb_json_parse_stored(context, bytes + SB_SAFETENSORS_LENGTH_BYTES,
                                end - SB_SAFETENSORS_LENGTH_BYTES, "its safetensors header", error);
}

/* With NULL for `data`, no offsets are read. */
static bool read_header(const sb_context *context, const sb_json *header, const char *data,
                        size_t size, sb_stored_file *file, sb_error *error) {
    if (!sb_json_is(header, SB_JSON_OBJECT)) {
        return sb_fail_unreadable(error, NULL, "its header is no JSON object");
    }
    size_t room = (sb_json_member_count(header) + 1) * sizeof *file->tensors;
    uint64_t memory = context->arena->bytes + room;
    *file = (sb_stored_file){.format = &sb_format_safetensors};
    if (!sb_go_on_holding(context, memory, error) ||
        (room > SB_LITTLE_MEMORY && !sb_tell_hook(context->progress, error)) ||
        !(file->tensors = sb_take(room, context->arena, error))) {
        return false;
    }
    for (size_t i = 0; i < sb_json_member_count(header); i++) {
        const sb_json *value = sb_json_value_at(header, i);
        sb_stored_tensor *tensor = &file->tensors[file->count];
        *tensor = (sb_stored_tensor){.name = sb_json_key_at(header, i)};
        bool is_metadata = strcmp(tensor->name, SB_SAFETENSORS_METADATA) == 0;
        bool valid = is_metadata ? check_metadata(value, error)
                                 : read_entry(value, tensor, error) &&
                                       (!data || place_entry(value, data, size, tensor, error));
        if (!valid || !sb_go_on(context->progress, error)) {
            return false;
        }
        file->metadata = is_metadata ? value : file->metadata;
        file->count += !is_metadata;
    }
    return true;
}

bool sb_safetensors_list(const sb_context *context, const sb_json *header, sb_stored_file *file,
                         sb_error *error) {
    return read_header(context, header, NULL, 0, file, error);
}

bool sb_safetensors_read(const sb_context *context, const char *bytes, size_t size,
                         sb_stored_file *file, sb_error *error) {
    const sb_json *header = sb_safetensors_parse(context, bytes, size, error);
    uint64_t end = header_end(bytes);
    return header && read_header(context, header, bytes + end, size - end, file, error) &&
           check_places(file, bytes + end, size - end, error);
}
