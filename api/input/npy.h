/* An uploaded .npy file, in any layout that numpy.save writes. */
#ifndef SB_API_INPUT_NPY_H
#define SB_API_INPUT_NPY_H

#include "core/error.h"

/* Rewrites the data in place as little-endian and C order; `x` then points into `file`. */
bool sb_npy_read(char *file, size_t size, sb_input *x, sb_error *error);

#endif
