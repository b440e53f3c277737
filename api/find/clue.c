#include "api/find/clue.h"

#include "api/find/printed.h"
#include "api/json/file_kind.h"
#include "core/base/shape.h"

static bool is_text(const char *bytes, size_t size) {
    for (size_t i = 0; i < SB_MIN(size, 4096); i++) {
        if ((unsigned char)bytes[i] < ' ' && (bytes[i] < '\t' || bytes[i] > '\r')) {
            return false;
        }
    }
    return true;
}

static bool choose_tensor(const sb_stored_file *file, const char *name, sb_stored_tensor *tensor,
                          sb_error *error) {
    if (!file->count || (name && !file->tensors->name)) {
        return sb_fail(error, name ? "name" : NULL, "the file names no tensor");
    }
    const sb_stored_tensor *chosen = name ? sb_stored_find(file, name) : file->tensors;
    if (name ? !chosen : file->count > 1) {
        return sb_fail(error, "name", "name must pick one of the file's tensors, such as \"%.80s\"",
                       file->tensors->name);
    }
    *tensor = *chosen;
    return true;
}

/* Raw bytes have no dtype, and NumPy saves those of ml_dtypes by their size alone. */
static bool settle_dtype(sb_stored_tensor *tensor, const sb_dtype *dtype, sb_error *error) {
    bool is_raw = !tensor->dtype_text;
    if (!is_raw && !tensor->opaque_size) {
        return !dtype || dtype == tensor->dtype ||
               sb_fail(error, "dtype", "the file has dtype %.40s; leave dtype out",
                       tensor->dtype_text);
    }
    if (!dtype) {
        return sb_fail(error, "dtype", "dtype is needed, since the file does not name its own");
    }
    if (is_raw ? tensor->size % dtype->size != 0 : tensor->opaque_size != dtype->size) {
        return sb_fail(error, "dtype", "the file's size does not fit dtype %s", dtype->name);
    }
    if (is_raw) {
        tensor->shape = (sb_shape){.rank = 1, .dims = {(int64_t)(tensor->size / dtype->size)}};
    }
    tensor->dtype = dtype;
    return true;
}

static bool read_file(const sb_context *context, const sb_format *format, const char *bytes,
                      size_t size, const char *name, sb_clue *clue, sb_error *error) {
    sb_stored_file file;
    sb_stored_tensor *tensor = &clue->stored;
    if (!sb_stored_read(context, format, bytes, size, &file, error) ||
        !choose_tensor(&file, name, tensor, error) || !settle_dtype(tensor, clue->dtype, error)) {
        return false;
    }
    if (!tensor->dtype || tensor->block) {
        return sb_fail(error, NULL, "find takes no tensor of dtype %.40s", tensor->dtype_text);
    }
    clue->dtype = tensor->dtype;
    clue->is_integer = sb_dtype_is_integer(clue->dtype);
    clue->shape = clue->shown = tensor->shape;
    clue->head = clue->count = sb_shape_count(&clue->shape);
    return true;
}

/* PyTorch's masks often have a float dtype. */
static bool is_mask(const sb_clue *clue) {
    for (uint64_t i = 0; i < SB_MIN(clue->count, 64); i++) {
        double value = sb_clue_at(clue, i).value;
        if (value != 0 && value != 1) {
            return false;
        }
    }
    return true;
}

bool sb_clue_read(const sb_context *context, const char *bytes, size_t size, const sb_dtype *dtype,
                  const char *name, sb_clue *clue, sb_error *error) {
    *clue = (sb_clue){.dtype = dtype};
    bool read;
    if (is_text(bytes, size)) {
        read = name ? sb_fail(error, "name", "name picks a file's tensor, and this is text")
                    : sb_printed_read(context, bytes, size, clue, error);
    } else {
        const sb_format *format = sb_format_sniff(bytes, size);
        sb_file_kind kind = sb_sniff(bytes, size);
        read = format == &sb_format_raw && kind && (!dtype || kind == SB_FILE_ZIP)
                   ? sb_fail_unreadable(
                         error, NULL, "it is %s%s", sb_file_kind_text(kind),
                         kind == SB_FILE_UTF16 ? "" : "; give npy, safetensors, raw bytes or text")
                   : read_file(context, format, bytes, size, name, clue, error);
    }
    if (!read) {
        return false;
    }
    if (clue->dtype && sb_dtype_in(clue->dtype, SB_COMPLEX)) {
        return sb_fail(error, NULL, "find takes no complex values; " SB_FIND_GIVE_PARTS);
    }
    if (clue->dtype && clue->dtype->bits < 8) {
        return sb_fail(error, NULL, "find takes dtypes of 8 bits or more, not %s",
                       clue->dtype->name);
    }
    clue->is_integer |= is_mask(clue);
    return clue->count || sb_fail(error, "values", "values holds no number");
}

bool sb_clue_as_corner(const sb_clue *clue, sb_clue *corner) {
    int last = clue->shown.rank - 1;
    if (last < 1 || clue->head < clue->count || clue->shown.dims[last - 1] < 2) {
        return false;
    }
    *corner = *clue;
    corner->is_corner = true;
    corner->lead[last] = clue->shown.dims[last];
    corner->head = (uint64_t)clue->shown.dims[last];
    corner->shape.dims[last] = SB_UNKNOWN_DIM;
    return true;
}

sb_seen sb_clue_at(const sb_clue *clue, uint64_t index) {
    if (clue->printed) {
        return clue->printed[index];
    }
    const sb_stored_tensor *tensor = &clue->stored;
    uint64_t place = sb_stored_place(tensor, index);
    uint64_t code = sb_stored_code(tensor, tensor->dtype, place);
    return (sb_seen){sb_dtype_real(tensor->dtype, &code, 0), 0};
}

uint64_t sb_clue_place(const sb_clue *clue, uint64_t index, const sb_shape *shape) {
    if (clue->head == clue->count) {
        return index;
    }
    uint64_t place = 0, stride = 1;
    for (int axis = shape->rank; axis-- > 0;) {
        uint64_t shown = (uint64_t)clue->shown.dims[axis], size = (uint64_t)shape->dims[axis];
        uint64_t item = index % shown, lead = (uint64_t)clue->lead[axis];
        place += stride * (lead && item >= lead ? item + size - shown : item);
        stride *= size;
        index /= shown;
    }
    return place;
}
