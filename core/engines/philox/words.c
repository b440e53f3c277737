/* What the philox engine's ops make of the planes of words. */
#include "core/engines/philox/philox.h"

const uint32_t *sb_plane_run(const sb_draw *draw, int plane, uint64_t first, size_t count,
                             sb_word_run *run) {
    size_t lead = first % 4, head = SB_MIN(count, SB_TILE - lead);
    sb_quads quads = sb_quads_over(first, head);
    sb_plane_words(draw, plane, &quads, run->words);
    if (head < count) {
        sb_plane_block(draw, plane, (first + head) / 4, run->words + SB_TILE);
    }
    return run->words + lead;
}

void sb_philox_integers(const sb_draw *draw, sb_range range, const sb_dtype *dtype,
                        const sb_quads *quads, void *out) {
    sb_draw randint = {.engine = draw->engine, .seed = draw->seed, .seed2 = draw->seed2};
    randint.dtype = randint.working = dtype;
    randint.low = range.least;
    randint.high = range.most + 1;
    SB_KERNEL(sb_randint)(&randint, quads, out);
}
