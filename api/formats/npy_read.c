#include "api/base/arena.h"
#include "api/formats/npy_header.h"
#include "api/formats/readers.h"

bool sb_opens_as_npy(const char *bytes, size_t size) {
    return size >= 6 && memcmp(bytes, "\x93NUMPY", 6) == 0;
}

/* Of the types of ml_dtypes, NumPy saves float8_e5m2 as f1, and the others as V1 or V2. */
static const sb_dtype *dtype_of(const char *code) {
    for (const sb_dtype *dtype = sb_dtypes; dtype < sb_dtypes + SB_DTYPE_COUNT; dtype++) {
        if (dtype->npy_descr && strcmp(dtype->npy_descr, code) == 0) {
            return dtype;
        }
    }
    return strcmp(code, "f1") == 0 ? &sb_dtypes[SB_FLOAT8_E5M2] : NULL;
}

bool sb_npy_read(const char *bytes, size_t size, sb_stored_tensor *tensor, sb_arena *arena,
                 sb_error *error) {
    sb_npy_header *header = sb_take(sizeof *header, arena, error);
    if (!header || !sb_npy_read_header(bytes, size, false, header, error)) {
        return false;
    }
    const char *code = header->descr + (strchr("<>|=", header->descr[0]) != NULL);
    *tensor = (sb_stored_tensor){
        .dtype_text = header->descr,
        .dtype = dtype_of(code),
        .opaque_size = strcmp(code, "V1") == 0   ? 1
                       : strcmp(code, "V2") == 0 ? 2
                                                 : 0,
        .shape = header->shape,
        .data = bytes + header->data_start,
        .size = size - header->data_start,
        .is_unpacked = true,
        .is_swapped = header->descr[0] == '>',
        .is_fortran = header->fortran_order,
    };
    return true;
}
