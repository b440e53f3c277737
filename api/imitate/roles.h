/* What a checkpoint's tensors are for, guessed from their names, dtypes and shapes, and values
 * under which the model runs. These guesses may change in any release: a printed request spells
 * them out, and so keeps its bytes. */
#ifndef SB_API_IMITATE_ROLES_H
#define SB_API_IMITATE_ROLES_H

#include "api/imitate/model.h"

#define SB_ANY_RANK (-1)

/* A bundle rule's `match` and `when`, as they are written. */
typedef struct {
    const char *glob;  /* or NULL */
    const char *dtype; /* a name, "float", "integer" or NULL */
    int rank;
} sb_condition;

/* A fill is the members of a request that make the values: `"op": ..., "attrs": {...}`. */
typedef struct {
    sb_condition condition;
    const char *fill;
    /* In place of `fill`, where it depends on the tensor. NULL if no fill can be right. */
    const char *(*fill_for)(const sb_model *model, const sb_stored_tensor *tensor);
    const char *only_beside; /* a glob that some tensor of the model must match, or NULL */
} sb_role;

/* A tensor has the first role that selects it. The last selects all. */
extern const sb_role sb_roles[];
extern const size_t sb_role_count;

#endif
