#include "core/plan/packed.h"

#include <stdlib.h>

#define WORDS (sizeof(sb_draw) / sizeof(uint64_t))

typedef union {
    sb_draw draw;
    uint64_t words[WORDS];
} draw_words;

struct sb_packed_draw {
    uint8_t is_kept[(WORDS + 7) / 8]; /* a bit for each word */
    uint8_t count;
    uint64_t kept[];
};
_Static_assert(WORDS <= UINT8_MAX, "the count fits");

size_t sb_packed_bytes(const sb_packed_draw *packed) {
    return sizeof *packed + packed->count * sizeof(uint64_t);
}

sb_packed_draw *sb_draw_pack(const sb_draw *draw) {
    draw_words whole = {*draw};
    sb_packed_draw head = {0};
    for (size_t i = 0; i < WORDS; i++) {
        if (whole.words[i]) {
            head.is_kept[i / 8] |= (uint8_t)(1 << i % 8);
            whole.words[head.count++] = whole.words[i];
        }
    }
    sb_packed_draw *packed = malloc(sb_packed_bytes(&head));
    if (packed) {
        *packed = head;
        memcpy(packed->kept, whole.words, head.count * sizeof(uint64_t));
    }
    return packed;
}

sb_draw sb_draw_unpack(const sb_packed_draw *packed) {
    draw_words whole;
    const uint64_t *next = packed->kept;
    for (size_t i = 0; i < WORDS; i++) {
        whole.words[i] = packed->is_kept[i / 8] >> i % 8 & 1 ? *next++ : 0;
    }
    return whole.draw;
}
