#include "api/input/npy.h"

#include "core/dtypes/dtype.h"
#include "core/shape.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define MAGIC_SIZE 6

/* The header is a Python dict literal. */
typedef struct {
    const char *at, *end;
} scanner;

typedef struct {
    sb_npy_header *read;
    bool has_order, has_shape;
    size_t rank; /* may exceed the limit */
} header;

static bool take(scanner *text, const char *token) {
    while (text->at < text->end && isspace((unsigned char)*text->at)) {
        text->at++;
    }
    size_t length = strlen(token);
    bool found = (size_t)(text->end - text->at) >= length && memcmp(text->at, token, length) == 0;
    text->at += found ? length : 0;
    return found;
}

static bool take_string(scanner *text, char *out, size_t capacity) {
    if (!take(text, "'") && !take(text, "\"")) {
        return false;
    }
    const char *close = memchr(text->at, text->at[-1], (size_t)(text->end - text->at));
    if (!close || (size_t)(close - text->at) >= capacity) {
        return false;
    }
    *(char *)mempcpy(out, text->at, (size_t)(close - text->at)) = '\0';
    text->at = close + 1;
    return true;
}

static bool take_shape(scanner *text, header *found) {
    if (!take(text, "(")) {
        return false;
    }
    for (found->rank = 0; !take(text, ")"); found->rank++) {
        int64_t dim = 0;
        const char *start = text->at;
        for (; text->at < text->end && isdigit((unsigned char)*text->at); text->at++) {
            if (dim > (INT64_MAX - 9) / 10) {
                return false;
            }
            dim = dim * 10 + (*text->at - '0');
        }
        if (text->at == start) {
            return false;
        }
        found->read->shape.dims[SB_MIN(found->rank, SB_MAX_RANK - 1)] = dim;
        take(text, "L"); /* Python 2 */
        take(text, ",");
    }
    found->has_shape = true;
    return true;
}

static bool take_entry(scanner *text, header *found) {
    char key[16];
    if (!take_string(text, key, sizeof key) || !take(text, ":")) {
        return false;
    }
    if (strcmp(key, "descr") == 0) {
        return take_string(text, found->read->descr, sizeof found->read->descr);
    }
    if (strcmp(key, "fortran_order") == 0) {
        found->read->fortran_order = take(text, "True");
        found->has_order = found->read->fortran_order || take(text, "False");
        return found->has_order;
    }
    return strcmp(key, "shape") == 0 && take_shape(text, found);
}

static bool parse_header(scanner text, header *found, sb_error *error) {
    const scanner whole = text;
    bool readable = take(&text, "{");
    while (readable && !take(&text, "}")) {
        readable = take_entry(&text, found);
        take(&text, ",");
    }
    if (!readable && take(&text, "[")) {
        return sb_fail(error, "x", "x must be float32 or float64; the .npy file is structured");
    }
    take(&text, "");
    if (!readable || text.at != text.end || !found->read->descr[0] || !found->has_order ||
        !found->has_shape) {
        return sb_fail_unreadable(error, "x",
                                  "the .npy header is not a dict of descr, fortran_order and "
                                  "shape: %.*s",
                                  (int)SB_MIN(whole.end - whole.at, 120), whole.at);
    }
    sb_shape *shape = &found->read->shape;
    shape->rank = (int)SB_MIN(found->rank, SB_MAX_RANK);
    return found->rank <= SB_MAX_RANK ? sb_shape_check(shape, "x", error)
                                      : sb_fail_rank(error, "x", found->rank);
}

static bool fail_not_npy(const char *file, size_t size, sb_error *error) {
    const char *cause = "it does not begin with \\x93NUMPY";
    if (!size) {
        cause = "it is empty (without an upload, use GET)";
    } else if (size >= 2 && memcmp(file, "PK", 2) == 0) {
        cause = "it is a zip archive, such as .npz; send one array, from numpy.save";
    } else if (size >= 2 && memcmp(file, "--", 2) == 0) {
        cause = "it is a multipart form; send the file itself, as curl --data-binary @x.npy does";
    } else if (file[0] == '{') {
        cause = "it is JSON; with a JSON body, give op there";
    }
    return sb_fail_unreadable(error, "x",
                              "the query names op, so the body must be a .npy file, but %s", cause);
}

static bool locate_header(const char *file, size_t size, scanner *text, sb_error *error) {
    if (!size || memcmp(file, MAGIC, SB_MIN(size, MAGIC_SIZE)) != 0) {
        return fail_not_npy(file, size, error);
    }
    int version = size > MAGIC_SIZE ? (unsigned char)file[MAGIC_SIZE] : 1;
    if (version < 1 || version > 3) {
        return sb_fail_unreadable(error, "x", "the .npy version is %d; allowed: 1, 2 and 3",
                                  version);
    }
    size_t length_size = version == 1 ? 2 : 4;
    size_t start = MAGIC_SIZE + 2 + length_size;
    uint32_t length = 0;
    if (size >= start) {
        memcpy(&length, file + MAGIC_SIZE + 2, length_size);
    }
    if (size < start + length) {
        return sb_fail_unreadable(error, "x",
                                  "the .npy file is cut short in its header, after %zu bytes (with "
                                  "curl, use --data-binary, not -d)",
                                  size);
    }
    *text = (scanner){file + start, file + start + length};
    return true;
}

bool sb_npy_read_header(const char *file, size_t size, sb_npy_header *read, sb_error *error) {
    scanner text = {file, file};
    *read = (sb_npy_header){0};
    if (!locate_header(file, size, &text, error)) {
        return false;
    }
    read->data_start = (size_t)(text.end - file);
    return parse_header(text, &(header){.read = read}, error);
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

/* The elements of a cycle lie far apart, so a stretch of them is fetched before any is moved. */
static void follow_cycle(char *data, const sb_shape *shape, size_t size, size_t start,
                         uint8_t *placed) {
    enum { STRETCH = 32 };
    size_t at = start, next = fortran_index(shape, start);
    while (next != start) {
        size_t sources[STRETCH], count = 0;
        for (; count < STRETCH && next != start; next = fortran_index(shape, next)) {
            __builtin_prefetch(data + next * size, 1);
            __builtin_prefetch(placed + next / 8, 1);
            sources[count++] = next;
        }
        for (size_t i = 0; i < count; at = sources[i++]) {
            swap_elements(data, size, at, sources[i]);
            placed[sources[i] / 8] |= (uint8_t)(1 << sources[i] % 8);
        }
    }
}

/* Follows each cycle of the permutation in place. A copy would double what the upload was allowed
 * to hold, where this needs a bit for each element. */
static bool reorder_from_fortran(char *data, const sb_shape *shape, size_t size, sb_error *error) {
    sb_shape long_axes = {0};
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->dims[axis] > 1) {
            long_axes.dims[long_axes.rank++] = shape->dims[axis];
        }
    }
    size_t count = long_axes.rank > 1 ? sb_shape_count(shape) : 0;
    uint8_t *placed = calloc(count / 8 + 1, 1);
    if (!placed) {
        return sb_fail_no_memory(error);
    }
    for (size_t start = 0; start < count; start++) {
        if (!(placed[start / 8] >> start % 8 & 1)) {
            follow_cycle(data, &long_axes, size, start, placed);
        }
    }
    free(placed);
    return true;
}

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

bool sb_npy_read(char *file, size_t size, sb_input *x, sb_error *error) {
    sb_npy_header found;
    if (!sb_npy_read_header(file, size, &found, error)) {
        return false;
    }
    x->shape = found.shape;
    const sb_dtype *dtype = dtype_of_descr(found.descr, error);
    if (!dtype) {
        return false;
    }
    size_t data_start = found.data_start;
    size_t count = sb_shape_count(&x->shape), present = size - data_start;
    if (present != count * dtype->size) {
        return sb_fail_unreadable(
            error, "x", "the .npy file is %s: %s %s takes %zu bytes, and it has %zu",
            present < count * dtype->size ? "cut short" : "too long", dtype->name,
            sb_shape_text(&x->shape).text, count * dtype->size, present);
    }
    char *data = file + data_start;
    if (data_start % dtype->size) {
        data = memmove(file, data, present);
    }
    if (found.descr[0] == '>') {
        swap_bytes(data, count, dtype->size);
    }
    x->dtype = dtype->name;
    x->data = data;
    return !found.fortran_order || reorder_from_fortran(data, &x->shape, dtype->size, error);
}
