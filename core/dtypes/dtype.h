/* The element types. In memory an element takes `size` bytes, so a 4-bit one has a byte to itself
 * and leaves its high bits zero. In a body it takes `bits`. */
#ifndef SB_DTYPE_H
#define SB_DTYPE_H

#include "core/base/error.h"

typedef enum {
#define SB_DTYPE(id, ...) SB_##id,
#include "core/dtypes/dtypes.def"
#undef SB_DTYPE
    SB_DTYPE_COUNT
} sb_dtype_id;

#define SB_WIDEST_ELEMENT 16

typedef enum {
    SB_KIND_FLOAT,
    SB_KIND_SIGNED,
    SB_KIND_UNSIGNED,
    SB_KIND_BOOL,
    SB_KIND_COMPLEX,
} sb_dtype_kind;

/* How bit patterns, or codes, stand for values. The first five follow IEEE 754. */
typedef enum {
    SB_CODING_DOUBLE,
    SB_CODING_SINGLE,
    SB_CODING_HALF,
    SB_CODING_BRAIN,
    SB_CODING_SMALL_IEEE,
    SB_CODING_NO_INFINITY, /* the last code of either sign is NaN */
    SB_CODING_ONE_ZERO,    /* no infinity, and the code of -0 is NaN */
    SB_CODING_ALL_FINITE,
    SB_CODING_EXPONENT, /* powers of two with no sign and no zero; the last code is NaN */
    SB_CODING_INTEGER,
    SB_CODING_PAIR,
} sb_coding;

typedef struct {
    sb_dtype_id id;
    sb_dtype_kind kind;
    sb_coding coding;
    int bits;
    const char *name;
    size_t size;
    int fraction_bits;
    int exponent_bias;
    double largest;
    const char *npy_descr; /* this and the next are NULL where the format lacks the type */
    const char *safetensors_name;
    int onnx_number;
    const char *aliases;
} sb_dtype;

extern const sb_dtype sb_dtypes[SB_DTYPE_COUNT];

/* Sets of dtypes: SB_ONLY(FLOAT32) | SB_ONLY(FLOAT64). */
typedef uint32_t sb_dtype_set;
_Static_assert(SB_DTYPE_COUNT < 8 * sizeof(sb_dtype_set), "a set has a bit for each dtype");
#define SB_ONLY(id) (1U << SB_##id)
#define SB_WIDE_FLOATS (SB_ONLY(FLOAT32) | SB_ONLY(FLOAT64))
#define SB_HALF_FLOATS (SB_ONLY(FLOAT16) | SB_ONLY(BFLOAT16))
/* Those that any real number can be rounded to, which leaves out float8_e8m0fnu. */
#define SB_FLOATS                                                                                  \
    (SB_WIDE_FLOATS | SB_HALF_FLOATS | SB_ONLY(FLOAT8_E4M3FN) | SB_ONLY(FLOAT8_E5M2) |             \
     SB_ONLY(FLOAT8_E4M3FNUZ) | SB_ONLY(FLOAT8_E5M2FNUZ) | SB_ONLY(FLOAT4_E2M1FN))
#define SB_COMPLEX (SB_ONLY(COMPLEX64) | SB_ONLY(COMPLEX128))
/* These two have only the types of a byte or more, as the frameworks do. */
#define SB_UNSIGNED (SB_ONLY(UINT8) | SB_ONLY(UINT16) | SB_ONLY(UINT32) | SB_ONLY(UINT64))
#define SB_INTEGERS (SB_UNSIGNED | SB_ONLY(INT8) | SB_ONLY(INT16) | SB_ONLY(INT32) | SB_ONLY(INT64))
#define SB_NIBBLE_INTEGERS (SB_ONLY(INT4) | SB_ONLY(UINT4))
#define SB_ANY_DTYPE ((1U << SB_DTYPE_COUNT) - 1)

static inline bool sb_dtype_in(const sb_dtype *dtype, sb_dtype_set set) {
    return (set >> dtype->id) & 1U;
}

/* An integer type, or bool. */
static inline bool sb_dtype_is_integer(const sb_dtype *dtype) {
    return dtype->coding == SB_CODING_INTEGER;
}

/* The type of a complex number's two parts. Any other type is its own part. */
static inline const sb_dtype *sb_dtype_part(const sb_dtype *dtype) {
    return dtype->kind != SB_KIND_COMPLEX ? dtype
                                          : &sb_dtypes[dtype->bits == 64 ? SB_FLOAT32 : SB_FLOAT64];
}

/* What `count` elements take in a body. */
static inline uint64_t sb_dtype_bytes(const sb_dtype *dtype, uint64_t count) {
    return (uint64_t)(((sb_uint128)count * (unsigned)dtype->bits + 7) / 8);
}

const sb_dtype *sb_dtype_find(const char *spelling, const char *field, sb_error *error);
sb_phrase sb_dtype_set_text(sb_dtype_set set);

/* The range in which the type holds every integer. */
sb_int128 sb_dtype_min(const sb_dtype *dtype);
sb_int128 sb_dtype_max(const sb_dtype *dtype);

/* A float type's least finite value. */
double sb_dtype_lowest(const sb_dtype *dtype);

/* The distance between a float type's values around `value`. */
double sb_dtype_spacing(const sb_dtype *dtype, double value);

/* Rounds as frameworks do: to nearest even, through float32 for the narrower types, overflowing to
 * infinity. */
double sb_dtype_round(const sb_dtype *dtype, double value);

/* Element `index` of an unpacked array that is not complex. sb_dtype_integer is for integer types
 * and bool. */
uint64_t sb_dtype_code(const sb_dtype *dtype, const void *array, size_t index);
double sb_dtype_real(const sb_dtype *dtype, const void *array, size_t index);
sb_int128 sb_dtype_integer(const sb_dtype *dtype, const void *array, size_t index);

static inline uint64_t sb_dtype_code_mask(const sb_dtype *dtype) {
    return dtype->kind == SB_KIND_BOOL ? 1 : UINT64_MAX >> (64 - dtype->bits);
}

/* The codes of a float type. */
static inline bool sb_dtype_has_infinity(const sb_dtype *dtype) {
    return dtype->coding <= SB_CODING_SMALL_IEEE;
}
static inline uint64_t sb_dtype_sign_bit(const sb_dtype *dtype) {
    return dtype->coding == SB_CODING_EXPONENT ? 0 : (uint64_t)1 << (dtype->bits - 1);
}
/* The NaN that seedbed writes, or 0 if the type has none. */
uint64_t sb_dtype_nan_code(const sb_dtype *dtype);
/* Of a value that the type holds exactly. */
uint64_t sb_dtype_code_of(const sb_dtype *dtype, double value);

#endif
