/* Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011). A key, a counter and a result
 * each hold their first word in the upper half, as JAX orders them. */
#ifndef SB_GENERATORS_THREEFRY_H
#define SB_GENERATORS_THREEFRY_H

#include "core/engines/engine.h"
#include "core/isa/dispatch.h"

SB_DECLARE_KERNEL(uint64_t, sb_threefry, (uint64_t key, uint64_t counter))

/* Encrypts counters in place, each a first and a second word. `count` is a multiple of 64. */
SB_DECLARE_KERNEL(void, sb_threefry_pairs,
                  (uint64_t key, size_t count, uint32_t *firsts, uint32_t *seconds))

/* A result per element of `quads`, whose index is the counter: whole, or its two words xored. */
SB_DECLARE_KERNEL(void, sb_threefry_64, (uint64_t key, const sb_quads *quads, uint64_t *results))
SB_DECLARE_KERNEL(void, sb_threefry_32, (uint64_t key, const sb_quads *quads, uint32_t *results))

#endif
