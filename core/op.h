/* The ops and their attributes. What an op computes belongs to each engine. */
#ifndef SB_OP_H
#define SB_OP_H

#include "core/error.h"

typedef enum {
#define SB_OP(id, ...) SB_OP_##id,
#include "core/ops.def"
#undef SB_OP
    SB_OP_COUNT
} sb_op_id;

/* Where a draw keeps an attribute. random_normal's `scale` is kept as SB_STD. */
typedef enum { SB_LOW, SB_HIGH, SB_MEAN, SB_STD, SB_P, SB_VALUE, SB_SLOT_COUNT } sb_slot;

#define SB_MAX_ATTRS 4

typedef struct {
    const char *name;
    sb_slot slot;
    double fallback;
    bool required;
} sb_op_attr;

typedef struct {
    sb_op_id id;
    const char *name;
    const char *aliases;
    const char *summary;
    sb_op_attr attrs[SB_MAX_ATTRS + 1]; /* ends at a NULL name */
} sb_op;

extern const sb_op sb_ops[SB_OP_COUNT];

const sb_op *sb_op_find(const char *spelling, sb_error *error);

/* The attribute's other spelling, or "". */
const char *sb_op_attr_alias(const sb_op_attr *attr);

/* NULL if the op has no such attribute. */
const sb_op_attr *sb_op_attr_find(const sb_op *op, const char *spelling);

#endif
