/* The ops and their attributes. core/ops has their rows and the rules that hold under every engine.
 * What an op computes belongs to each engine. */
#ifndef SB_OPS_OP_H
#define SB_OPS_OP_H

#include "core/base/error.h"

typedef enum {
#define SB_OP(id, ...) SB_OP_##id,
#include "core/ops/ops.def"
#undef SB_OP
    SB_OP_COUNT
} sb_op_id;

/* Where a draw keeps an attribute. Attributes that never meet in one op share a slot. */
typedef enum {
    SB_LOW,
    SB_START = SB_LOW,
    SB_SHORTEST = SB_LOW,
    SB_REPLACE = SB_LOW,
    SB_HIGH,
    SB_STEP = SB_HIGH,
    SB_LONGEST = SB_HIGH,
    SB_MEAN,
    SB_EACH = SB_MEAN,
    SB_N = SB_MEAN,
    SB_SAMPLES = SB_MEAN,
    SB_TOTAL = SB_MEAN,
    SB_STD,
    SB_SCALE = SB_STD,
    SB_PERIOD = SB_STD,
    SB_P,
    SB_AS_BITS = SB_P,
    SB_RATE = SB_P,
    SB_REPLACEMENT = SB_P,
    SB_SIGNED = SB_P,
    SB_STRIDED = SB_P,
    SB_WEIGHTS = SB_P,
    SB_VALUE,
    SB_VALUES = SB_VALUE,
    SB_SLOT_COUNT
} sb_slot;

typedef enum {
    SB_ATTR_REAL,
    SB_ATTR_INTEGER,
    SB_ATTR_FLAG,
    SB_ATTR_NUMBER, /* an integer in an integer dtype, and else a real; it may be named */
    SB_ATTR_VALUE,  /* the same, and it becomes an element, so NaN is allowed too */
    SB_ATTR_VALUES, /* a list of those, or "special" */
    SB_ATTR_REALS,  /* a list */
} sb_attr_kind;

typedef enum {
    SB_DEFAULTED, /* always in the canonical URL */
    SB_REQUIRED,
    SB_OPTIONAL, /* in the canonical URL only where it differs from its default */
} sb_attr_presence;

/* What a sampler accepts, beyond what all do. */
typedef enum {
    SB_TAKES_SEED2 = 1,
    SB_TAKES_KEY_PATH = 2,
    SB_TAKES_X = 4,
    SB_TAKES_STRIDED = 8,
    SB_TAKES_ROWS = 16,       /* a permutation for each row, and the attribute n */
    SB_TAKES_POPULATION = 32, /* a framework's: n, replace, and weights that are real */
} sb_takes;

#define SB_LONGEST_LIST 256

typedef struct {
    const char *name;
    const char *aliases; /* separated by spaces */
    sb_slot slot;
    sb_attr_kind kind;
    sb_attr_presence presence;
    double fallback; /* NaN if there is none, or the op's rule works it out */
    unsigned needs;  /* sb_takes */
} sb_op_attr;

typedef enum {
    /* As in ONNX, `like` overrides `shape` and lends no dtype, and `seed2` defaults to `seed`. */
    SB_FOLLOWS_ONNX = 1,
    SB_IS_NORMAL = 2,  /* an engine with no row for it uses that of `normal` */
    SB_RESHAPES_X = 4, /* it needs x, and its rule turns x's shape into the result's */
    SB_X_GIVES_P = 8,  /* x, where it is given, stands for the required attribute */
    SB_X_WEIGHS = 16,  /* x has weights or logits in rows, which do not shape the result */
} sb_op_trait;

typedef struct sb_draw sb_draw;

typedef struct {
    sb_int128 least, most;
} sb_range;

typedef struct {
    sb_op_id id;
    unsigned traits; /* sb_op_trait */
    const char *name;
    const char *aliases;
    const char *summary;
    sb_op_attr attrs[SB_SLOT_COUNT + 1]; /* ends at a NULL name */
    /* Optional. Checks the attributes and the shape, and works out the defaults that depend on
     * them. The shape may be unknown. */
    bool (*rule)(sb_draw *draw, sb_shape *shape, sb_error *error);
    /* Optional. What a draw in an integer dtype can give, if less than the dtype holds. */
    sb_range (*range)(const sb_draw *draw);
} sb_op;

extern const sb_op sb_ops[SB_OP_COUNT];

const sb_op *sb_op_find(const char *spelling, sb_error *error);

/* Whether the spelling is one, such as "zeros", that also gives `constant` its value. */
bool sb_op_preset(const char *spelling, double *value);

/* NULL if the op has no such attribute. */
const sb_op_attr *sb_op_attr_find(const sb_op *op, const char *spelling);

bool sb_fail_unknown_attr(sb_error *error, const sb_op *op, const char *name);

#endif
