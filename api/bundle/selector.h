/* Which tensors a rule takes: by `match` on the name, and by `when` on the dtype and rank. */
#ifndef SB_API_BUNDLE_SELECTOR_H
#define SB_API_BUNDLE_SELECTOR_H

#include "api/bundle/glob.h"
#include "api/input/fields.h"
#include "core/dtypes/blocks.h"

/* The dtypes and ranks that a rule takes, or the one of each that a tensor has. */
typedef struct {
    uint64_t ranks;  /* a bit for each */
    uint64_t dtypes; /* the same, by sb_type_bit */
} sb_kinds;

/* `block` may be NULL; if it is not, `dtype` may. */
static inline uint64_t sb_type_bit(const sb_dtype *dtype, const sb_block *block) {
    _Static_assert(SB_DTYPE_COUNT + SB_BLOCK_COUNT <= 64, "each type has a bit");
    return (uint64_t)1 << (block ? SB_DTYPE_COUNT + (block - sb_blocks) : dtype->id);
}

typedef struct {
    const sb_glob *glob; /* NULL takes any name */
    sb_kinds kinds;
} sb_selector;

/* Either value may be NULL. */
bool sb_selector_read(const sb_json *match, const sb_json *when, sb_selector *selector,
                      sb_arena *arena, sb_error *error);

/* `decoded` holds the tensor's own fields over those of the top level. It takes `x_data` over. */
bool sb_kind_of(sb_decoded *decoded, sb_kinds *kind, sb_error *error);

static inline bool sb_kinds_meet(sb_kinds a, sb_kinds b) {
    return (a.ranks & b.ranks) && (a.dtypes & b.dtypes);
}

#endif
