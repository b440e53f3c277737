/* The shortest decimal that reads back as a given value, for any of the float types. */
#ifndef SB_API_BASE_SHORTEST_H
#define SB_API_BASE_SHORTEST_H

#include "core/dtypes/dtype.h"

/* 0.digits * 10^point */
typedef struct {
    char digits[20];
    int point;
} sb_decimal;

/* `value` is a positive, finite value of the dtype. */
sb_decimal sb_shortest(const sb_dtype *dtype, double value);

#endif
