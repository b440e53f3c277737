/* ARS on vectors of one or more blocks. Define ARS_BLOCKS, the function's name; ARS_TARGET, its
 * attribute; ARS_VECTOR; and ARS_STEP, as in core/isa/aes.h. */

#define ARS_WIDTH (sizeof(ARS_VECTOR) / 16) /* AES blocks in a vector */

ARS_TARGET static inline __attribute__((always_inline)) void
SB_PASTE(ARS_BLOCKS, encrypt)(const ARS_VECTOR *keys, ARS_VECTOR *x, size_t chains,
                              uint32_t *words) {
#pragma GCC unroll 8
    for (int step = 0; step <= ARS_ROUNDS; step++) {
#pragma GCC unroll 8
        for (size_t chain = 0; chain < chains; chain++) {
            ARS_STEP(x[chain], keys, step, ARS_ROUNDS)
        }
    }
#pragma GCC unroll 8
    for (size_t chain = 0; chain < chains; chain++) {
        memcpy(words + 4 * ARS_WIDTH * chain, &x[chain], sizeof *x);
    }
}

ARS_TARGET static void ARS_BLOCKS(uint64_t key, uint64_t stream, uint64_t base,
                                  const sb_quads *quads, uint32_t *words) {
    ARS_VECTOR keys[ARS_ROUNDS + 1], key_step, next, stride, x[ARS_CHAINS];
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
    const uint64_t *list = quads->list;
    size_t at = 0, count = quads->count;
    for (; !list && at + ARS_CHAINS * ARS_WIDTH <= count; at += ARS_CHAINS * ARS_WIDTH) {
#pragma GCC unroll 8
        for (size_t chain = 0; chain < ARS_CHAINS; chain++, next += stride) {
            x[chain] = next;
        }
        SB_PASTE(ARS_BLOCKS, encrypt)(keys, x, ARS_CHAINS, words + 4 * at);
    }
    for (; at < count; at += ARS_WIDTH) {
        x[0] = next;
        for (size_t i = 0; i < ARS_WIDTH; i++) {
            x[0][2 * i] = base + sb_quad_at(quads, at + i);
        }
        SB_PASTE(ARS_BLOCKS, encrypt)(keys, x, 1, words + 4 * at);
    }
}

#undef ARS_WIDTH
#undef ARS_BLOCKS
#undef ARS_TARGET
#undef ARS_VECTOR
#undef ARS_STEP
