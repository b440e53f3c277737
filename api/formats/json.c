/* {"shape":..,"dtype":..,"data":nested lists}. It is written whole, so that its length is known. */
#include "api/formats/format.h"

#include "core/base/shape.h"
#include "core/fill/bytes.h"

/* -1.2345678901234567e-308, a comma, and a bracket of a complex number. */
#define LONGEST_REAL 26
#define PIECE_BYTES 4096

/* The axes that nest. In an empty tensor they end at the first 0, and each leaf is `[]`. */
static sb_shape nesting(const sb_plan *plan) {
    sb_shape shape = sb_plan_shape(plan);
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.rank = shape.dims[axis] ? shape.rank : axis;
    }
    return shape;
}

static bool measure(const sb_limits *limits, const sb_plan *plan, uint64_t *most_bytes,
                    sb_error *error) {
    sb_shape shape = nesting(plan);
    sb_uint128 leaves = 1, lists = 0;
    for (int axis = 0; axis < shape.rank && leaves <= UINT64_MAX; axis++) {
        lists += leaves;
        leaves *= (uint64_t)shape.dims[axis];
    }
    unsigned longest = plan->dtype->kind == SB_KIND_COMPLEX ? 2 * LONGEST_REAL : LONGEST_REAL;
    sb_uint128 bound = sizeof(sb_phrase) + 64 + 2 * lists + longest * SB_MIN(leaves, UINT64_MAX);
    *most_bytes = (uint64_t)SB_MIN(bound, PTRDIFF_MAX);
    return sb_check_limit(limits, &limits->json_elements, leaves, "format", error);
}

static void add_repeated(sb_text *text, const char *bracket, int count) {
    for (int i = 0; i < count; i++) {
        sb_text_add(text, bracket);
    }
}

/* Closes and opens the lists that end and begin before leaf `index`. */
static void add_separator(sb_text *text, const sb_shape *shape, uint64_t index) {
    int closed = 0;
    for (uint64_t rest = index; index && closed < shape->rank; closed++) {
        uint64_t dim = (uint64_t)shape->dims[shape->rank - 1 - closed];
        if (rest % dim) {
            break;
        }
        rest /= dim;
    }
    add_repeated(text, "]", closed);
    sb_text_add(text, index ? "," : "");
    add_repeated(text, "[", index ? closed : shape->rank);
}

static void add_element(sb_text *text, const sb_dtype *dtype, const char *element) {
    if (dtype->kind == SB_KIND_COMPLEX) {
        const sb_dtype *part = sb_dtype_part(dtype);
        sb_text_add(text, "[");
        add_element(text, part, element);
        sb_text_add(text, ",");
        add_element(text, part, element + part->size);
        sb_text_add(text, "]");
    } else if (dtype->kind == SB_KIND_FLOAT) {
        /* Nothing rounds to a type of exponents, so its values are written exactly. */
        const sb_dtype *digits = dtype->fraction_bits ? dtype : &sb_dtypes[SB_FLOAT64];
        sb_text_add_json_real(text, digits, sb_dtype_real(dtype, element, 0));
    } else if (dtype->kind == SB_KIND_BOOL) {
        sb_text_add(text, *element ? "true" : "false");
    } else {
        sb_text_add_integer(text, sb_dtype_integer(dtype, element, 0));
    }
}

static void add_piece(sb_text *text, const sb_plan *plan, uint64_t offset, const char *piece,
                      size_t size) {
    size_t bits = (size_t)plan->dtype->bits;
    uint64_t first = offset * 8 / bits;
    size_t count = SB_MIN(size * 8 / bits, plan->count - first);
    sb_shape shape = nesting(plan);
    for (size_t i = 0; i < count; i++) {
        const char *element = piece + i * bits / 8;
        char nibble = (char)(*element >> (i % 2 * 4) & 15);
        add_separator(text, &shape, first + i);
        add_element(text, plan->dtype, bits == 4 ? &nibble : element);
    }
}

static bool add_elements(const sb_plan *plan, sb_reader *reader, sb_progress *progress,
                         sb_text *text, sb_error *error) {
    _Alignas(16) char piece[PIECE_BYTES];
    for (uint64_t offset = 0, total = sb_plan_bytes(plan); offset < total; offset += PIECE_BYTES) {
        size_t size = SB_MIN(PIECE_BYTES, total - offset);
        progress->fraction = (double)offset / (double)total;
        for (size_t made = 0; made < size;) {
            if (!sb_go_on(progress, error)) {
                return false;
            }
            made += sb_read_bytes(plan, reader, offset + made, size - made, piece + made, 1);
        }
        add_piece(text, plan, offset, piece, size);
    }
    return true;
}

static bool write_text(const sb_plan *plan, sb_progress *progress, sb_text *text, sb_error *error) {
    sb_shape shape = sb_plan_shape(plan), nested = nesting(plan);
    sb_text_add(text, "{\"shape\":");
    sb_text_add(text, sb_shape_text(&shape).text);
    sb_text_add(text, ",\"dtype\":\"");
    sb_text_add(text, sb_plan_dtype(plan));
    sb_text_add(text, "\",\"data\":");
    sb_reader *reader = sb_plan_is_sequential(plan) ? sb_reader_open(plan) : NULL;
    bool written = (reader || !sb_plan_is_sequential(plan) || sb_fail_no_memory(error)) &&
                   add_elements(plan, reader, progress, text, error);
    sb_reader_close(reader);
    for (uint64_t i = 0, empty_lists = plan->count ? 0 : sb_shape_count(&nested);
         written && i < empty_lists; i++) {
        add_separator(text, &nested, i);
        sb_text_add(text, "[]");
        written = sb_go_on(progress, error);
    }
    add_repeated(text, "]", nested.rank);
    sb_text_add(text, "}\n");
    return written;
}

const sb_format sb_format_json = {.name = "json",
                                  .content_type = "application/json",
                                  .measure_text = measure,
                                  .write_text = write_text};
