/* CPython's random module after random.seed, with one call for each element. */
#include "core/distributions/distinct.h"
#include "core/distributions/line.h"
#include "core/distributions/shuffle.h"
#include "core/distributions/unit_doubles.h"
#include "core/distributions/weighted.h"
#include "core/engines/engine.h"
#include "core/generators/mt19937.h"
#include "core/generators/wide_seed.h"
#include "core/math/libm.h"

#include <math.h>
#include <string.h>

#define PAIRS_AT_ONCE ((size_t)128)

typedef struct {
    sb_mt19937 mt;
    bool holds_sine; /* the second value of gauss's last pair */
    double sine;
} python_generator;

static sb_mt19937 *mt_of(const sb_walk *walk) {
    return &((python_generator *)walk->generator)->mt;
}

static void seed_generator(void *state, const sb_draw *draw) {
    python_generator *generator = state;
    sb_wide_integer seed = sb_seed_entry(draw, 0);
    sb_mt19937_seed_with_key(&generator->mt, seed.words, sb_word_count(&seed));
    sb_mt19937_skip(&generator->mt, draw->offset);
    generator->holds_sine = draw->has_spare;
    generator->sine = draw->spare;
}

static sb_position tell(const void *state) {
    const python_generator *generator = state;
    return (sb_position){sb_mt19937_tell(&generator->mt), generator->holds_sine, generator->sine};
}

/* random.random */
static void draw_units(void *generator, size_t count, void *units) {
    SB_KERNEL(sb_mt19937_words)(&((python_generator *)generator)->mt, 2 * count, units);
    SB_KERNEL(sb_unit_doubles)(SB_TOP_27_THEN_26, count, units);
}

static void next_uniform(sb_walk *walk, size_t count, void *out) {
    double low = walk->draw->attr[SB_LOW], high = walk->draw->attr[SB_HIGH];
    draw_units(walk->generator, count, out);
    SB_KERNEL(sb_apply_line_f64)((sb_line){high - low, low}, count, out);
}

static uint64_t skip_uniform(sb_walk *walk, uint64_t count) {
    sb_mt19937_skip(mt_of(walk), 2 * count);
    return count;
}

/* Python would go on to make NaNs, whose bits depend on the CPU. */
static bool prepare_normal(sb_draw *draw, sb_error *error) {
    draw->mostly_scalar = true;
    return sb_check_attr_finite(draw, SB_MEAN, error) && sb_check_attr_finite(draw, SB_STD, error);
}

/* Box-Muller: the angle is drawn first, and the cosine is given first. */
static void draw_pairs(const sb_walk *walk, size_t pairs, double *normals) {
    double angles[PAIRS_AT_ONCE], rests[PAIRS_AT_ONCE], logs[PAIRS_AT_ONCE];
    double sines[PAIRS_AT_ONCE], cosines[PAIRS_AT_ONCE];
    draw_units(walk->generator, 2 * pairs, normals);
#pragma omp simd
    for (size_t i = 0; i < pairs; i++) {
        angles[i] = normals[2 * i] * (2 * M_PI);
        rests[i] = 1 - normals[2 * i + 1];
    }
    sb_log_each(pairs, rests, logs);
    sb_sincos_each(pairs, angles, sines, cosines);
    for (size_t i = 0; i < pairs; i++) {
        double radius = sqrt(-2 * logs[i]);
        normals[2 * i] = cosines[i] * radius;
        normals[2 * i + 1] = sb_sin_from_sincos(angles[i], sines[i]) * radius;
    }
}

static void next_normal(sb_walk *walk, size_t count, void *out) {
    python_generator *generator = walk->generator;
    double mean = walk->draw->attr[SB_MEAN], std = walk->draw->attr[SB_STD];
    double *values = out;
    if (count > 0 && generator->holds_sine) {
        *values++ = mean + generator->sine * std;
        generator->holds_sine = false;
        count--;
    }
    for (size_t done = 0; done < count; done += 2 * PAIRS_AT_ONCE) {
        size_t wanted = SB_MIN(count - done, 2 * PAIRS_AT_ONCE);
        double normals[2 * PAIRS_AT_ONCE];
        draw_pairs(walk, (wanted + 1) / 2, normals);
#pragma omp simd
        for (size_t i = 0; i < wanted; i++) {
            values[done + i] = mean + normals[i] * std;
        }
        generator->holds_sine = wanted % 2;
        generator->sine = normals[(wanted - 1) | 1];
    }
}

/* Every pair takes four words, so all but the last can be jumped. */
static uint64_t skip_normal(sb_walk *walk, uint64_t count) {
    python_generator *generator = walk->generator;
    uint64_t fresh = count - generator->holds_sine;
    generator->holds_sine = false;
    sb_mt19937_skip(&generator->mt, fresh / 2 * 4);
    double dropped;
    next_normal(walk, fresh % 2, &dropped);
    return count;
}

static uint64_t jump_work(const sb_draw *draw, uint64_t count) {
    (void)draw;
    return sb_mt19937_skip_work(2 * count);
}

/* Python takes as many bits as the bound itself has, so half of all tries fail for a power of two.
 * The first word is the lowest, and the last gives its top bits. */
static uint32_t below_narrow(sb_mt19937 *mt, uint32_t bound) {
    for (int unused = __builtin_clz(bound);;) {
        uint32_t value = sb_mt19937_next(mt) >> unused;
        if (value < bound) {
            return value;
        }
    }
}

static uint64_t below_wide(sb_mt19937 *mt, sb_uint128 bound) {
    int last = bound >> 64 ? 64 : 32, unused = __builtin_clz((uint32_t)(bound >> last));
    for (;;) {
        sb_uint128 value = 0;
        for (int place = 0; place <= last; place += 32) {
            value |= (sb_uint128)(sb_mt19937_next(mt) >> (place == last ? unused : 0)) << place;
        }
        if (value < bound) {
            return (uint64_t)value;
        }
    }
}

static void next_randint(sb_walk *walk, size_t count, void *out) {
    sb_uint128 range = (sb_uint128)(walk->draw->high - walk->draw->low);
    uint64_t low = (uint64_t)walk->draw->low, *values = out;
    for (size_t i = 0; i < count; i++) {
        values[i] = low + (range <= UINT32_MAX ? below_narrow(mt_of(walk), (uint32_t)range)
                                               : below_wide(mt_of(walk), range));
    }
}

/* From the last position down, each swaps with itself or an earlier one. */
static bool choose_swaps(sb_walk *walk, uint64_t done, sb_swaps *swaps) {
    uint32_t position = (uint32_t)(walk->draw->count - 1 - done);
    swaps->first = position;
    swaps->downwards = true;
    swaps->count = SB_MIN(position, SB_TILE);
    for (size_t i = 0; i < swaps->count; i++) {
        swaps->partners[i] = below_narrow(mt_of(walk), position-- + 1);
    }
    return position == 0;
}

static bool build_permutation(sb_walk *walk) {
    return sb_shuffle_build(walk, choose_swaps);
}

static uint64_t below(sb_walk *walk, uint64_t bound) {
    return bound <= UINT32_MAX ? below_narrow(mt_of(walk), (uint32_t)bound)
                               : below_wide(mt_of(walk), bound);
}

static bool prepare_choice(sb_draw *draw, sb_error *error) {
    if (draw->weights) {
        return sb_fail(error, "attrs.weights", "random.choice takes no weights; op choices does");
    }
    return draw->integer[SB_REPLACE] ||
           sb_fail(error, "attrs.replace", "random.choice always replaces; op sample does not");
}

static void pick_choice(sb_walk *walk, size_t count, uint64_t *indices) {
    for (size_t i = 0; i < count; i++) {
        indices[i] = below(walk, sb_population(walk->draw));
    }
}

static void next_choice(sb_walk *walk, size_t count, void *out) {
    sb_population_pick(walk, pick_choice, count, out);
}

static const sb_weighing weighing = {draw_units, .scales_units = true};

static bool prepare_choices(sb_draw *draw, sb_error *error) {
    (void)error;
    sb_weighted_prepare(draw);
    return true;
}

static bool build_choices(sb_walk *walk) {
    return sb_weighted_build(walk, weighing);
}

static void pick_choices(sb_walk *walk, size_t count, uint64_t *indices) {
    if (sb_draw_has_weights(walk->draw)) {
        sb_weighted_pick(walk, weighing, count, indices);
        return;
    }
    draw_units(walk->generator, count, indices);
    for (size_t i = 0; i < count; i++) {
        double unit;
        memcpy(&unit, &indices[i], sizeof unit);
        indices[i] = (uint64_t)(unit * (double)sb_population(walk->draw));
    }
}

static void next_choices(sb_walk *walk, size_t count, void *out) {
    sb_population_pick(walk, pick_choices, count, out);
}

static bool prepare_sample(sb_draw *draw, sb_error *error) {
    (void)error;
    sb_distinct_prepare(draw);
    return true;
}

/* Python copies the population if that takes less room than a set of the picks would. */
static bool build_sample(sb_walk *walk) {
    uint64_t count = walk->draw->count, table = count > 5;
    while (table && table < 3 * count) {
        table *= 4;
    }
    bool copies = sb_population(walk->draw) <= 21 + table;
    return sb_distinct_build(walk, copies ? SB_FROM_POOL : SB_BY_REJECTION, below);
}

#define POPULATION .dtypes = SB_POPULATION_DTYPES, .default_dtype = SB_INT64
#define REALS                                                                                      \
    .dtypes = SB_ONLY(FLOAT64), .default_dtype = SB_FLOAT64, .slice_cost = SB_SLICE_JUMP,          \
    .skip_work = jump_work

static const sb_sampler samplers[] = {
    {
        .op = SB_OP_UNIFORM,
        REALS,
        .call = "[random.uniform({low}, {high}) for _ in range({n})]",
        .note = "random.random is the defaults. high may lie below low.",
        .prepare = sb_check_finite_span,
        .next = next_uniform,
        .skip = skip_uniform,
    },
    {
        .op = SB_OP_NORMAL,
        REALS,
        .libm_dtypes = SB_ONLY(FLOAT64),
        .call = "[random.gauss({mean}, {std}) for _ in range({n})]",
        .note = "random.normalvariate is another stream.",
        .prepare = prepare_normal,
        .next = next_normal,
        .skip = skip_normal,
    },
    {
        .op = SB_OP_RANDINT,
        .dtypes = SB_INTEGERS,
        .default_dtype = SB_INT64,
        .working = &sb_dtypes[SB_INT64],
        .slice_cost = SB_SLICE_REPLAY,
        .call = "[random.randrange({low}, {high}) for _ in range({n})]",
        .note = "With a and b it is random.randint, which includes b.",
        .next = next_randint,
    },
    {
        .op = SB_OP_PERMUTATION,
        .dtypes = SB_ONLY(INT32) | SB_ONLY(INT64),
        .default_dtype = SB_INT64,
        .call = "(order := list(range({n})), random.shuffle(order))[0]",
        .prepare = sb_shuffle_prepare,
        .build = build_permutation,
        .next = sb_shuffle_next,
        SB_BUILT_WHOLE,
    },
    {
        .op = SB_OP_CHOICE,
        POPULATION,
        .takes = SB_TAKES_POPULATION,
        .slice_cost = SB_SLICE_REPLAY,
        .call = "[random.choice({population}) for _ in range({n})]",
        .prepare = prepare_choice,
        .next = next_choice,
    },
    {
        .op = SB_OP_CHOICES,
        POPULATION,
        .takes = SB_POPULATION_TAKES,
        .slice_cost = SB_SLICE_JUMP,
        .call = "random.choices({population}, {weights}, k={n})",
        .prepare = prepare_choices,
        .build = build_choices,
        .next = next_choices,
        .skip = skip_uniform,
        .skip_work = jump_work,
    },
    {
        .op = SB_OP_SAMPLE,
        POPULATION,
        .takes = SB_TAKES_POPULATION,
        .call = "random.sample({population}, {n})",
        .prepare = prepare_sample,
        .build = build_sample,
        .next = sb_population_next,
        SB_BUILT_WHOLE,
    },
};

const sb_engine sb_engine_python = {
    .name = "python",
    .aliases = "cpython",
    .reference = "CPython 3.11",
    .seeding = "random.seed({seed})",
    .quirks = "Also random.Random(seed). The seed's sign is dropped. The second value of a gauss "
              "pair waits for the next normal draw.",
    .stream_version = 1,
    .seed_forms = SB_SEED_WIDE | SB_SEED_SIGNED,
    .takes_after = true,
    .takes_offset = true,
    .takes_spare = true,
    .cast = &sb_cast_numpy,
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
    .generator_size = sizeof(python_generator),
    .seed_generator = seed_generator,
    .tell = tell,
};
