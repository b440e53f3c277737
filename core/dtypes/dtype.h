/* The element types, and scalar conversions to and from them. */
#ifndef SB_DTYPE_H
#define SB_DTYPE_H

#include "core/error.h"

typedef enum {
#define SB_DTYPE(id, ...) SB_##id,
#include "core/dtypes/dtypes.def"
#undef SB_DTYPE
    SB_DTYPE_COUNT
} sb_dtype_id;

typedef enum { SB_KIND_FLOAT, SB_KIND_SIGNED, SB_KIND_UNSIGNED, SB_KIND_BOOL } sb_dtype_kind;

typedef struct {
    sb_dtype_id id;
    sb_dtype_kind kind;
    const char *name;
    size_t size;
    int fraction_bits;
    int exponent_bias;
    double largest;
    const char *npy_descr; /* NULL where npy cannot carry the type */
    const char *safetensors_name;
    const char *aliases;
} sb_dtype;

extern const sb_dtype sb_dtypes[SB_DTYPE_COUNT];

/* Sets of dtypes: SB_ONLY(FLOAT32) | SB_ONLY(FLOAT64). */
typedef uint32_t sb_dtype_set;
#define SB_ONLY(id) (1U << SB_##id)
#define SB_WIDE_FLOATS (SB_ONLY(FLOAT32) | SB_ONLY(FLOAT64))
#define SB_HALF_FLOATS (SB_ONLY(FLOAT16) | SB_ONLY(BFLOAT16))
#define SB_FLOATS (SB_WIDE_FLOATS | SB_HALF_FLOATS | SB_ONLY(FLOAT8_E4M3FN) | SB_ONLY(FLOAT8_E5M2))
#define SB_UNSIGNED (SB_ONLY(UINT8) | SB_ONLY(UINT16) | SB_ONLY(UINT32) | SB_ONLY(UINT64))
#define SB_INTEGERS (SB_UNSIGNED | SB_ONLY(INT8) | SB_ONLY(INT16) | SB_ONLY(INT32) | SB_ONLY(INT64))
#define SB_ANY_DTYPE (SB_FLOATS | SB_INTEGERS | SB_ONLY(BOOL))

static inline bool sb_dtype_in(const sb_dtype *dtype, sb_dtype_set set) {
    return (set >> dtype->id) & 1U;
}

const sb_dtype *sb_dtype_find(const char *spelling, const char *field, sb_error *error);
sb_phrase sb_dtype_set_text(sb_dtype_set set);

/* The range of an integer type or bool. */
sb_int128 sb_dtype_min(const sb_dtype *dtype);
sb_int128 sb_dtype_max(const sb_dtype *dtype);

/* The distance between a float type's values around `value`. */
double sb_dtype_spacing(const sb_dtype *dtype, double value);

/* Rounds as frameworks do: to nearest even, through float32 for the narrower types, overflowing to
 * infinity. */
double sb_dtype_round(const sb_dtype *dtype, double value);

/* Element `index` of an array. sb_dtype_whole is for integer types and bool. */
double sb_dtype_real(const sb_dtype *dtype, const void *array, size_t index);
sb_int128 sb_dtype_whole(const sb_dtype *dtype, const void *array, size_t index);

#endif
