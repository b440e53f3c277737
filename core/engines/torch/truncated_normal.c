/* nn.init.trunc_normal_, by rejection. Each round draws whole tensors, and every element that is
 * still open takes the candidate at its own index, until none is open.
 *
 * Where the bounds hold over 0.3 of the normal, a round is one normal tensor. Otherwise it is a
 * tensor uniform between the bounds, then one of unit draws to hold against the density. */
#include "core/engines/torch/torch.h"
#include "core/math/libm.h"

#include <math.h>
#include <string.h>

#define NORMAL_CANDIDATES_ABOVE 0.3
#define MOST_ROUNDS 1048576
/* With probability exp(-MARGIN), a draw needs more rounds than estimated. It still finishes. */
#define MARGIN 20
/* What it costs to judge one candidate, and to pass through a tensor however small. */
#define WORK_PER_NORMAL_CANDIDATE 2
#define WORK_PER_UNIFORM_CANDIDATE 16
#define WORK_PER_PASS 64
#define WORK_PER_PAIRED_NORMAL 16

typedef enum { NORMAL_CANDIDATES, UNIFORM_CANDIDATES, UNIT_DRAWS } pass_kind;

typedef struct {
    sb_torch_normal_params normal;
    pass_kind first_pass;
    double low, high; /* in the dtype */
    sb_torch_interval candidates, units;
    double mean, std, log_peak; /* as the density's arithmetic takes them */
} truncated_params;

/* One bit per element of a tile. */
typedef struct {
    uint64_t bits[SB_TILE / 64];
} open_set;

typedef struct {
    sb_walk pass; /* through the tensor being drawn */
    pass_kind kind;
    uint64_t closed;
    open_set open[]; /* per tile, and then the values */
} workspace;

static uint64_t tile_count(const sb_draw *draw) {
    return (draw->count + SB_TILE - 1) / SB_TILE;
}

static char *values_of(const sb_walk *walk) {
    return (char *)(((workspace *)walk->scratch)->open + tile_count(walk->draw));
}

/* Each step is a tensor operation of its own, so each rounds to the dtype. */
static double log_density(const sb_draw *draw, double x) {
    const truncated_params *params = SB_PARAMS(const truncated_params, draw);
    const sb_dtype *dtype = draw->dtype;
    double z = sb_dtype_round(dtype, sb_dtype_round(dtype, x - params->mean) / params->std);
    double exponent = sb_dtype_round(dtype, sb_dtype_round(dtype, z * z) * -0.5);
    return sb_dtype_round(dtype, exponent - params->log_peak);
}

static bool inside(const truncated_params *params, double x) {
    return x >= params->low && x <= params->high;
}

/* The acceptance rates are summed over the rounded candidates, not taken from the distribution:
 * rounding can leave no acceptable candidate, and PyTorch then never returns. */
static double normal_acceptance(const sb_draw *draw) {
    double mean = draw->attr[SB_MEAN], std = draw->attr[SB_STD], sum = 0;
    if (!SB_PARAMS(const truncated_params, draw)->normal.in_pairs) {
        mean = sb_torch_working(draw->dtype, mean);
        std = sb_torch_working(draw->dtype, std);
    }
    for (int eighths = -32; eighths <= 32; eighths++) {
        double z = eighths / 8.0;
        double x = sb_dtype_round(draw->dtype, fma(z, std, mean));
        sum += inside(SB_PARAMS(const truncated_params, draw), x) ? sb_exp(-0.5 * z * z) : 0;
    }
    return sum / 8 / sqrt(SB_TORCH_TAU);
}

static double acceptance_at(const sb_draw *draw, double unit) {
    const sb_torch_interval *interval = &SB_PARAMS(const truncated_params, draw)->candidates;
    double x = sb_torch_working(draw->dtype, fma(unit, interval->span, interval->low));
    x = sb_dtype_round(draw->dtype, x < interval->limit ? x : interval->low);
    double log_ratio = log_density(draw, x);
    return log_ratio < 0 ? sb_exp(log_ratio) : 1;
}

/* A lower sum, on cells that shrink towards both bounds, where a tail has all its weight. */
static double uniform_acceptance(const sb_draw *draw) {
    double sum = 0;
    for (int from_top = 0; from_top <= 1; from_top++) {
        double distance = 0.5, outer = acceptance_at(draw, distance);
        for (int cell = 0; cell < 56; cell++) {
            double width = distance / 4;
            distance -= width;
            double inner = acceptance_at(draw, from_top ? 1 - distance : distance);
            sum += width * fmin(inner, outer);
            outer = inner;
        }
    }
    return sum;
}

static bool estimate_cost(sb_draw *draw, sb_error *error) {
    bool normal = SB_PARAMS(truncated_params, draw)->first_pass == NORMAL_CANDIDATES;
    double acceptance = fmin(normal ? normal_acceptance(draw) : uniform_acceptance(draw), 0.999);
    double count = (double)draw->count, decay = -sb_log1p(-acceptance);
    double rounds = acceptance > 0 ? 1 + (sb_log1p(count) + MARGIN) / decay : INFINITY;
    if (rounds > MOST_ROUNDS) {
        return sb_fail(error, "attrs",
                       "PyTorch accepts about %.1g of its %s candidates between these bounds, so "
                       "it could need more than the limit of %d rounds; move the bounds closer to "
                       "each other or to the mean, or use the philox engine",
                       acceptance, draw->dtype->name, MOST_ROUNDS);
    }
    /* Once most tiles are closed, their words are passed over, which is cheaper. */
    double drawn_rounds = 1 + sb_log1p(fmin(count, SB_TILE)) / decay;
    double skipped = (double)sb_mt19937_skip_work(SB_TILE) / SB_TILE;
    double passes = (normal ? 1 : 2) * (count * sb_torch_unit_words(draw->dtype) *
                                            (drawn_rounds + (rounds - drawn_rounds) * skipped) +
                                        rounds * WORK_PER_PASS);
    if (normal && draw->integer[SB_STRIDED]) {
        passes += count * drawn_rounds * WORK_PER_PAIRED_NORMAL;
    }
    double judging =
        count / acceptance * (normal ? WORK_PER_NORMAL_CANDIDATE : WORK_PER_UNIFORM_CANDIDATE);
    draw->build_work = draw->count ? (uint64_t)fmin(passes + judging, 0x1p63) : 0;
    sb_draw_hold(draw, draw->count,
                 sizeof(workspace) + tile_count(draw) * sizeof(open_set) +
                     draw->count * draw->dtype->size);
    return true;
}

static double normal_cdf(double z) {
    return (1 + sb_erf(z / M_SQRT2)) / 2;
}

static bool prepare_uniform_candidates(sb_draw *draw, sb_error *error) {
    if (!sb_torch_check_interval(draw, error)) {
        return false;
    }
    const sb_dtype *dtype = draw->dtype;
    double low = draw->attr[SB_LOW], high = draw->attr[SB_HIGH];
    double mean = draw->attr[SB_MEAN], std = draw->attr[SB_STD];
    double peak = (fmax(low, fmin(mean, high)) - mean) / std;
    if (isfinite(peak) && isinf(peak * peak)) { /* Python raises OverflowError */
        return sb_fail_attr(error, draw, SB_MEAN, "within 1e154 times std of the bounds");
    }
    *SB_PARAMS(truncated_params, draw) = (truncated_params){
        .first_pass = UNIFORM_CANDIDATES,
        .candidates = sb_torch_interval_of(dtype, low, high),
        .units = sb_torch_interval_of(dtype, 0, 1),
        .mean = sb_dtype_round(dtype, mean),
        .std = sb_torch_working(dtype, std),
        .log_peak = sb_dtype_round(dtype, -0.5 * (peak * peak)),
    };
    return true;
}

bool sb_torch_truncated_prepare(sb_draw *draw, sb_error *error) {
    double low = draw->attr[SB_LOW], high = draw->attr[SB_HIGH];
    double mean = draw->attr[SB_MEAN], std = draw->attr[SB_STD];
    if (std == 0) {
        return sb_fail_attr(error, draw, SB_STD, "other than 0");
    }
    double mass = normal_cdf((high - mean) / std) - normal_cdf((low - mean) / std);
    if (!(mass > NORMAL_CANDIDATES_ABOVE)) {
        return prepare_uniform_candidates(draw, error) && estimate_cost(draw, error);
    }
    if (!sb_torch_normal_prepare(draw, error)) {
        return false;
    }
    /* This close, the last bits of erf choose the method. */
    draw->uses_libm |= mass < NORMAL_CANDIDATES_ABOVE + 1e-12;
    truncated_params *params = SB_PARAMS(truncated_params, draw);
    params->first_pass = NORMAL_CANDIDATES;
    params->low = sb_dtype_round(draw->dtype, low);
    params->high = sb_dtype_round(draw->dtype, high);
    return estimate_cost(draw, error);
}

static bool any_open(const open_set *set) {
    uint64_t bits = 0;
    for (size_t i = 0; i < SB_COUNT_OF(set->bits); i++) {
        bits |= set->bits[i];
    }
    return bits != 0;
}

/* Gives an open element its part of a pass, and returns whether that settles it. */
static bool settles(const sb_draw *draw, pass_kind kind, const void *drawn, size_t i,
                    char *values) {
    const sb_dtype *dtype = draw->dtype;
    double x = sb_dtype_real(dtype, drawn, i);
    if (kind == UNIT_DRAWS) {
        return !(sb_dtype_round(dtype, sb_log(x)) >
                 log_density(draw, sb_dtype_real(dtype, values, i)));
    }
    memcpy(values + i * dtype->size, (const char *)drawn + i * dtype->size, dtype->size);
    return kind == NORMAL_CANDIDATES && inside(SB_PARAMS(const truncated_params, draw), x);
}

/* Takes the pass through its next tile, and returns what that cost. */
static uint64_t pass_tile(sb_walk *walk) {
    const sb_draw *draw = walk->draw;
    const truncated_params *params = SB_PARAMS(const truncated_params, draw);
    workspace *work = walk->scratch;
    sb_torch_generator *generator = walk->generator;
    uint64_t first = work->pass.position;
    size_t count = SB_MIN(draw->count - first, SB_TILE);
    open_set *open = &work->open[first / SB_TILE];

    if (!any_open(open)) {
        if (work->kind == NORMAL_CANDIDATES) {
            sb_torch_normal_skip(&work->pass, count);
        } else {
            sb_mt19937_skip(&generator->mt, count * sb_torch_unit_words(draw->dtype));
        }
        work->pass.position += count;
        return count;
    }
    double drawn[SB_TILE];
    if (work->kind == NORMAL_CANDIDATES) {
        sb_torch_normal_next(&work->pass, count, drawn);
    } else {
        sb_torch_uniform(generator, draw->dtype,
                         work->kind == UNIT_DRAWS ? &params->units : &params->candidates, count,
                         drawn);
    }
    work->pass.position += count;

    char *values = values_of(walk) + first * draw->dtype->size;
    uint64_t judged = 0;
    for (size_t word = 0; word < SB_COUNT_OF(open->bits); word++) {
        for (uint64_t bits = open->bits[word]; bits; bits &= bits - 1, judged++) {
            unsigned bit = (unsigned)__builtin_ctzll(bits);
            uint64_t settled = settles(draw, work->kind, drawn, word * 64 + bit, values);
            open->bits[word] ^= settled << bit;
            work->closed += settled;
        }
    }
    return count + judged * WORK_PER_UNIFORM_CANDIDATE;
}

static void begin_pass(sb_walk *walk, pass_kind kind) {
    workspace *work = walk->scratch;
    work->kind = kind;
    work->pass = (sb_walk){.draw = walk->draw, .generator = walk->generator};
}

static void open_all(sb_walk *walk) {
    workspace *work = walk->scratch;
    uint64_t count = walk->draw->count;
    unsigned char *bytes = (unsigned char *)work->open;
    memset(&work->open[tile_count(walk->draw) - 1], 0, sizeof(open_set));
    memset(bytes, 0xFF, count / 8);
    if (count % 8) {
        bytes[count / 8] = (unsigned char)((1U << count % 8) - 1);
    }
    work->closed = 0;
}

bool sb_torch_truncated_build(sb_walk *walk) {
    pass_kind first_pass = SB_PARAMS(const truncated_params, walk->draw)->first_pass;
    workspace *work = walk->scratch;
    bool *begun = SB_VIEW(bool, walk->local);
    if (!*begun) {
        open_all(walk);
        begin_pass(walk, first_pass);
        *begun = true;
    }
    for (uint64_t cost = 0; cost < SB_STEP_WORK;) {
        cost += pass_tile(walk) + WORK_PER_PASS;
        if (work->pass.position < walk->draw->count) {
            continue;
        }
        if (work->closed == walk->draw->count) {
            return true;
        }
        begin_pass(walk, work->kind == UNIFORM_CANDIDATES ? UNIT_DRAWS : first_pass);
    }
    return false;
}

void sb_torch_truncated_next(sb_walk *walk, size_t count, void *out) {
    size_t size = walk->draw->dtype->size;
    memcpy(out, values_of(walk) + walk->position * size, count * size);
}
