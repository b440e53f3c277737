/* What the philox engine's ops make of the planes of words. */
#include "core/engines/philox/philox.h"
#include "core/platform/gnu_strings.h"

#include <string.h>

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

void sb_philox_bytes(const sb_draw *draw, uint64_t offset, size_t size, void *out) {
    /* Whole batches of blocks go straight to the output. */
    const size_t batch = (size_t)16 * SB_QUAD_MULTIPLE;
    while (size >= batch && offset % 16 == 0 && (uintptr_t)out % 4 == 0) {
        size_t length = SB_MIN(size / batch * batch, (size_t)4 * SB_TILE);
        sb_plane_words(draw, 0, &(sb_quads){.first = offset / 16, .count = length / 16}, out);
        out = (char *)out + length;
        offset += length;
        size -= length;
    }
    sb_word_run run;
    for (size_t length; size; size -= length, offset += length) {
        size_t lead = offset % 16;
        length = SB_MIN(size, (size_t)4 * SB_TILE - lead);
        if (lead + length <= 16) {
            sb_plane_block(draw, 0, offset / 16, run.words);
        } else {
            sb_plane_run(draw, 0, offset / 16 * 4, (lead + length + 3) / 4, &run);
        }
        out = sb_mempcpy(out, (char *)run.words + lead, length);
    }
}

void sb_philox_integers(const sb_draw *draw, sb_range range, const sb_dtype *dtype,
                        const sb_quads *quads, void *out) {
    sb_draw randint = {.engine = draw->engine, .seed = draw->seed, .seed2 = draw->seed2};
    randint.dtype = randint.working = dtype;
    randint.low = range.least;
    randint.high = range.most + 1;
    SB_KERNEL(sb_randint)(&randint, quads, out);
}
