/* The header of a .npy file, in any version that numpy.save writes. */
#ifndef SB_API_FORMATS_NPY_HEADER_H
#define SB_API_FORMATS_NPY_HEADER_H

#include "core/base/error.h"

typedef struct {
    char descr[16];
    bool fortran_order;
    sb_shape shape;
    size_t data_start;
} sb_npy_header;

/* Checks neither the dtype nor the size of the data. `is_upload` words the errors for the input x.
 */
bool sb_npy_read_header(const char *file, size_t size, bool is_upload, sb_npy_header *read,
                        sb_error *error);

#endif
