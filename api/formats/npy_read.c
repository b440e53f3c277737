#include "api/formats/readers.h"
#include "api/json/file_kind.h"
#include "core/base/shape.h"
#include "core/platform/gnu_strings.h"

#include <ctype.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define MAGIC_SIZE 6

/* The header is a Python dict literal. */
typedef struct {
    const char *at, *end;
} scanner;

typedef struct {
    char descr[16];
    bool fortran_order;
    sb_shape shape;
    bool is_upload, has_order, has_shape;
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
    *(char *)sb_mempcpy(out, text->at, (size_t)(close - text->at)) = '\0';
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
        found->shape.dims[SB_MIN(found->rank, SB_MAX_RANK - 1)] = dim;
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
        return take_string(text, found->descr, sizeof found->descr);
    }
    if (strcmp(key, "fortran_order") == 0) {
        found->fortran_order = take(text, "True");
        found->has_order = found->fortran_order || take(text, "False");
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
        return sb_fail(error, "x",
                       "the .npy file is structured; save one of its fields as a plain array");
    }
    take(&text, "");
    if (!readable || text.at != text.end || !found->descr[0] || !found->has_order ||
        !found->has_shape) {
        return sb_fail_unreadable(error, "x",
                                  "the .npy header is not a dict of descr, fortran_order and "
                                  "shape: %.*s",
                                  (int)SB_MIN(whole.end - whole.at, 120), whole.at);
    }
    const char *field = found->is_upload ? "x" : "shape";
    sb_shape *shape = &found->shape;
    shape->rank = (int)SB_MIN(found->rank, SB_MAX_RANK);
    return found->rank <= SB_MAX_RANK ? sb_shape_check(shape, field, error)
                                      : sb_fail_rank(error, field, found->rank);
}

static bool fail_not_npy(const char *file, size_t size, sb_error *error) {
    const char *cause = "it does not begin with \\x93NUMPY";
    if (!size) {
        cause = "it is empty (without an upload, use GET)";
    } else if (sb_sniff(file, size) == SB_FILE_ZIP) {
        cause = "it is a zip archive, such as .npz; send one array, from numpy.save";
    } else if (sb_sniff(file, size) == SB_FILE_MULTIPART) {
        cause = "it is a multipart form; send the file itself, as curl --data-binary @x.npy does";
    } else if (file[0] == '{') {
        cause = "it is JSON; with a JSON body, give op there";
    }
    return sb_fail_unreadable(error, "x",
                              "the query names op, so the body must be a .npy file, but %s", cause);
}

static bool locate_header(const char *file, size_t size, bool is_upload, scanner *text,
                          sb_error *error) {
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
                                  "the .npy file is cut short in its header, after %zu bytes%s",
                                  size, is_upload ? " (with curl, use --data-binary, not -d)" : "");
    }
    *text = (scanner){file + start, file + start + length};
    return true;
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

bool sb_npy_read(const char *bytes, size_t size, bool is_upload, sb_stored_tensor *tensor,
                 sb_arena *arena, sb_error *error) {
    scanner text = {bytes, bytes};
    header *found = sb_take(sizeof *found, arena, error);
    if (!found) {
        return false;
    }
    *found = (header){.is_upload = is_upload};
    if (!locate_header(bytes, size, is_upload, &text, error) || !parse_header(text, found, error)) {
        return false;
    }
    const char *code = found->descr + (strchr("<>|=", found->descr[0]) != NULL);
    *tensor = (sb_stored_tensor){
        .dtype_text = found->descr,
        .dtype = dtype_of(code),
        .opaque_size = strcmp(code, "V1") == 0   ? 1
                       : strcmp(code, "V2") == 0 ? 2
                                                 : 0,
        .shape = found->shape,
        .data = text.end,
        .size = (size_t)(bytes + size - text.end),
        .is_unpacked = true,
        .is_swapped = found->descr[0] == '>',
        .is_fortran = found->fortran_order,
    };
    return true;
}
