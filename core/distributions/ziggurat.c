/* A word holds the layer in its low 8 bits, then the sign, then the magnitude. */
#include "core/distributions/ziggurat.h"

#include "core/engine.h"

#include <math.h>
#include <string.h>

#define TAIL_START 0x1.d3bb48209ad33p+1
#define TAIL_START_INVERSE 0x1.183aa6c20e8c1p-2
#define LAYERS 256
#define SIGN_BIT 0x100

static const struct {
    uint64_t threshold;
    double width, density;
} layers_f64[LAYERS] = {
#define LAYER(k, w, f) {k, w, f},
#include "core/distributions/ziggurat.def"
#undef LAYER
};

/* The same table, rounded for magnitudes of 23 bits. */
static const struct {
    uint32_t threshold;
    float width, density;
} layers_f32[LAYERS] = {
#define LAYER(k, w, f) {((uint64_t)(k) + (1 << 28)) >> 29, (float)((w)*0x1p29), (float)(f)},
#include "core/distributions/ziggurat.def"
#undef LAYER
};

/* Every value takes a word or more, so as many words as values remain may be drawn ahead. */
typedef struct {
    sb_pcg64 *pcg;
    bool single;
    size_t used, count;
    union {
        uint32_t halves[SB_TILE];
        uint64_t words[SB_TILE];
    };
} supply;

static void restock(supply *from, size_t count) {
    if (from->used < from->count) {
        return;
    }
    from->used = 0;
    from->count = count;
    if (from->single) {
        sb_pcg64_halves(from->pcg, count, from->halves);
    } else {
        sb_pcg64_words(from->pcg, count, from->words);
    }
}

static uint64_t next_word(supply *from) {
    restock(from, 1);
    size_t at = from->used++;
    return from->single ? from->halves[at] : from->words[at];
}

static double next_unit(supply *from) {
    uint64_t word = next_word(from);
    return from->single ? (double)(word >> 8) * 0x1p-24 : (double)(word >> 11) * 0x1p-53;
}

/* One operation on floats, done in double and rounded again, gives the float result. */
static double rounded(const supply *from, double value) {
    return from->single ? (float)value : value;
}

static double next_exponential(supply *from) {
    double unit = next_unit(from);
    return from->single ? -log1pf((float)-unit) : -log1p(-unit);
}

static double tail(supply *from) {
    for (;;) {
        double excess = rounded(from, rounded(from, TAIL_START_INVERSE) * next_exponential(from));
        if (2 * next_exponential(from) > rounded(from, excess * excess)) {
            return rounded(from, rounded(from, TAIL_START) + excess);
        }
    }
}

static double density(const supply *from, size_t layer) {
    return from->single ? layers_f32[layer].density : layers_f64[layer].density;
}

/* Takes a word that is not accepted at once. Returns false if it is rejected. */
static bool beyond_threshold(supply *from, double *value) {
    uint64_t word = next_word(from);
    size_t layer = word % LAYERS;
    uint64_t magnitude = word >> 9 & (((uint64_t)1 << 52) - 1);
    if (layer == 0) {
        *value = magnitude & SIGN_BIT ? -tail(from) : tail(from);
        return true;
    }
    double width = from->single ? layers_f32[layer].width : layers_f64[layer].width;
    double x = rounded(from, (double)magnitude * width);
    double bottom = density(from, layer), rise = rounded(from, density(from, layer - 1) - bottom);
    *value = word & SIGN_BIT ? -x : x;
    return rounded(from, rounded(from, rise * next_unit(from)) + bottom) < exp(-0.5 * x * x);
}

/* These write values until a word is not accepted at once, and return how many. */
static size_t run_f32(const uint32_t *words, size_t count, float *out) {
    for (size_t i = 0; i < count; i++) {
        uint32_t word = words[i], magnitude = word >> 9, bits;
        if (magnitude >= layers_f32[word % LAYERS].threshold) {
            return i;
        }
        float x = (float)(int32_t)magnitude * layers_f32[word % LAYERS].width;
        memcpy(&bits, &x, sizeof bits);
        bits |= (word & SIGN_BIT) << 23;
        memcpy(out + i, &bits, sizeof bits);
    }
    return count;
}

static size_t run_f64(const uint64_t *words, size_t count, double *out) {
    for (size_t i = 0; i < count; i++) {
        uint64_t word = words[i], magnitude = word << 3 >> 12, bits;
        if (magnitude >= layers_f64[word % LAYERS].threshold) {
            return i;
        }
        double x = (double)(int64_t)magnitude * layers_f64[word % LAYERS].width;
        memcpy(&bits, &x, sizeof bits);
        bits |= (word & SIGN_BIT) << 55;
        memcpy(out + i, &bits, sizeof bits);
    }
    return count;
}

static void fill(sb_pcg64 *pcg, bool single, size_t count, void *out) {
    float *singles = out;
    double *doubles = out;
    supply from;
    from.pcg = pcg;
    from.single = single;
    from.used = from.count = 0;
    for (size_t done = 0; done < count;) {
        restock(&from, count - done);
        size_t left = from.count - from.used;
        size_t run = single ? run_f32(from.halves + from.used, left, singles + done)
                            : run_f64(from.words + from.used, left, doubles + done);
        from.used += run;
        done += run;
        double value;
        if (run == left || !beyond_threshold(&from, &value)) {
            continue;
        }
        if (single) {
            singles[done++] = (float)value;
        } else {
            doubles[done++] = value;
        }
    }
}

void sb_ziggurat_f32(sb_pcg64 *pcg, size_t count, float *out) {
    fill(pcg, true, count, out);
}

void sb_ziggurat_f64(sb_pcg64 *pcg, size_t count, double *out) {
    fill(pcg, false, count, out);
}
