/* ONNX's TensorProto, with its elements in raw_data. */
#include "api/base/arena.h"
#include "api/formats/readers.h"
#include "core/base/shape.h"

enum {
    DIMS = 1,
    DATA_TYPE,
    NAME = 8,
    RAW_DATA,
    DOC_STRING = 12,
    DATA_LOCATION = 14,
    METADATA = 16
};
enum { WIRE_NUMBER, WIRE_64_BITS, WIRE_BYTES, WIRE_32_BITS = 5 };

typedef struct {
    const char *at, *end;
} span;

typedef struct {
    uint64_t id, wire, number;
    span bytes; /* of a number too, so that one reads like a packed list */
} field;

static bool take_number(span *rest, uint64_t *number) {
    *number = 0;
    for (int shift = 0; shift < 64 && rest->at < rest->end; shift += 7) {
        uint64_t byte = (unsigned char)*rest->at++;
        *number |= (byte & 0x7F) << shift;
        if (byte < 0x80) {
            return true;
        }
    }
    return false;
}

static bool take_field(span *rest, field *next) {
    uint64_t tag;
    if (!take_number(rest, &tag)) {
        return false;
    }
    *next = (field){.id = tag >> 3, .wire = tag & 7, .bytes.at = rest->at};
    if (next->wire == WIRE_NUMBER) {
        bool whole = take_number(rest, &next->number);
        next->bytes.end = rest->at;
        return whole;
    }
    uint64_t size = next->wire == WIRE_64_BITS ? 8 : 4;
    bool has_size = next->wire == WIRE_BYTES
                        ? take_number(rest, &size)
                        : next->wire == WIRE_64_BITS || next->wire == WIRE_32_BITS;
    if (!has_size || size > (uint64_t)(rest->end - rest->at)) {
        return false;
    }
    next->bytes = (span){rest->at, rest->at + size};
    rest->at += size;
    return true;
}

/* The format has no signature, so all of it must be a TensorProto's fields, its type among them. */
bool sb_opens_as_onnx(const char *bytes, size_t size) {
    bool has_type = false;
    field next;
    for (span rest = {bytes, bytes + size}; rest.at < rest.end;) {
        if (!take_field(&rest, &next) || next.id < DIMS || next.id > METADATA) {
            return false;
        }
        has_type |= next.id == DATA_TYPE && next.wire == WIRE_NUMBER;
    }
    return has_type;
}

static bool add_dims(span list, sb_shape *shape, sb_error *error) {
    while (list.at < list.end) {
        uint64_t dim;
        if (shape->rank == SB_MAX_RANK || !take_number(&list, &dim) || dim > INT64_MAX) {
            return sb_fail_unreadable(error, NULL, "its dims are not up to %d sizes from 0 up",
                                      SB_MAX_RANK);
        }
        shape->dims[shape->rank++] = (int64_t)dim;
    }
    return true;
}

static bool set_dtype(uint64_t number, sb_stored_tensor *tensor, sb_error *error) {
    for (const sb_dtype *dtype = sb_dtypes; dtype < sb_dtypes + SB_DTYPE_COUNT; dtype++) {
        if ((uint64_t)dtype->onnx_number == number) {
            tensor->dtype = dtype;
            tensor->dtype_text = dtype->name;
            return true;
        }
    }
    return sb_fail_unreadable(error, NULL, "its data_type, %s, is none of seedbed's dtypes",
                              sb_integer_text(number).text);
}

static bool set_name(span name, sb_stored_tensor *tensor, sb_arena *arena, sb_error *error) {
    size_t size = (size_t)(name.end - name.at);
    if (memchr(name.at, '\0', size)) {
        return sb_fail_unreadable(error, NULL, "its name holds a NUL");
    }
    char *copy = sb_take(size + 1, arena, error);
    if (copy) {
        memcpy(copy, name.at, size);
        copy[size] = '\0';
        tensor->name = size ? copy : NULL;
    }
    return copy;
}

static bool read_field(const field *next, sb_stored_tensor *tensor, sb_arena *arena,
                       sb_error *error) {
    bool is_number = next->wire == WIRE_NUMBER, is_bytes = next->wire == WIRE_BYTES;
    if (next->id == DIMS && (is_number || is_bytes)) {
        return add_dims(next->bytes, &tensor->shape, error);
    }
    if (next->id == DATA_TYPE && is_number) {
        return set_dtype(next->number, tensor, error);
    }
    if (next->id == NAME && is_bytes) {
        return set_name(next->bytes, tensor, arena, error);
    }
    if (next->id == RAW_DATA && is_bytes) {
        tensor->data = next->bytes.at;
        tensor->size = (size_t)(next->bytes.end - next->bytes.at);
        return true;
    }
    return next->id == DOC_STRING || next->id == METADATA ||
           (next->id == DATA_LOCATION && !next->number) ||
           sb_fail_unreadable(error, NULL,
                              "its elements are not in raw_data; save the tensor with "
                              "onnx.numpy_helper.from_array");
}

bool sb_onnx_read(const char *bytes, size_t size, sb_stored_tensor *tensor, sb_arena *arena,
                  sb_error *error) {
    *tensor = (sb_stored_tensor){.data = bytes};
    field next;
    for (span rest = {bytes, bytes + size}; take_field(&rest, &next);) {
        if (!read_field(&next, tensor, arena, error)) {
            return false;
        }
    }
    return sb_shape_check(&tensor->shape, "dims", error);
}
