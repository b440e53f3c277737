/* safetensors, and `indexed`, which differs only in how it spells dtypes. */
#include "api/base/arena.h"
#include "api/formats/readers.h"
#include "api/formats/safetensors.h"
#include "api/json/parse.h"
#include "core/base/shape.h"

#include <stdlib.h>

#define LENGTH_BYTES 8

bool sb_opens_as_safetensors(const char *bytes, size_t size) {
    size_t at = LENGTH_BYTES;
    while (at < size && bytes[at] && strchr(" \t\r\n", bytes[at])) {
        at++;
    }
    return at < size && bytes[at] == '{' && memcmp(bytes + 4, "\0\0\0", 4) == 0;
}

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

static bool read_entry(const sb_json *entry, const char *data, size_t size,
                       sb_stored_tensor *tensor, sb_error *error) {
    const sb_json *dims = sb_json_get(entry, "shape");
    int64_t ends[2] = {0, -1};
    tensor->dtype_text = sb_json_string(sb_json_get(entry, "dtype"));
    if (!tensor->dtype_text || !read_sizes(dims, SB_MAX_RANK, tensor->shape.dims) ||
        !read_sizes(sb_json_get(entry, "data_offsets"), 2, ends) || ends[0] > ends[1]) {
        return sb_fail_unreadable(
            error, NULL, "\"%.200s\" lacks a valid dtype, shape or data_offsets", tensor->name);
    }
    if ((uint64_t)ends[1] > size) {
        return sb_fail_unreadable(error, NULL, "it is cut short before the end of \"%.200s\"",
                                  tensor->name);
    }
    tensor->dtype = dtype_of(tensor->dtype_text);
    tensor->shape.rank = (int)sb_json_item_count(dims);
    tensor->data = data + ends[0];
    tensor->size = (size_t)(ends[1] - ends[0]);
    return sb_shape_check(&tensor->shape, "shape", error);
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

bool sb_safetensors_read(const char *bytes, size_t size, sb_stored_file *file, sb_arena *arena,
                         sb_error *error) {
    uint64_t length;
    memcpy(&length, bytes, LENGTH_BYTES);
    if (length > size - LENGTH_BYTES) {
        return sb_fail_unreadable(error, NULL, "it is cut short in its safetensors header");
    }
    const sb_json *header =
        sb_json_parse_stored(bytes + LENGTH_BYTES, length, "its safetensors header", arena, error);
    file->tensors =
        header ? sb_take((sb_json_member_count(header) + 1) * sizeof *file->tensors, arena, error)
               : NULL;
    if (!file->tensors) {
        return false;
    }
    const char *data = bytes + LENGTH_BYTES + length;
    size -= LENGTH_BYTES + length;
    for (size_t i = 0; i < sb_json_member_count(header); i++) {
        const sb_json *value = sb_json_value_at(header, i);
        sb_stored_tensor *tensor = &file->tensors[file->count];
        *tensor = (sb_stored_tensor){.name = sb_json_key_at(header, i)};
        bool is_metadata = strcmp(tensor->name, SB_SAFETENSORS_METADATA) == 0;
        if (!(is_metadata ? check_metadata(value, error)
                          : read_entry(value, data, size, tensor, error))) {
            return false;
        }
        file->count += !is_metadata;
    }
    return check_places(file, data, size, error);
}
