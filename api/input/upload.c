#include "api/input/upload.h"

#include "api/formats/readers.h"
#include "core/base/shape.h"
#include "core/dtypes/dtype.h"

#include <string.h>

#define PIECE_ELEMENTS 4096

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
        size_t rest = (uint64_t)(index | dim) >> 32 ? index / dim : (uint32_t)index / (uint32_t)dim;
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

static bool rewrite(const sb_context *context, const sb_stored_tensor *array, reordering order,
                    sb_error *error) {
    for (int axis = 0; array->is_fortran && axis < array->shape.rank; axis++) {
        if (array->shape.dims[axis] > 1) {
            order.long_axes.dims[order.long_axes.rank++] = array->shape.dims[axis];
        }
    }
    size_t count = sb_shape_count(&array->shape);
    bool moves = array->is_swapped || order.data != array->data;
    bool is_fortran = order.long_axes.rank > 1; /* with one long axis, both orders are the same */
    sb_progress *progress = context->progress;
    progress->changes_body = moves || is_fortran;
    return !progress->changes_body || (sb_tell_hook(progress, error) &&
                                       move_data(order.data, array->data, moves ? count : 0,
                                                 order.size, array->is_swapped, progress, error) &&
                                       (!is_fortran || reorder(context, order, count, error)));
}

const sb_input *sb_upload_read(const sb_context *context, char *file, size_t size,
                               sb_error *error) {
    sb_stored_tensor array;
    sb_input *x = sb_take(sizeof *x, context->arena, error);
    if (!x || !sb_npy_read(file, size, true, &array, context->arena, error)) {
        return NULL;
    }
    const sb_dtype *dtype = array.dtype;
    if (!dtype || !sb_dtype_in(dtype, SB_WIDE_FLOATS)) {
        sb_fail(error, "x", "x must be float32 or float64; the .npy file holds %s ('%s')",
                dtype ? dtype->name : "another dtype", array.dtype_text);
        return NULL;
    }
    char *data = file + (size - array.size) / dtype->size * dtype->size;
    *x = (sb_input){array.shape, dtype->name, data};
    reordering order = {.data = data, .size = dtype->size};
    return sb_stored_check_size(&array, "the .npy file", "x", error) &&
                   rewrite(context, &array, order, error)
               ? x
               : NULL;
}
