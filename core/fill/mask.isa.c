#include "core/fill/mask.h"

#include "core/isa/vector.h"

void SB_HERE(sb_mask_of_ones)(const uint32_t *ones, size_t count, sb_mask *mask) {
    for (size_t word = 0; 64 * word < count; word++) {
        uint64_t bits = 0;
#pragma GCC unroll 16
        for (size_t i = 0; i < 64; i += SB_LANES) {
            bits |= (uint64_t)v_mask_bits((vi32)(v_load_u32(ones + 64 * word + i) << 31)) << i;
        }
        mask->words[word] = bits;
    }
}

size_t SB_HERE(sb_mask_count)(const sb_mask *mask) {
    size_t count = 0;
    for (size_t word = 0; word < SB_MASK_WORDS; word++) {
        count += (size_t)__builtin_popcountll(mask->words[word]);
    }
    return count;
}

/* A word's first few places are written whether it has them or not, which in a sparse mask spares a
 * branch that nothing could predict. */
void SB_HERE(sb_mask_list)(const sb_mask *mask, uint16_t *places) {
    const uint64_t last_bit = (uint64_t)1 << 63;
    for (size_t word = 0; word < SB_MASK_WORDS; word++) {
        uint64_t bits = mask->words[word];
        uint16_t *end = places + __builtin_popcountll(bits);
        do {
#pragma GCC unroll 3
            for (int i = 0; i < SB_MASK_LIST_SLACK; i++, bits &= bits - 1) {
                *places++ = (uint16_t)(64 * word + (size_t)__builtin_ctzll(bits | last_bit));
            }
        } while (bits);
        places = end;
    }
}

/* SB_LANES elements of up to four bytes, by the low bits of `bits`. */
SB_INLINE void blend(size_t size, uint64_t bits, const char *from, char *to) {
    vi32 marked = (v_splat_u32((uint32_t)bits) & v_splat_u32(1) << v_lane_numbers()) != 0;
    if (size == 4) {
        v_store_u32(to, v_select_u32(marked, v_load_u32(from), v_load_u32(to)));
    } else if (size == 2) {
        v_store_low16(to, v_select_u32(marked, v_load_u16(from), v_load_u16(to)));
    } else {
        v_store_low8(to, v_select_u32(marked, v_load_u8(from), v_load_u8(to)));
    }
}

SB_INLINE void copy_marked(size_t size, const sb_mask *mask, size_t count, const char *from,
                           char *to) {
    for (size_t word = 0; 64 * word < count; word++, from += 64 * size, to += 64 * size) {
        uint64_t bits = mask->words[word];
        if (bits && size <= 4 && 64 * word + 64 <= count) {
#pragma GCC unroll 4
            for (size_t i = 0; i < 64; i += SB_LANES) {
                blend(size, bits >> i, from + i * size, to + i * size);
            }
        } else if (bits == UINT64_MAX) {
            memcpy(to, from, 64 * size);
        } else {
            for (; bits; bits &= bits - 1) {
                size_t at = (size_t)__builtin_ctzll(bits) * size;
                memcpy(to + at, from + at, size);
            }
        }
    }
}

void SB_HERE(sb_mask_copy)(const sb_mask *mask, size_t size, size_t count, const void *from,
                           void *to) {
    SB_WITH_CONSTANT_SIZE(size, copy_marked, mask, count, from, to);
}
