/* An uploaded x: a .npy file, which is rewritten in place as little-endian and in C order. */
#ifndef SB_API_INPUT_UPLOAD_H
#define SB_API_INPUT_UPLOAD_H

#include "core/base/error.h"

typedef struct {
    sb_input x; /* its data, in the file, is ready once sb_upload_advance says so */

    /* The upload's own. */
    char *data;
    const char *stored; /* where the file has the data, which may be unaligned */
    size_t count, size;
    bool is_big_endian;
    size_t moved;

    sb_shape long_axes; /* of a Fortran order; without two of them, that is C order too */
    uint8_t *placed;    /* a bit for each element */
    size_t cycle_start, cycle_at;
} sb_upload;

/* Reads the header. The result is in the arena, and NULL after an error. */
sb_upload *sb_upload_open(char *file, size_t size, sb_error *error);

/* Rewrites some thousands of elements. Returns true when all are done. */
bool sb_upload_advance(sb_upload *upload);

#endif
