/* ONNX's TensorProto, as onnx itself writes it: dims, data_type, name, and last raw_data. */
#include "api/formats/format.h"

#include <inttypes.h>

/* A field's number times 8, plus 0 for a number or 2 for a length and bytes. */
enum { DIMS = 1 << 3, DATA_TYPE = 2 << 3, NAME = 8 << 3 | 2, RAW_DATA = 9 << 3 | 2 };

static void add_field(sb_text *header, uint8_t tag, uint64_t number) {
    sb_text_add_bytes(header, &tag, 1);
    do {
        uint8_t byte = (uint8_t)(number & 0x7F) | (number > 0x7F ? 0x80 : 0);
        sb_text_add_bytes(header, &byte, 1);
        number >>= 7;
    } while (number);
}

static uint64_t field_size(uint64_t number) {
    return 2 + (uint64_t)(63 - __builtin_clzll(number | 1)) / 7;
}

static bool check(const sb_part *part, sb_error *error) {
    size_t name_size = strlen(part->name);
    uint64_t size = field_size((uint64_t)part->dtype->onnx_number) + field_size(name_size) +
                    name_size + field_size(part->size) + part->size;
    for (int axis = 0; axis < part->shape.rank; axis++) {
        size += field_size((uint64_t)SB_MAX(part->shape.dims[axis], 0));
    }
    if (!sb_part_check_empty(part, error)) {
        return false;
    }
    return size <= INT32_MAX ||
           sb_fail(error, "format",
                   "onnx loads a TensorProto of at most 2^31 - 1 bytes, and this one has %" PRIu64
                   "; use a slice, or format raw, which ONNX takes as external data",
                   size);
}

static void write_header(const sb_part *part, sb_text *header) {
    for (int axis = 0; axis < part->shape.rank; axis++) {
        add_field(header, DIMS, (uint64_t)part->shape.dims[axis]);
    }
    add_field(header, DATA_TYPE, (uint64_t)part->dtype->onnx_number);
    add_field(header, NAME, strlen(part->name));
    sb_text_add(header, part->name);
    add_field(header, RAW_DATA, part->size);
}

const sb_format sb_format_onnx = {.name = "onnx",
                                  .content_type = "application/octet-stream",
                                  .carries_name = true,
                                  .check = check,
                                  .write_header = write_header};
