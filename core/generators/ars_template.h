/* ARS on vectors of one or more blocks. Define ARS_BLOCKS, the function's name; ARS_TARGET, its
 * attribute; ARS_VECTOR; and ARS_STEP, as in core/isa/aes.h. */

#define ARS_WIDTH (sizeof(ARS_VECTOR) / 16) /* AES blocks in a vector */

ARS_TARGET static inline __attribute__((always_inline)) void
SB_PASTE(ARS_BLOCKS, encrypt)(const ARS_VECTOR *keys, ARS_VECTOR x, uint32_t *words) {
#pragma GCC unroll 8
    for (int step = 0; step <= ARS_ROUNDS; step++) {
        ARS_STEP(x, keys, step, ARS_ROUNDS)
    }
    memcpy(words, &x, sizeof x);
}

ARS_TARGET static void ARS_BLOCKS(uint64_t key, uint64_t stream, uint64_t base,
                                  const sb_quads *quads, uint32_t *words) {
    ARS_VECTOR keys[ARS_ROUNDS + 1], key_step, next, stride;
    for (size_t i = 0; i < ARS_WIDTH; i++) {
        keys[0][2 * i] = key, keys[0][2 * i + 1] = 0;
        key_step[2 * i] = ARS_KEY_STEP_LOW, key_step[2 * i + 1] = ARS_KEY_STEP_HIGH;
        next[2 * i] = base + quads->first + i, next[2 * i + 1] = stream;
        stride[2 * i] = ARS_WIDTH, stride[2 * i + 1] = 0;
    }
#pragma GCC unroll 8
    for (int round = 0; round < ARS_ROUNDS; round++) {
        keys[round + 1] = keys[round] + key_step;
    }
    size_t at = 0, count = quads->count;
    size_t in_order = quads->list ? 0 : count - count % ARS_WIDTH;
    /* The vectors do not depend on each other, so the CPU overlaps their rounds. */
#pragma GCC unroll 4
    for (; at < in_order; at += ARS_WIDTH, next += stride) {
        SB_PASTE(ARS_BLOCKS, encrypt)(keys, next, words + 4 * at);
    }
    for (; at < count; at += ARS_WIDTH) {
        for (size_t i = 0; i < ARS_WIDTH; i++) {
            next[2 * i] = base + sb_quad_at(quads, at + i);
        }
        SB_PASTE(ARS_BLOCKS, encrypt)(keys, next, words + 4 * at);
    }
}

#undef ARS_WIDTH
#undef ARS_BLOCKS
#undef ARS_TARGET
#undef ARS_VECTOR
#undef ARS_STEP
