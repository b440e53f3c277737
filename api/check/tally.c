#include "api/check/tally.h"

#include "core/base/shape.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define INFINITELY_FAR UINT64_MAX
/* Stretches of this many bytes are first compared whole. */
#define STRETCH 256

/* The number of steps from zero to a float, through the type's own values. */
static sb_int128 ordinal_of(const sb_dtype *real, uint64_t code) {
    uint64_t sign = sb_dtype_sign_bit(real);
    return code & sign ? -(sb_int128)(code & ~sign) : (sb_int128)code;
}

typedef struct {
    uint64_t ulp;
    double error;
} distance;

static distance distance_between(const sb_dtype *real, uint64_t ours, uint64_t theirs) {
    if (real->kind != SB_KIND_FLOAT) {
        sb_int128 gap = sb_dtype_integer(real, &ours, 0) - sb_dtype_integer(real, &theirs, 0);
        return (distance){INFINITELY_FAR, fabs((double)gap)};
    }
    double a = sb_dtype_real(real, &ours, 0), b = sb_dtype_real(real, &theirs, 0);
    if (!isfinite(a) || !isfinite(b)) {
        return isnan(a) && isnan(b) ? (distance){0, 0} : (distance){INFINITELY_FAR, INFINITY};
    }
    sb_int128 steps = ordinal_of(real, ours) - ordinal_of(real, theirs);
    return (distance){(uint64_t)(steps < 0 ? -steps : steps), fabs(a - b)};
}

static void compare_element(sb_tally *tally, uint64_t index, const sb_stored_tensor *made,
                            size_t made_at) {
    const sb_dtype *real = sb_dtype_part(tally->part->dtype);
    size_t reals = tally->part->dtype->size / real->size;
    uint64_t place = sb_stored_place(tally->stored, index);
    uint64_t ours[2] = {0}, theirs[2] = {0};
    bool differs = false;
    for (size_t i = 0; i < reals; i++) {
        ours[i] = sb_stored_code(made, real, made_at * reals + i);
        theirs[i] = sb_stored_code(tally->stored, real, place * reals + i);
        if (ours[i] == theirs[i]) {
            continue;
        }
        distance gap = distance_between(real, ours[i], theirs[i]);
        differs |= tally->tolerance == SB_BIT_FOR_BIT || gap.ulp > tally->tolerance;
        if (gap.ulp > tally->most_ulp) {
            tally->most_ulp = gap.ulp;
            tally->most_ulp_index = index;
        }
        if (gap.error > tally->most_error) {
            tally->most_error = gap.error;
            tally->most_error_index = index;
        }
    }
    if (differs && !tally->differing++) {
        tally->first.index = index;
        memcpy(tally->first.ours, ours, sizeof ours);
        memcpy(tally->first.theirs, theirs, sizeof theirs);
    }
}

void sb_tally_add(sb_tally *tally, uint64_t offset, const char *bytes, size_t size) {
    const sb_stored_tensor *stored = tally->stored;
    uint64_t bits = (uint64_t)tally->part->dtype->bits, count = sb_shape_count(&tally->part->shape);
    bool is_alike =
        !stored->is_swapped && !stored->is_fortran && !(bits < 8 && stored->is_unpacked);
    sb_stored_tensor made = {0};
    for (size_t at = 0; at < size; at += STRETCH) {
        size_t length = SB_MIN(size - at, STRETCH);
        if (is_alike && memcmp(bytes + at, stored->data + offset + at, length) == 0) {
            continue;
        }
        made.data = bytes + at;
        uint64_t first = (offset + at) * 8 / bits;
        for (size_t i = 0; i < SB_MIN(length * 8 / bits, count - first); i++) {
            compare_element(tally, first + i, &made, i);
        }
    }
}

static void add_index(sb_text *text, const sb_shape *shape, uint64_t index) {
    sb_shape place = {.rank = shape->rank};
    for (int axis = shape->rank; axis-- > 0;) {
        place.dims[axis] = (int64_t)(index % (uint64_t)shape->dims[axis]);
        index /= (uint64_t)shape->dims[axis];
    }
    sb_text_add(text, sb_shape_text(&place).text);
}

/* A float comes with its bits, which tell two NaNs apart. */
static void add_element(sb_text *text, const sb_dtype *dtype, const uint64_t codes[2]) {
    const sb_dtype *real = sb_dtype_part(dtype);
    if (real->kind != SB_KIND_FLOAT) {
        sb_text_add_integer(text, sb_dtype_integer(real, codes, 0));
        return;
    }
    for (size_t i = 0; i < dtype->size / real->size; i++) {
        char bits[32];
        snprintf(bits, sizeof bits, " (0x%0*" PRIx64 ")", real->bits / 4, codes[i]);
        sb_text_add(text, i ? " + j * " : "");
        sb_text_add_real(text, real, sb_dtype_real(real, &codes[i], 0));
        sb_text_add(text, bits);
    }
}

static void add_worst(sb_text *text, const sb_tally *tally) {
    char error[32];
    snprintf(error, sizeof error, "%.9g", tally->most_error);
    sb_text_add(text, "  worst error: ");
    sb_text_add(text, error);
    if (!tally->most_ulp) {
        sb_text_add(text, ", as only signs of zeros or bits of NaNs differ; --ulp 0 allows that");
        return;
    }
    sb_text_add(text, " at ");
    add_index(text, &tally->part->shape, tally->most_error_index);
    if (tally->most_ulp != INFINITELY_FAR) {
        sb_text_add(text, "; ");
        sb_text_add_integer(text, tally->most_ulp);
        sb_text_add(text, " ulp at ");
        add_index(text, &tally->part->shape, tally->most_ulp_index);
    }
}

void sb_tally_describe(const sb_tally *tally, sb_text *text) {
    const sb_part *part = tally->part;
    sb_text_add_integer(text, tally->differing);
    sb_text_add(text, " of ");
    sb_text_add_integer(text, sb_shape_count(&part->shape));
    sb_text_add(text, " elements differ\n  first at ");
    add_index(text, &part->shape, tally->first.index);
    if (part->shape.rank > 1) {
        sb_text_add(text, ", element ");
        sb_text_add_integer(text, tally->first.index);
    }
    sb_text_add(text, ": the file has ");
    add_element(text, part->dtype, tally->first.theirs);
    sb_text_add(text, ", and the request gives ");
    add_element(text, part->dtype, tally->first.ours);
    sb_text_add(text, "\n");
    add_worst(text, tally);
}
