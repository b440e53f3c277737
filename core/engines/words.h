/* The random words of seedbed's own streams. Their ops, patches and checks reach words only by
 * these functions, so an engine with another source has them all. docs/stream.md defines the
 * planes. */
#ifndef SB_ENGINES_WORDS_H
#define SB_ENGINES_WORDS_H

#include "core/engines/engine.h"

/* A counter-based generator of four words a block. The counter is (block, stream). */
struct sb_word_source {
    void (*block)(uint64_t key, uint64_t stream, uint64_t block, uint32_t words[4]);
    /* Block `base + q` for each q of `quads`. It chooses its own kernel for the CPU. */
    void (*blocks)(uint64_t key, uint64_t stream, uint64_t base, const sb_quads *quads,
                   uint32_t *words);
};

/* The block number's top four bits choose a plane. */
#define SB_PLANE(number) ((uint64_t)(number) << 60)

#define SB_ROW_PLANE 5 /* and the next */
#define SB_PATCH_PLANE 7

static inline void sb_plane_block(const sb_draw *draw, int plane, uint64_t quad,
                                  uint32_t words[4]) {
    draw->engine->words->block(draw->seed, draw->seed2, SB_PLANE(plane) + quad, words);
}

/* One word per element of `quads`. */
static inline void sb_plane_words(const sb_draw *draw, int plane, const sb_quads *quads,
                                  uint32_t *words) {
    draw->engine->words->blocks(draw->seed, draw->seed2, SB_PLANE(plane), quads, words);
}

/* The seed2 of a stream of its own, for a row or a patch. */
static inline uint64_t sb_substream(const sb_draw *draw, int plane, uint64_t number) {
    uint32_t words[4];
    sb_plane_block(draw, plane, number, words);
    return (uint64_t)words[1] << 32 | words[0];
}

#endif
