/* How each TensorFlow engine's seeds, and its earlier calls, become a Philox key and counter. */
#ifndef SB_TENSORFLOW_SEEDS_H
#define SB_TENSORFLOW_SEEDS_H

#include "core/distributions/flushed.h"
#include "core/engines/engine.h"

/* TensorFlow makes a kernel for each op and dtype: three ops in four float types, and randint in
 * two integer types. */
#define SB_TENSORFLOW_KERNELS 14

typedef struct {
    sb_uint128 counter; /* of the draw's first block */
    uint64_t key;
    sb_line scaling;
    uint64_t drawn[SB_TENSORFLOW_KERNELS]; /* elements, by each kernel's earlier calls */
    uint64_t unseeded_calls;               /* before this one */
} sb_tensorflow_params;

/* These set `key` and `counter`. */
void sb_tensorflow_seed_stateful(sb_draw *draw);
void sb_tensorflow_seed_stateless(sb_draw *draw);
void sb_tensorflow_seed_generator(sb_draw *draw);

void sb_tensorflow_default_seeds(sb_draw *draw, bool has_seed, bool has_seed2);
bool sb_tensorflow_check_stateful(const sb_draw *draw, sb_error *error);
bool sb_tensorflow_advance_stateful(const sb_draw *earlier, sb_draw *next, sb_error *error);
bool sb_tensorflow_advance_generator(const sb_draw *earlier, sb_draw *next, sb_error *error);

#endif
