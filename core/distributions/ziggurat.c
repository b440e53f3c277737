/* A word picks a layer and a magnitude within it. Most magnitudes lie below the layer's threshold,
 * and give their value at once. */
#include "core/distributions/ziggurat.h"

#include "core/math/libm.h"

#include <math.h>

#define LAYERS 256
#define NORMAL_TAIL 0x1.d3bb48209ad33p+1
#define NORMAL_TAIL_INVERSE 0x1.183aa6c20e8c1p-2
#define EXPONENTIAL_TAIL 0x1.ec9d9297ebb83p+2
/* For a normal, a word holds the layer in its low 8 bits, then the sign, then the magnitude. */
#define SIGN_BIT 0x100

typedef struct {
    uint64_t threshold;
    double width, density;
} layer_f64;

/* The same layer, rounded for magnitudes of 23 bits. */
typedef struct {
    uint32_t threshold;
    float width, density;
} layer_f32;

#define LAYER(k, w, f) {k, w, f},
#define ODD_LAYER(k, w, f, w32, f32) LAYER(k, w, f)
static const layer_f64 normal_f64[LAYERS] = {
#include "core/distributions/ziggurat_normal.def"
};
static const layer_f64 exponential_f64[LAYERS] = {
#include "core/distributions/ziggurat_exponential.def"
};
#undef LAYER
#undef ODD_LAYER

#define LAYER(k, w, f) {((uint64_t)(k) + (1 << 28)) >> 29, (float)((w)*0x1p29), (float)(f)},
static const layer_f32 normal_f32[LAYERS] = {
#include "core/distributions/ziggurat_normal.def"
};
#undef LAYER

#define ODD_LAYER(k, w, f, w32, f32)                                                               \
    {((uint64_t)(k) + (1 << 29)) >> 30, (float)(w32), (float)(f32)},
#define LAYER(k, w, f) ODD_LAYER(k, w, f, (w)*0x1p30, f)
static const layer_f32 exponential_f32[LAYERS] = {
#include "core/distributions/ziggurat_exponential.def"
};
#undef LAYER
#undef ODD_LAYER

/* Every value takes a word or more, so as many words as values remain may be drawn ahead. */
typedef struct {
    sb_pcg64 *pcg;
    bool single;
    const layer_f32 *layers_f32;
    const layer_f64 *layers_f64;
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
    return from->single ? -sb_log1pf((float)-unit) : -sb_log1p(-unit);
}

static double across(const supply *from, size_t layer, uint64_t magnitude) {
    double width = from->single ? from->layers_f32[layer].width : from->layers_f64[layer].width;
    return rounded(from, (double)magnitude * width);
}

static double density(const supply *from, size_t layer) {
    return from->single ? from->layers_f32[layer].density : from->layers_f64[layer].density;
}

static double next_height(supply *from, size_t layer) {
    double bottom = density(from, layer), rise = rounded(from, density(from, layer - 1) - bottom);
    return rounded(from, rounded(from, rise * next_unit(from)) + bottom);
}

static double normal_tail(supply *from) {
    for (;;) {
        double excess = rounded(from, rounded(from, NORMAL_TAIL_INVERSE) * next_exponential(from));
        if (2 * next_exponential(from) > rounded(from, excess * excess)) {
            return rounded(from, rounded(from, NORMAL_TAIL) + excess);
        }
    }
}

/* These two take a word that is not accepted at once. They return false if it is rejected. */
static bool doubtful_normal(supply *from, double *value) {
    uint64_t word = next_word(from);
    size_t layer = word % LAYERS;
    uint64_t magnitude = word >> 9 & (((uint64_t)1 << 52) - 1);
    if (layer == 0) {
        *value = magnitude & SIGN_BIT ? -normal_tail(from) : normal_tail(from);
        return true;
    }
    double x = across(from, layer, magnitude);
    *value = word & SIGN_BIT ? -x : x;
    return next_height(from, layer) < sb_exp(-0.5 * x * x);
}

static bool doubtful_exponential(supply *from, double *value) {
    uint64_t word = next_word(from) >> (from->single ? 1 : 3);
    size_t layer = word % LAYERS;
    if (layer == 0) {
        *value = rounded(from, rounded(from, EXPONENTIAL_TAIL) + next_exponential(from));
        return true;
    }
    *value = across(from, layer, word / LAYERS);
    return next_height(from, layer) < (from->single ? sb_expf((float)-*value) : sb_exp(-*value));
}

/* These write values until a word is not accepted at once, and return how many. */
static size_t normal_run_f32(const uint32_t *words, size_t count, float *out) {
    static const float signs[] = {1, -1};
    for (size_t i = 0; i < count; i++) {
        const layer_f32 *layer = &normal_f32[words[i] % LAYERS];
        uint32_t magnitude = words[i] >> 9;
        if (magnitude >= layer->threshold) {
            return i;
        }
        out[i] = (float)(int32_t)magnitude * layer->width * signs[words[i] / SIGN_BIT % 2];
    }
    return count;
}

static size_t normal_run_f64(const uint64_t *words, size_t count, double *out) {
    static const double signs[] = {1, -1};
    for (size_t i = 0; i < count; i++) {
        const layer_f64 *layer = &normal_f64[words[i] % LAYERS];
        uint64_t magnitude = words[i] << 3 >> 12;
        if (magnitude >= layer->threshold) {
            return i;
        }
        out[i] = (double)(int64_t)magnitude * layer->width * signs[words[i] / SIGN_BIT % 2];
    }
    return count;
}

static size_t exponential_run_f32(const uint32_t *words, size_t count, float *out) {
    for (size_t i = 0; i < count; i++) {
        const layer_f32 *layer = &exponential_f32[(words[i] >> 1) % LAYERS];
        if (words[i] >> 9 >= layer->threshold) {
            return i;
        }
        out[i] = (float)(int32_t)(words[i] >> 9) * layer->width;
    }
    return count;
}

static size_t exponential_run_f64(const uint64_t *words, size_t count, double *out) {
    for (size_t i = 0; i < count; i++) {
        const layer_f64 *layer = &exponential_f64[(words[i] >> 3) % LAYERS];
        if (words[i] >> 11 >= layer->threshold) {
            return i;
        }
        out[i] = (double)(int64_t)(words[i] >> 11) * layer->width;
    }
    return count;
}

typedef struct {
    const layer_f32 *layers_f32;
    const layer_f64 *layers_f64;
    size_t (*run_f32)(const uint32_t *words, size_t count, float *out);
    size_t (*run_f64)(const uint64_t *words, size_t count, double *out);
    bool (*doubtful)(supply *from, double *value);
} ziggurat;

static const ziggurat normal = {normal_f32, normal_f64, normal_run_f32, normal_run_f64,
                                doubtful_normal};
static const ziggurat exponential = {exponential_f32, exponential_f64, exponential_run_f32,
                                     exponential_run_f64, doubtful_exponential};

/* Each caller below has a whole copy of its own, in which `curve` and `single` are constants. */
static inline void fill(const ziggurat *curve, sb_pcg64 *pcg, bool single, size_t count,
                        void *out) {
    float *singles = out;
    double *doubles = out;
    supply from;
    from.pcg = pcg;
    from.single = single;
    from.layers_f32 = curve->layers_f32;
    from.layers_f64 = curve->layers_f64;
    from.used = from.count = 0;
    for (size_t done = 0; done < count;) {
        restock(&from, count - done);
        size_t left = from.count - from.used;
        size_t run = single ? curve->run_f32(from.halves + from.used, left, singles + done)
                            : curve->run_f64(from.words + from.used, left, doubles + done);
        from.used += run;
        done += run;
        double value;
        if (run == left || !curve->doubtful(&from, &value)) {
            continue;
        }
        if (single) {
            singles[done++] = (float)value;
        } else {
            doubles[done++] = value;
        }
    }
}

__attribute__((flatten)) void sb_ziggurat_normals_f32(sb_pcg64 *pcg, size_t count, float *out) {
    fill(&normal, pcg, true, count, out);
}

__attribute__((flatten)) void sb_ziggurat_normals_f64(sb_pcg64 *pcg, size_t count, double *out) {
    fill(&normal, pcg, false, count, out);
}

__attribute__((flatten)) void sb_ziggurat_exponentials_f32(sb_pcg64 *pcg, size_t count,
                                                           float *out) {
    fill(&exponential, pcg, true, count, out);
}

__attribute__((flatten)) void sb_ziggurat_exponentials_f64(sb_pcg64 *pcg, size_t count,
                                                           double *out) {
    fill(&exponential, pcg, false, count, out);
}
