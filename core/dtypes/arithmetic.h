/* `then`: a tensor times, over, plus or minus a Python number, as a framework does it eagerly. */
#ifndef SB_DTYPES_ARITHMETIC_H
#define SB_DTYPES_ARITHMETIC_H

#include "core/base/release.h"
#include "core/dtypes/dtype.h"

typedef enum { SB_MUL, SB_DIV, SB_ADD, SB_SUB, SB_OPERATION_COUNT } sb_operation;
extern const char *const sb_operation_names[SB_OPERATION_COUNT];

#define SB_MAX_STEPS 8

typedef struct {
    sb_operation operation;
    double number;
} sb_step;

typedef enum {
    SB_DIVIDES,
    SB_INVERTS_AS_XLA,  /* multiplies by the reciprocal, but for bfloat16 and a lone element */
    SB_INVERTS_AS_CUDA, /* multiplies by the reciprocal, in the working type */
    SB_MAY_INVERT,      /* the framework leaves the device to its user */
} sb_division;

/* With zeros, a step is one IEEE operation in the working type, which is float32 for all dtypes but
 * float64. The number is rounded to that type, and the result to the dtype. */
typedef struct {
    bool narrows_factors, narrows_terms; /* the number is rounded on to the dtype */
    sb_releases factor_releases;         /* any other release does not narrow a factor */
    bool flushes;                        /* the working type's subnormals count as zero */
    bool may_flush;                      /* they do on some runs */
    bool adds_zero;                      /* to a product, so that it is never -0 */
    sb_division division;
    sb_releases division_releases; /* any other release divides */
} sb_arithmetic_rule;

/* A step as it is run: `operation` by a number of the working type. */
typedef struct {
    sb_step given;
    sb_operation operation;
    double operand;
} sb_planned_step;

/* In place, on at most SB_TILE elements of a float type. A NaN comes out as seedbed's own. */
void sb_apply_steps(const sb_arithmetic_rule *rule, const sb_planned_step *steps, size_t step_count,
                    const sb_dtype *dtype, size_t count, void *values);

#endif
