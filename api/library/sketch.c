/* The sketches of seedbed.h. */
#include "api/sketch/sketch.h"

#include "core/base/shape.h"
#include "core/fill/selfcheck.h"
#include "core/platform/host.h"

static bool write_sketch(const sb_input *input, char text[SB_SKETCH_SIZE], sb_error *error) {
    const sb_dtype *dtype = sb_dtype_find(input->dtype ? input->dtype : "float32", "dtype", error);
    if (!dtype || !sb_shape_check(&input->shape, "shape", error)) {
        return false;
    }
    if (!sb_shape_is_known(&input->shape) || (!input->data && sb_shape_count(&input->shape))) {
        return sb_fail(error, "data", "a sketch needs the tensor's data, and a known shape");
    }
    sb_stored_tensor tensor = {
        .dtype = dtype, .shape = input->shape, .data = input->data, .is_unpacked = true};
    return sb_self_check(error) && sb_sketch_write(&tensor, text, error);
}

static sb_status refusal(sb_error *error) {
    sb_error_escape(error);
    return error->status;
}

sb_status sb_sketch(const sb_input *tensor, char text[SB_SKETCH_SIZE], sb_error *error) {
    sb_error unused;
    error = error ? error : &unused;
    sb_host_state host = sb_host_leave();
    bool written = write_sketch(tensor, text, error);
    sb_host_return(&host);
    return written ? SB_OK : refusal(error);
}

sb_status sb_sketch_error(const char *sketch, const char *expected, double *relative,
                          const char **inexact, sb_error *error) {
    sb_error unused;
    error = error ? error : &unused;
    sb_sketch_verdict verdict;
    sb_host_state host = sb_host_leave();
    bool compared = sb_sketch_compare(sketch, expected, &verdict, error);
    sb_host_return(&host);
    if (!compared) {
        return refusal(error);
    }
    *relative = verdict.error;
    if (inexact) {
        *inexact = verdict.inexact;
    }
    return SB_OK;
}
