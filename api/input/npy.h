/* A .npy file, in any layout that numpy.save writes. */
#ifndef SB_API_INPUT_NPY_H
#define SB_API_INPUT_NPY_H

#include "core/error.h"

typedef struct {
    char descr[16];
    bool fortran_order;
    sb_shape shape;
    size_t data_start;
} sb_npy_header;

/* Checks neither the dtype nor the size of the data. */
bool sb_npy_read_header(const char *file, size_t size, sb_npy_header *read, sb_error *error);

/* Reads an uploaded x. Rewrites the data in place as little-endian and C order; `x` then points
 * into `file`. */
bool sb_npy_read(char *file, size_t size, sb_input *x, sb_error *error);

#endif
