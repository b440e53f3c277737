#include "api/input/upload.h"

#include "api/formats/npy_header.h"
#include "api/input/values.h"
#include "core/base/shape.h"

#define PIECE_ELEMENTS 4096

static const sb_dtype *dtype_of_descr(const char *descr, sb_error *error) {
    const sb_dtype *dtype = sb_dtypes;
    const char *code = descr + (strchr("<>|=", descr[0]) != NULL);
    while (dtype < sb_dtypes + SB_DTYPE_COUNT &&
           !(dtype->npy_descr && strcmp(dtype->npy_descr, code) == 0)) {
        dtype++;
    }
    bool known = dtype < sb_dtypes + SB_DTYPE_COUNT;
    if (!known || !sb_dtype_in(dtype, SB_WIDE_FLOATS)) {
        sb_fail(error, "x", "x must be float32 or float64; the .npy file holds %s ('%s')",
                known ? dtype->name : "another dtype", descr);
        return NULL;
    }
    return dtype;
}

static bool note_fortran_order(sb_upload *upload, sb_error *error) {
    const sb_shape *shape = &upload->x.shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->dims[axis] > 1) {
            upload->long_axes.dims[upload->long_axes.rank++] = shape->dims[axis];
        }
    }
    if (upload->long_axes.rank < 2) {
        return true;
    }
    upload->placed = sb_take(upload->count / 8 + 1, error);
    return upload->placed && memset(upload->placed, 0, upload->count / 8 + 1);
}

sb_upload *sb_upload_open(char *file, size_t size, sb_error *error) {
    sb_npy_header header;
    const sb_dtype *dtype = sb_npy_read_header(file, size, true, &header, error)
                                ? dtype_of_descr(header.descr, error)
                                : NULL;
    sb_upload *upload = dtype ? sb_take(sizeof *upload, error) : NULL;
    if (!upload) {
        return NULL;
    }
    size_t count = sb_shape_count(&header.shape), present = size - header.data_start;
    if (present != count * dtype->size) {
        sb_fail_unreadable(error, "x", "the .npy file is %s: %s %s takes %zu bytes, and it has %zu",
                           present < count * dtype->size ? "cut short" : "too long", dtype->name,
                           sb_shape_text(&header.shape).text, count * dtype->size, present);
        return NULL;
    }
    char *data = file + header.data_start / dtype->size * dtype->size;
    *upload = (sb_upload){.x = {header.shape, dtype->name, data},
                          .data = data,
                          .stored = file + header.data_start,
                          .count = count,
                          .size = dtype->size,
                          .is_big_endian = header.descr[0] == '>'};
    return !header.fortran_order || note_fortran_order(upload, error) ? upload : NULL;
}

static void swap_bytes(char *data, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++) {
        if (size == 4) {
            ((uint32_t *)data)[i] = __builtin_bswap32(((uint32_t *)data)[i]);
        } else {
            ((uint64_t *)data)[i] = __builtin_bswap64(((uint64_t *)data)[i]);
        }
    }
}

static void move_piece(sb_upload *upload) {
    size_t count = SB_MIN(PIECE_ELEMENTS, upload->count - upload->moved);
    size_t start = upload->moved * upload->size;
    if (upload->data != upload->stored) {
        memmove(upload->data + start, upload->stored + start, count * upload->size);
    }
    swap_bytes(upload->data + start, upload->is_big_endian ? count : 0, upload->size);
    upload->moved += count;
}

/* Where Fortran order keeps the element that C order puts at `index`. */
static size_t fortran_index(const sb_shape *shape, size_t index) {
    size_t source = 0;
    for (int axis = shape->rank - 1; axis > 0; axis--) {
        size_t dim = (size_t)shape->dims[axis];
        /* Many CPUs divide 32 bits several times as fast as 64. */
        size_t rest = (index | dim) >> 32 ? index / dim : (uint32_t)index / (uint32_t)dim;
        source = source * dim + (index - rest * dim);
        index = rest;
    }
    return source * (size_t)shape->dims[0] + index;
}

static void swap_elements(char *data, size_t size, size_t a, size_t b) {
    if (size == 4) {
        uint32_t *elements = (uint32_t *)data, kept = elements[a];
        elements[a] = elements[b];
        elements[b] = kept;
    } else {
        uint64_t *elements = (uint64_t *)data, kept = elements[a];
        elements[a] = elements[b];
        elements[b] = kept;
    }
}

/* The elements of a cycle lie far apart, so a stretch of them is fetched before any is moved.
 * Returns how many it moved, which is 0 once the cycle has closed. */
static size_t follow_cycle(sb_upload *upload) {
    enum { STRETCH = 32 };
    size_t sources[STRETCH], count = 0;
    for (size_t next = upload->cycle_at; count < STRETCH; sources[count++] = next) {
        next = fortran_index(&upload->long_axes, next);
        if (next == upload->cycle_start) {
            break;
        }
        __builtin_prefetch(upload->data + next * upload->size, 1);
        __builtin_prefetch(upload->placed + next / 8, 1);
    }
    for (size_t i = 0; i < count; upload->cycle_at = sources[i++]) {
        swap_elements(upload->data, upload->size, upload->cycle_at, sources[i]);
        upload->placed[sources[i] / 8] |= (uint8_t)(1 << sources[i] % 8);
    }
    return count;
}

/* Follows each cycle of the permutation in place. A copy would double what the upload was allowed
 * to hold, where this needs a bit for each element. */
static void reorder_piece(sb_upload *upload) {
    for (size_t work = 0; work < PIECE_ELEMENTS && upload->cycle_start < upload->count; work++) {
        size_t start = upload->cycle_start;
        size_t moved = upload->placed[start / 8] >> start % 8 & 1 ? 0 : follow_cycle(upload);
        if (!moved) {
            upload->cycle_at = ++upload->cycle_start;
        }
        work += moved;
    }
}

bool sb_upload_advance(sb_upload *upload) {
    if (upload->moved < upload->count) {
        move_piece(upload);
        return false;
    }
    if (upload->placed && upload->cycle_start < upload->count) {
        reorder_piece(upload);
        return false;
    }
    return true;
}
