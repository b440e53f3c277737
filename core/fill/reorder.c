#include "core/fill/reorder.h"

#include "core/fill/direct.h"
#include "core/fill/tile.h"
#include "core/plan/held.h"

#include <string.h>

/* For a box, and its mirror image if it needs both. */
#define BOX_BYTES ((size_t)16 * 1024)
/* Boxes are cut at multiples of this where they can be, which wastes no part of a quad. */
#define GRAIN 16

/* The axes are in the drawn tensor's order. */
typedef struct {
    const sb_plan *plan;
    const char *held; /* the elements of `boxes`, or NULL */
    sb_held boxes;
    int rank;
    size_t size;
    sb_axis box[SB_MAX_RANK];
    size_t out_strides[SB_MAX_RANK]; /* in elements */
} reordering;

static size_t box_count(const reordering *r) {
    size_t count = 1;
    for (int axis = 0; axis < r->rank; axis++) {
        count *= (size_t)r->box[axis].length;
    }
    return count;
}

static void draw_box(const reordering *r, const sb_axis *box, bool is_image, size_t count,
                     char *out) {
    if (!r->held) {
        sb_fill_direct(r->plan, NULL, box, 0, count, out);
        return;
    }
    bool is_second = is_image && r->boxes.counts[1];
    const sb_axis *around = r->boxes.boxes[is_second];
    sb_axis within[SB_MAX_RANK];
    for (int axis = 0; axis < r->rank; axis++) {
        within[axis] = (sb_axis){.size = around[axis].length,
                                 .start = box[axis].start - around[axis].start,
                                 .length = box[axis].length};
    }
    const char *elements = r->held + (is_second ? r->boxes.counts[0] * r->size : 0);
    sb_fill_direct(r->plan, elements, within, 0, count, out);
}

static inline __attribute__((always_inline)) void
copy_strided_of(size_t size, const char *from, size_t stride, size_t count, char *to) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * size, from + i * stride * size, size);
    }
}

/* Fills `count` neighbouring elements from every `stride`-th one. */
static void copy_strided(size_t size, const char *from, size_t stride, size_t count, char *to) {
    SB_WITH_CONSTANT_SIZE(size, copy_strided_of, from, stride, count, to);
}

/* Negates the imaginary parts of a row above the diagonal, and clears the one on it. */
static void conjugate(size_t size, char *row, int64_t diagonal, int64_t columns) {
    if (diagonal >= 0 && diagonal < columns) {
        memset(row + (size_t)diagonal * size + size / 2, 0, size / 2);
    }
    for (int64_t column = SB_MAX(diagonal + 1, 0); column < columns; column++) {
        ((unsigned char *)row)[(size_t)(column + 1) * size - 1] ^= 0x80;
    }
}

static void draw_image(const reordering *r, size_t count, char *image) {
    sb_axis mirrored[SB_MAX_RANK];
    memcpy(mirrored, r->box, sizeof mirrored);
    mirrored[r->rank - 2] = r->box[r->rank - 1];
    mirrored[r->rank - 1] = r->box[r->rank - 2];
    draw_box(r, mirrored, true, count, image);
}

/* Fills what lies above the diagonal from the mirror image of the box. */
static void mirror(const reordering *r, size_t count, char *values, char *image) {
    sb_axis rows = r->box[r->rank - 2], columns = r->box[r->rank - 1];
    draw_image(r, count, image);
    size_t height = (size_t)rows.length, width = (size_t)columns.length;
    for (size_t matrix = 0; matrix < count; matrix += height * width) {
        for (size_t i = 0; i < height; i++) {
            int64_t diagonal = rows.start + (int64_t)i - columns.start;
            size_t above = (size_t)SB_MIN(SB_MAX(diagonal + 1, 0), columns.length);
            char *row = values + (matrix + i * width) * r->size;
            if (above < width) {
                copy_strided(r->size, image + (matrix + above * height + i) * r->size, height,
                             width - above, row + above * r->size);
            }
            if (r->plan->dtype->kind == SB_KIND_COMPLEX) {
                conjugate(r->size, row, diagonal, columns.length);
            }
        }
    }
}

/* Walks the box in the result's order, from its axis `level`. `strides` are those of `values`. */
static void scatter(const reordering *r, int level, const size_t *strides, const char *values,
                    char *out) {
    int axis = r->plan->order[level];
    size_t length = (size_t)r->box[axis].length;
    if (r->out_strides[axis] == 1 && (length > 1 || level == r->rank - 1)) {
        copy_strided(r->size, values, strides[axis], length, out);
        return;
    }
    for (size_t i = 0; i < length; i++) {
        scatter(r, level + 1, strides, values + i * strides[axis] * r->size,
                out + i * r->out_strides[axis] * r->size);
    }
}

typedef enum { AS_DRAWN, FROM_IMAGE, FROM_BOTH } box_source;

static box_source source_of(const reordering *r) {
    const sb_axis *rows = &r->box[r->rank - 2], *columns = rows + 1;
    if (!r->plan->symmetric || rows->start >= columns->start + columns->length) {
        return AS_DRAWN;
    }
    bool is_above = columns->start >= rows->start + rows->length;
    return is_above && r->plan->dtype->kind != SB_KIND_COMPLEX ? FROM_IMAGE : FROM_BOTH;
}

SB_OWN_FRAME void fill_small_box(const reordering *r, size_t count, char *out) {
    const sb_axis *rows = &r->box[r->rank - 2], *columns = rows + 1;
    box_source source = source_of(r);
    _Alignas(64) char values[BOX_BYTES];
    if (source == FROM_IMAGE) {
        draw_image(r, count, values);
    } else if (source == AS_DRAWN || columns->start < rows->start + rows->length) {
        draw_box(r, r->box, false, count, values);
    }
    if (source == FROM_BOTH) {
        mirror(r, count, values, values + BOX_BYTES / 2);
    }
    size_t strides[SB_MAX_RANK] = {0}, stride = 1;
    for (int axis = r->rank; axis-- > 0;) {
        strides[axis] = stride;
        stride *= (size_t)r->box[axis].length;
    }
    if (source == FROM_IMAGE) {
        strides[r->rank - 2] = 1;
        strides[r->rank - 1] = (size_t)rows->length;
    }
    scatter(r, 0, strides, values, out);
}

/* The axis whose halves stay longest, both as they are drawn and as they are written. */
static int axis_to_halve(const reordering *r) {
    int best = 0;
    size_t best_extent = 0, drawn_stride = 1;
    for (int axis = r->rank; axis-- > 0;) {
        size_t length = (size_t)r->box[axis].length;
        bool is_mirrored = r->plan->symmetric && axis == r->rank - 2;
        size_t extent = length * SB_MIN(is_mirrored ? 1 : drawn_stride, r->out_strides[axis]);
        if (length > 1 && extent >= best_extent) {
            best = axis;
            best_extent = extent;
        }
        drawn_stride *= length;
    }
    return best;
}

static void fill_box(reordering *r, char *out) {
    size_t count = box_count(r);
    if (count * r->size <= (source_of(r) == FROM_BOTH ? BOX_BYTES / 2 : BOX_BYTES)) {
        fill_small_box(r, count, out);
        return;
    }
    int index = axis_to_halve(r);
    sb_axis *axis = &r->box[index], both = *axis;
    axis->length /= 2;
    axis->length -= axis->length >= GRAIN ? (axis->start + axis->length) % GRAIN : 0;
    fill_box(r, out);
    out += (size_t)axis->length * r->out_strides[index] * r->size;
    axis->start += axis->length;
    axis->length = both.length - axis->length;
    fill_box(r, out);
    *axis = both;
}

/* Sets the largest box that starts at element `first` of the result and is contiguous there. */
static void take_box(reordering *r, uint64_t first, size_t count) {
    bool is_cut = false;
    uint64_t stride = 1;
    for (int level = r->rank; level-- > 0;) {
        sb_axis axis = r->plan->axes[level];
        uint64_t length = (uint64_t)axis.length, index = first / stride % length;
        axis.start += (int64_t)index;
        axis.length = is_cut ? 1 : (int64_t)SB_MIN(length - index, count / stride);
        is_cut |= (uint64_t)axis.length < length;
        r->box[r->plan->order[level]] = axis;
        r->out_strides[r->plan->order[level]] = stride;
        stride *= length;
    }
}

void sb_fill_reordered(const sb_plan *plan, const void *held, uint64_t first, size_t count,
                       void *out) {
    reordering r = {.plan = plan, .held = held, .rank = plan->rank, .size = plan->dtype->size};
    if (held) {
        sb_held_boxes(plan, &r.boxes);
    }
    for (size_t done = 0; done < count; done += box_count(&r)) {
        take_box(&r, first + done, count - done);
        fill_box(&r, (char *)out + done * r.size);
    }
}
