/* Values that a request gives by name, such as "max" or "nan", which depend on the dtype. */
#ifndef SB_NAMED_H
#define SB_NAMED_H

#include "core/dtypes/dtype.h"

/* Refuses a name that is unknown, or that the dtype has no value for. */
bool sb_named_code(const sb_dtype *dtype, const char *name, const char *field, uint64_t *code,
                   sb_error *error);

/* The frozen list that "special" stands for. Returns its length. */
#define SB_MAX_SPECIALS 13
size_t sb_special_codes(const sb_dtype *dtype, uint64_t codes[SB_MAX_SPECIALS]);

#endif
