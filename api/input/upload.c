#include "api/input/upload.h"

#include "api/formats/npy_header.h"
#include "core/base/shape.h"
#include "core/dtypes/dtype.h"

#include <string.h>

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

static void swap_bytes(char *data, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++) {
        if (size == 4) {
            ((uint32_t *)data)[i] = __builtin_bswap32(((uint32_t *)data)[i]);
        } else {
            ((uint64_t *)data)[i] = __builtin_bswap64(((uint64_t *)data)[i]);
        }
    }
}

/* From where the file has the data, which may be unaligned. */
static bool move_data(char *data, const char *stored, size_t count, size_t size, bool is_swapped,
                      sb_progress *progress, sb_error *error) {
    for (size_t first = 0; first < count; first += PIECE_ELEMENTS) {
        size_t piece = SB_MIN(PIECE_ELEMENTS, count - first);
        memmove(data + first * size, stored + first * size, piece * size);
        swap_bytes(data + first * size, is_swapped ? piece : 0, size);
        if (!sb_go_on(progress, error)) {
            return false;
        }
    }
    return true;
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

typedef struct {
    char *data;
    size_t size;
    sb_shape long_axes;
    uint8_t *placed; /* a bit for each element */
} reordering;

/* The elements of a cycle lie far apart, so a stretch of them is fetched before any is moved.
 * Returns how many it moved, which is 0 once the cycle has closed. */
static size_t follow_cycle(const reordering *order, size_t start, size_t *at) {
    enum { STRETCH = 32 };
    size_t sources[STRETCH], count = 0;
    for (size_t next = *at; count < STRETCH; sources[count++] = next) {
        next = fortran_index(&order->long_axes, next);
        if (next == start) {
            break;
        }
        __builtin_prefetch(order->data + next * order->size, 1);
        __builtin_prefetch(order->placed + next / 8, 1);
    }
    for (size_t i = 0; i < count; *at = sources[i++]) {
        swap_elements(order->data, order->size, *at, sources[i]);
        order->placed[sources[i] / 8] |= (uint8_t)(1 << sources[i] % 8);
    }
    return count;
}

/* Follows each cycle of the permutation in place. A copy would double what the upload was allowed
 * to hold, where this needs a bit for each element. */
static bool reorder(const sb_context *context, reordering order, size_t count, sb_error *error) {
    order.placed = sb_take(count / 8 + 1, context->arena, error);
    if (!order.placed || !sb_tell_memory(context->progress, context->arena->bytes, error)) {
        return false;
    }
    memset(order.placed, 0, count / 8 + 1);
    for (size_t start = 0, at = 0, rounds = 0; start < count; rounds++) {
        if (order.placed[start / 8] >> start % 8 & 1 || !follow_cycle(&order, start, &at)) {
            at = ++start;
        }
        if (rounds % 256 == 0 && !sb_go_on(context->progress, error)) {
            return false;
        }
    }
    return true;
}

static bool rewrite(const sb_context *context, const sb_npy_header *header, const char *stored,
                    reordering order, sb_error *error) {
    for (int axis = 0; header->fortran_order && axis < header->shape.rank; axis++) {
        if (header->shape.dims[axis] > 1) {
            order.long_axes.dims[order.long_axes.rank++] = header->shape.dims[axis];
        }
    }
    size_t count = sb_shape_count(&header->shape);
    bool is_swapped = header->descr[0] == '>', moves = is_swapped || order.data != stored;
    bool is_fortran = order.long_axes.rank > 1; /* with one long axis, both orders are the same */
    sb_progress *progress = context->progress;
    progress->changes_body = moves || is_fortran;
    return !progress->changes_body || (sb_tell_hook(progress, error) &&
                                       move_data(order.data, stored, moves ? count : 0, order.size,
                                                 is_swapped, progress, error) &&
                                       (!is_fortran || reorder(context, order, count, error)));
}

const sb_input *sb_upload_read(const sb_context *context, char *file, size_t size,
                               sb_error *error) {
    sb_npy_header header;
    const sb_dtype *dtype = sb_npy_read_header(file, size, true, &header, error)
                                ? dtype_of_descr(header.descr, error)
                                : NULL;
    sb_input *x = dtype ? sb_take(sizeof *x, context->arena, error) : NULL;
    if (!x) {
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
    *x = (sb_input){header.shape, dtype->name, data};
    reordering order = {.data = data, .size = dtype->size};
    return rewrite(context, &header, file + header.data_start, order, error) ? x : NULL;
}
