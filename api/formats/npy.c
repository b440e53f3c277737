/* NumPy's .npy, version 1.0, with the data on a 64-byte boundary. */
#include "api/formats/format.h"

#define PREAMBLE_SIZE 10

static bool carries(const sb_dtype *dtype) {
    return dtype->npy_descr;
}

static void write_header(const sb_part *part, sb_text *header) {
    const sb_dtype *dtype = part->dtype;
    sb_shape shape = part->shape;
    sb_text_add_bytes(header, "\x93NUMPY\1\0\0\0", PREAMBLE_SIZE);
    sb_text_add(header, dtype->size == 1 ? "{'descr': '|" : "{'descr': '<");
    sb_text_add(header, dtype->npy_descr);
    sb_text_add(header, "', 'fortran_order': False, 'shape': (");
    for (int axis = 0; axis < shape.rank; axis++) {
        sb_text_add(header, axis ? ", " : "");
        sb_text_add_integer(header, shape.dims[axis]);
    }
    sb_text_add(header, shape.rank == 1 ? ",), }" : "), }");
    while (!header->failed && header->size % 64 != 63) {
        sb_text_add(header, " ");
    }
    sb_text_add(header, "\n");
    if (!header->failed) {
        header->data[PREAMBLE_SIZE - 2] = (char)(header->size - PREAMBLE_SIZE);
        header->data[PREAMBLE_SIZE - 1] = (char)((header->size - PREAMBLE_SIZE) >> 8);
    }
}

const sb_format sb_format_npy = {.name = "npy",
                                 .content_type = "application/octet-stream",
                                 .carries = carries,
                                 .check = sb_part_check_empty,
                                 .write_header = write_header};
