/* A draw: one call of a framework's function, checked, with every default filled in. */
#ifndef SB_OPS_DRAW_H
#define SB_OPS_DRAW_H

#include "core/base/release.h"
#include "core/dtypes/dtype.h"
#include "core/ops/op.h"

typedef struct sb_sampler sb_sampler;
typedef struct sb_engine sb_engine;

/* Steps of a key path that only the text interface has. They follow those of seedbed.h. */
#define SB_KEY_SPAWN ((sb_key_step_kind)(SB_KEY_INITIALIZER + 1))
#define SB_KEY_UNSEEDED_OP ((sb_key_step_kind)(SB_KEY_INITIALIZER + 2))
#define SB_KEY_FLAX ((sb_key_step_kind)(SB_KEY_INITIALIZER + 3)) /* a fold_in of a path's hash */

/* An integer of up to 256 bits: its magnitude, low words first, and its sign. */
#define SB_SEED_WORDS 8
typedef struct {
    uint32_t words[SB_SEED_WORDS];
    bool negative;
} sb_wide_integer;

/* A seed that 64 unsigned bits do not describe: a list, a wide integer or a negative one. */
typedef struct {
    const sb_wide_integer *entries;
    size_t count;
    bool is_list;
} sb_full_seed;

static inline bool sb_has_full_seed(const sb_full_seed *seed) {
    return seed->is_list || seed->count;
}

/* What decides a GPU's numbers. Both are 0 where the request names no card. */
typedef struct {
    uint32_t multiprocessors, threads;
} sb_device;

/* Where a generator stands: its `offset`, and the one value that it may hold back. */
typedef struct {
    uint64_t offset;
    bool has_spare;
    double spare;
} sb_position;

struct sb_draw {
    const sb_engine *engine;
    const sb_op *op;
    const sb_sampler *sampler;
    /* A complex tensor is drawn as its parts: `dtype` is their type, and `count` counts them. */
    const sb_dtype *dtype;
    /* Set for the op `codes`, whose `dtype` is uint8, and whose `count` counts bytes. */
    const struct sb_block *block;
    unsigned parts;
    unsigned given;      /* bit `slot` is set where the request named the attribute */
    uint64_t count;      /* elements before slicing; 0 while a dimension is unknown */
    uint64_t row_length; /* the last dimension, of x if there is one */
    uint64_t repeat;
    bool is_empty;   /* of a draw from a population: its count is 0, and not for lack of a shape */
    bool is_earlier; /* an entry of `after`, whose values nobody reads */
    /* A TensorFlow call with no seed argument. `offset` or `key_path` counts those before it. */
    bool is_unseeded;
    /* PyTorch's int32 random_(), which takes fewer words than a randint with its bounds. */
    bool is_bare_random;

    sb_release release; /* of the framework, at which the engine's table is read */
    uint64_t seed;      /* the low 64 bits, in two's complement */
    uint64_t seed2;
    sb_full_seed full_seed; /* only in a form that the engine's `seed_forms` lists */
    const sb_key_step *key_path;
    size_t key_path_count;
    /* The request's `offset`. Under an engine with `advance`, moved past the earlier draws. */
    uint64_t offset;
    bool has_spare;
    double spare;
    sb_device device;

    /* Every attribute is in `attr`, where only a VALUE can be NaN. An op without mean and std has 0
     * and 1. `integer` has integers and flags exactly, and the code of a VALUE in a float type. */
    double attr[SB_SLOT_COUNT];
    union {
        sb_int128 integer[SB_SLOT_COUNT];
        struct {
            sb_int128 low, high; /* randint's: low and high - 1 fit the dtype */
        };
    };
    uint64_t *values; /* codes of the dtype; both lists are from malloc */
    double *weights;
    size_t value_count, weight_count;

    /* The input, if `x_dtype` is set. Its values are in the op's range. An earlier draw may lack
     * the data, which cannot affect where the generator ends. */
    const void *x;
    const sb_dtype *x_dtype;
    uint64_t x_count;

    /* The rest is for `prepare` to set. */
    const sb_dtype *working; /* what the sampler writes; it starts as the row says, or as `dtype` */
    bool is_corrected;       /* a release of seedbed drew other values for it */
    bool uses_libm;          /* starts as the sampler's `libm_dtypes` says */
    bool mostly_scalar;      /* its kernels do little of the work, so wide vectors do not pay */
    size_t scratch_bytes;    /* what `build` needs; sb_draw_hold sets it */
    uint64_t held_count;     /* how many elements that holds, if not `count` */
    uint64_t build_work;     /* what `build` costs */
    /* Set where the values decide how far the engine's `advance` must move. It is called on a copy
     * of the draw for each tile in turn, and leaves that distance in the copy. */
    void (*settle)(sb_draw *draw, uint64_t first, size_t count);
    _Alignas(16) unsigned char params[160];
};

/* Views a byte array of sb_draw or sb_walk as the sampler's own struct. */
#define SB_VIEW(type, bytes)                                                                       \
    ((void)sizeof(char[sizeof(type) <= sizeof(bytes) ? 1 : -1]), (type *)(bytes))
#define SB_PARAMS(type, draw) SB_VIEW(type, (draw)->params)

static inline bool sb_attr_given(const sb_draw *draw, sb_slot slot) {
    return draw->given >> slot & 1;
}

/* The dtype that the request named, which may be complex. */
static inline const sb_dtype *sb_draw_dtype(const sb_draw *draw) {
    return draw->parts == 1 ? draw->dtype
                            : &sb_dtypes[draw->dtype->bits == 32 ? SB_COMPLEX64 : SB_COMPLEX128];
}

/* Whether a complex draw's elements are the real numbers that the request gives. */
static inline bool sb_draw_gives_reals(const sb_draw *draw) {
    sb_op_id op = draw->op->id;
    return draw->parts == 2 && (op == SB_OP_CONSTANT || op == SB_OP_CHOICE ||
                                (op == SB_OP_IOTA && !draw->integer[SB_AS_BITS]));
}

/* Whether a complex draw has a mean, which belongs to its real parts. log_normal's is not that of
 * its values. */
static inline bool sb_draw_has_real_mean(const sb_draw *draw) {
    sb_op_id op = draw->op->id;
    return draw->parts == 2 && draw->attr[SB_MEAN] != 0 &&
           (op == SB_OP_NORMAL || op == SB_OP_RANDOM_NORMAL || op == SB_OP_TRUNCATED_NORMAL);
}

static inline uint64_t sb_draw_held(const sb_draw *draw) {
    return draw->held_count ? draw->held_count : draw->count;
}

/* Asks for scratch. A size past half the address space is cut to that, and cannot be had. */
static inline void sb_draw_hold(sb_draw *draw, uint64_t count, sb_uint128 bytes) {
    draw->held_count = count;
    draw->scratch_bytes = (size_t)SB_MIN(bytes, SIZE_MAX / 2 + 1);
}

/* A population's weights, from the attribute or from x. */
static inline bool sb_draw_has_weights(const sb_draw *draw) {
    return draw->weights || draw->x_dtype;
}

static inline double sb_draw_weight(const sb_draw *draw, uint64_t index) {
    return draw->weights                     ? draw->weights[index]
           : draw->x_dtype->id == SB_FLOAT64 ? ((const double *)draw->x)[index]
                                             : ((const float *)draw->x)[index];
}

static inline bool sb_draw_replaces(const sb_draw *draw) {
    return draw->integer[SB_REPLACE] != 0;
}

/* multinomial's, from each row. */
static inline uint64_t sb_draw_samples(const sb_draw *draw) {
    return (uint64_t)draw->integer[SB_SAMPLES];
}

/* Frees the lists. */
void sb_draw_release(sb_draw *draw);

/* Whether the attribute is a bit pattern, as start and step are with as_bits. */
static inline bool sb_attr_counts_codes(const sb_draw *draw, const sb_op_attr *attr) {
    return attr->kind == SB_ATTR_NUMBER && draw->op->id == SB_OP_IOTA && draw->integer[SB_AS_BITS];
}

/* Whether the attribute is in `integer`, and is written as an integer. */
bool sb_attr_is_integer(const sb_draw *draw, const sb_op_attr *attr);

/* An attribute, or one entry of a list, as the canonical URL writes it. */
typedef struct {
    enum { SB_SCALAR_REAL, SB_SCALAR_INTEGER, SB_SCALAR_FLAG, SB_SCALAR_BITS } kind;
    double real;       /* never NaN, which comes as BITS */
    sb_int128 integer; /* for the other kinds */
} sb_scalar;

/* Whether the attribute belongs in the canonical URL. */
bool sb_attr_identifies(const sb_draw *draw, const sb_op_attr *attr);
static inline bool sb_attr_is_list(const sb_op_attr *attr) {
    return attr->kind == SB_ATTR_VALUES || attr->kind == SB_ATTR_REALS;
}
/* 1, or a list's length. */
size_t sb_attr_count(const sb_draw *draw, const sb_op_attr *attr);
sb_scalar sb_attr_value(const sb_draw *draw, const sb_op_attr *attr, size_t index);

bool sb_check_attr_finite(const sb_draw *draw, sb_slot slot, sb_error *error);

/* Of low, and of high - low. It can be a sampler's `prepare`. */
bool sb_check_finite_span(sb_draw *draw, sb_error *error);

/* Refuses an integer attribute outside [least, most]. */
bool sb_check_attr_range(const sb_draw *draw, sb_slot slot, sb_int128 least, sb_int128 most,
                         sb_error *error);

/* Refuses an integer that lies outside the dtype's range, once that is moved up by `excess`. */
bool sb_check_fits(const sb_dtype *dtype, const char *name, sb_int128 value, int excess,
                   sb_error *error);

/* "attrs.std" */
sb_phrase sb_attr_field(const char *name);

/* Refuses an attribute: "std must be <rule>; got -1". */
bool sb_fail_attr(sb_error *error, const sb_draw *draw, sb_slot slot, const char *rule);

#endif
