/* Reading a file's tensors from its bytes. The result borrows those, and takes the rest from the
 * arena. A reader refuses what the format's own loaders would. */
#ifndef SB_API_FORMATS_STORED_H
#define SB_API_FORMATS_STORED_H

#include "api/formats/format.h"

typedef struct {
    const char *name;       /* NULL if it has none */
    const char *dtype_text; /* as the file spells it */
    const sb_dtype *dtype;  /* NULL if that is none of seedbed's; then `size` is unchecked */
    const sb_block *block;  /* as in sb_part */
    size_t opaque_size;     /* of an element that NumPy saved as plain bytes, or 0 */
    sb_shape shape;
    const char *data;
    size_t size;
    bool is_unpacked; /* a 4-bit element has a byte to itself */
    bool is_swapped;  /* big-endian */
    bool is_fortran;
} sb_stored_tensor;

typedef struct {
    const sb_format *format;   /* `indexed` counts as safetensors; raw has no dtype and no shape */
    sb_stored_tensor *tensors; /* a whole file's are in the order of their names */
    size_t count;
    const sb_json *metadata; /* an object of strings, or NULL */
} sb_stored_file;

/* By its first bytes: npy, safetensors, gguf or onnx, or else raw. */
const sb_format *sb_format_sniff(const char *bytes, size_t size);

/* `format` is one of those five. */
bool sb_stored_read(const sb_context *context, const sb_format *format, const char *bytes,
                    size_t size, sb_stored_file *file, sb_error *error);

/* Refuses data of another size than the dtype and the shape take. The message calls it `what`. */
bool sb_stored_check_size(const sb_stored_tensor *tensor, const char *what, const char *field,
                          sb_error *error);

/* Where the file has the element that C order puts at `index`. */
static inline uint64_t sb_stored_place(const sb_stored_tensor *tensor, uint64_t index) {
    if (!tensor->is_fortran) {
        return index;
    }
    uint64_t place = 0;
    for (int axis = tensor->shape.rank; axis-- > 0;) {
        uint64_t size = (uint64_t)tensor->shape.dims[axis];
        place = place * size + index % size;
        index /= size;
    }
    return place;
}

/* `place` counts the real numbers, of which a complex element has two. */
static inline uint64_t sb_stored_code(const sb_stored_tensor *tensor, const sb_dtype *real,
                                      uint64_t place) {
    if (real->bits < 8) {
        bool is_packed = !tensor->is_unpacked;
        return (unsigned char)tensor->data[place >> is_packed] >> 4 * (place & is_packed) & 0xF;
    }
    uint64_t code = 0;
    memcpy(&code, tensor->data + place * real->size, real->size);
    return tensor->is_swapped ? __builtin_bswap64(code) >> (64 - real->bits) : code;
}

/* NULL if there is none of this name. */
const sb_stored_tensor *sb_stored_find(const sb_stored_file *file, const char *name);

#endif
