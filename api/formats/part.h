/* A tensor as a file describes it. */
#ifndef SB_API_FORMATS_PART_H
#define SB_API_FORMATS_PART_H

#include "core/dtypes/blocks.h"

typedef struct {
    const char *name;
    const sb_dtype *dtype;
    sb_shape shape;
    uint64_t size;         /* of its raw bytes */
    uint64_t offset;       /* of those, from the end of the file's header */
    const sb_block *block; /* or NULL; with one, the dtype and shape are of its bytes */
} sb_part;

/* For a format's `check`. Loaders multiply up an empty tensor's other dimensions, and reject it if
 * those come to 2^63 bytes. */
bool sb_part_check_empty(const sb_part *part, sb_error *error);

#endif
