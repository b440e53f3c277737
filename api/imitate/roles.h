/* What a checkpoint's tensors are for, guessed from their names, dtypes and shapes, and values
 * under which the model runs. These guesses may change in any release: a printed request spells
 * them out, and so keeps its bytes. */
#ifndef SB_IMITATE_ROLES_H
#define SB_IMITATE_ROLES_H

#include "api/imitate/model.h"

#define SB_ANY_RANK (-1)

/* A bundle rule's `match` and `when`. */
typedef struct {
    const char *glob;  /* or NULL */
    const char *dtype; /* a name, "float", "integer" or NULL */
    int rank;
} sb_selector;

bool sb_selects(const sb_selector *selector, const sb_model_tensor *tensor);

/* A fill is the members of a request that make the values: `"op": ..., "attrs": {...}`. */
typedef struct {
    sb_selector selector;
    const char *fill;
    /* In place of `fill`, where it depends on the tensor. It exits if no fill can be right. */
    const char *(*fill_for)(const sb_model *model, const sb_model_tensor *tensor);
    const char *only_beside; /* a glob that some tensor of the model must match, or NULL */
} sb_role;

/* A tensor has the first role that selects it. The last selects all. */
extern const sb_role sb_roles[];
extern const size_t sb_role_count;

#endif
