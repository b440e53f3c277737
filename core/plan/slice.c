#include "core/plan/slice.h"

#include "core/base/shape.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    bool is_range, has_start, has_stop;
    int64_t start, stop;
} item;

typedef struct {
    item items[SB_MAX_RANK];
    int count;
    int ellipsis_at; /* or -1 */
} item_list;

static bool take(const char **cursor, const char *token) {
    *cursor += strspn(*cursor, " \t\r\n");
    bool found = sb_starts_with(*cursor, token);
    *cursor += found ? strlen(token) : 0;
    return found;
}

/* A number that overflows is left unread, which makes it a syntax error. */
static bool take_number(const char **cursor, int64_t *number) {
    char *end;
    errno = 0;
    *number = strtoll(*cursor, &end, 10);
    bool found = end != *cursor && !errno;
    *cursor = found ? end : *cursor;
    return found;
}

static bool take_item(const char **cursor, item *out) {
    *out = (item){0};
    out->has_start = take_number(cursor, &out->start);
    out->is_range = take(cursor, ":");
    if (out->is_range) {
        out->has_stop = take_number(cursor, &out->stop);
        take(cursor, ":");
    }
    return out->has_start || out->is_range;
}

static bool parse_items(const char *text, item_list *list, sb_error *error) {
    const char *cursor = text;
    bool bracketed = take(&cursor, "[");
    do {
        item next;
        if (list->ellipsis_at < 0 && take(&cursor, "...")) {
            list->ellipsis_at = list->count;
        } else if (!take_item(&cursor, &next)) {
            break;
        } else if (list->count == SB_MAX_RANK) {
            return sb_fail(error, "slice", "slice has more axes than the limit of %d", SB_MAX_RANK);
        } else {
            list->items[list->count++] = next;
        }
    } while (take(&cursor, ","));
    bool closed = !bracketed || take(&cursor, "]");
    take(&cursor, "");
    if (!closed || *cursor) {
        return sb_fail(error, "slice",
                       "cannot read slice \"%.200s\" at character %td. Allowed, per axis and "
                       "separated by commas: an index or start:stop, without a step, as in "
                       "\"0:4,:,-1\"",
                       text, cursor - text + 1);
    }
    return true;
}

static bool apply_item(const item *cut, int index, sb_axis *axis, sb_error *error) {
    axis->dropped = !cut->is_range;
    if (axis->size < 0) {
        bool measurable = cut->has_stop && (cut->start < 0) == (cut->stop < 0);
        if (measurable && cut->start > cut->stop) {
            return sb_fail(error, "slice", "on axis %d, the slice starts after it stops", index);
        }
        axis->length = measurable ? cut->stop - cut->start : SB_UNKNOWN_DIM;
        return true;
    }
    int64_t start = cut->start < 0 ? cut->start + axis->size : cut->start;
    int64_t stop = cut->stop < 0 ? cut->stop + axis->size : cut->stop;
    stop = cut->has_stop ? stop : axis->size;
    bool start_fits = start >= 0 && start <= axis->size - axis->dropped;
    if (!start_fits || stop < 0 || stop > axis->size) {
        return sb_fail(error, "slice",
                       "slice: %" PRId64 " is out of range for axis %d, whose size is %" PRId64,
                       start_fits ? cut->stop : cut->start, index, axis->size);
    }
    if (start > stop) {
        return sb_fail(error, "slice",
                       "on axis %d, the slice starts at %" PRId64 ", after it stops at %" PRId64,
                       index, start, stop);
    }
    axis->start = start;
    axis->length = cut->is_range ? stop - start : 1;
    return true;
}

bool sb_slice_parse(const char *text, const sb_shape *shape, sb_axis *axes, sb_error *error) {
    for (int axis = 0; axis < shape->rank; axis++) {
        axes[axis] = (sb_axis){.size = shape->dims[axis], .length = shape->dims[axis]};
    }
    if (!text) {
        return true;
    }
    item_list list = {.ellipsis_at = -1};
    if (!parse_items(text, &list, error)) {
        return false;
    }
    if (!sb_rank_is_known(shape)) {
        return true;
    }
    if (list.count > shape->rank) {
        return sb_fail(error, "slice", "slice \"%.200s\" has %d axes, but shape %s has %d", text,
                       list.count, sb_shape_text(shape).text, shape->rank);
    }
    for (int i = 0; i < list.count; i++) {
        bool from_end = list.ellipsis_at >= 0 && i >= list.ellipsis_at;
        int axis = from_end ? i + shape->rank - list.count : i;
        if (!apply_item(&list.items[i], axis, &axes[axis], error)) {
            return false;
        }
    }
    return true;
}
