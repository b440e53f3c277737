#include "core/engines/jax/integers.h"

#include "core/distributions/remainder.h"

typedef struct {
    sb_jax_key upper_key, lower_key;
    sb_divisor span;
    uint32_t upper_weight, low;
} randint_params;

void sb_jax_integers_prepare(sb_draw *draw, sb_jax_key key, uint32_t low, uint32_t span) {
    uint32_t root = 65536 % span;
    *SB_PARAMS(randint_params, draw) = (randint_params){
        .upper_key = sb_jax_split(key, 2, 0),
        .lower_key = sb_jax_split(key, 2, 1),
        .span = sb_divisor_of(span),
        /* Meant as 2^32 mod span, but the square wraps to 0 for spans above 65536. */
        .upper_weight = root * root % span,
        .low = low,
    };
}

void sb_jax_integers_fill(const sb_draw *draw, const sb_quads *quads, void *out) {
    randint_params p = *SB_PARAMS(const randint_params, draw);
    size_t count = 4 * quads->count;
    uint32_t *words = out;
    sb_jax_words(p.lower_key, draw->count, 32, quads, words);
    if (p.upper_weight != 0) {
        uint32_t upper[SB_TILE];
        sb_jax_words(p.upper_key, draw->count, 32, quads, upper);
        for (size_t i = 0; i < count; i++) {
            words[i] =
                sb_remainder(upper[i], p.span) * p.upper_weight + sb_remainder(words[i], p.span);
        }
    }
    for (size_t i = 0; i < count; i++) {
        words[i] = p.low + sb_remainder(words[i], p.span);
    }
}
