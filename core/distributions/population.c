#include "core/distributions/population.h"

#include <string.h>

/* The draw's dtype takes 4 or 8 bytes. */
static void store(const sb_draw *draw, const uint64_t *indices, size_t count, void *out) {
    for (size_t i = 0; i < count; i++) {
        uint64_t code = draw->values ? draw->values[indices[i]] : indices[i];
        if (draw->dtype->size == sizeof code) {
            memcpy((uint64_t *)out + i, &code, sizeof code);
        } else {
            memcpy((uint32_t *)out + i, &(uint32_t){(uint32_t)code}, sizeof(uint32_t));
        }
    }
}

void sb_population_next(sb_walk *walk, size_t count, void *out) {
    store(walk->draw, (const uint64_t *)walk->scratch + walk->position, count, out);
}

void sb_population_pick(sb_walk *walk, void (*pick)(sb_walk *, size_t, uint64_t *), size_t count,
                        void *out) {
    uint64_t indices[SB_TILE];
    pick(walk, count, indices);
    store(walk->draw, indices, count, out);
}
