#include "core/plan/corrections.h"

#include "core/dtypes/convert.h"

#include <math.h>
#include <string.h>

/* What an element reaches with a chance below 2^-64 counts as out of reach. These figures decide
 * ETags, so they never change. A cast minds its edges only where it is marked as corrected, so one
 * ETag has one body whatever is drawn. */
#define FARTHEST_NORMAL 9.5
#define FARTHEST_EXPONENTIAL 45

/* Values from `low` to `high`, spread over `width` or more. */
typedef struct {
    double low, high, width;
} reach;

static double clamped(double value, double low, double high) {
    return SB_MIN(SB_MAX(value, low), high);
}

/* Not above 2^x, and no more than 7% below. No C library can differ on it. */
static double power_of_two_below(double x) {
    double whole = floor(clamped(x, -1100, 1100));
    return ldexp((1 + clamped(x - whole, 0, 1)) * 0.94, (int)whole);
}

static reach normal_reach(const sb_draw *draw, double centre) {
    double std = fabs(draw->attr[SB_STD]);
    double spread = std * SB_MAX(FARTHEST_NORMAL, draw->has_spare ? fabs(draw->spare) : 0);
    return (reach){centre - spread, centre + spread, std};
}

static reach reach_of(const sb_draw *draw) {
    const double *attr = draw->attr;
    double low = SB_MIN(attr[SB_LOW], attr[SB_HIGH]), high = SB_MAX(attr[SB_LOW], attr[SB_HIGH]);
    reach normal = normal_reach(draw, attr[SB_MEAN]);
    switch (draw->op->id) {
    case SB_OP_UNIFORM:
        return (reach){low, high, high - low};
    case SB_OP_NORMAL:
    case SB_OP_STANDARD_NORMAL:
    case SB_OP_RANDOM_NORMAL:
        return normal;
    case SB_OP_TRUNCATED_NORMAL:
    case SB_OP_TRUNCATED_NORMAL_ERFINV:
        normal = normal_reach(draw, clamped(attr[SB_MEAN], low, high));
        return (reach){SB_MAX(normal.low, low), SB_MIN(normal.high, high),
                       SB_MIN(normal.width, high - low)};
    case SB_OP_LOG_NORMAL:
        return (reach){power_of_two_below(normal.low * M_LOG2E),
                       power_of_two_below(normal.high * M_LOG2E) * 1.07, 0};
    case SB_OP_GUMBEL:
        return (reach){-FARTHEST_EXPONENTIAL, FARTHEST_EXPONENTIAL, 1};
    case SB_OP_EXPONENTIAL:
        return (reach){0, attr[SB_SCALE] * FARTHEST_EXPONENTIAL, attr[SB_SCALE]};
    default: {
        sb_range range = sb_draw_range(draw);
        return (reach){(double)range.least, (double)range.most, 1};
    }
    }
}

/* Whether minding the edges changes any of a few values, which are of the type cast from. */
static bool edges_matter(sb_casting casting, const void *values, size_t count) {
    _Alignas(64) char plain[8 * SB_WIDEST_ELEMENT], minded[sizeof plain];
    sb_cast(casting, values, count, plain);
    casting.minds_edges = true;
    sb_cast(casting, values, count, minded);
    return memcmp(plain, minded, count * casting.to->size) != 0;
}

/* Tries the least and the greatest magnitude, and one in each band where some rule has an edge. */
static bool draw_reaches_edges(sb_casting casting, const sb_draw *draw) {
    const sb_dtype *wide = &sb_dtypes[SB_FLOAT64];
    reach values = reach_of(draw);
    double rounding = draw->dtype->bits == 16 ? 1 + 0x1p-6 : 1 + 0x1p-20;
    double most = SB_MAX(fabs(values.low), fabs(values.high)) * rounding;
    double least = SB_MAX(SB_MAX(values.low, -values.high) / rounding,
                          values.width * (draw->dtype == wide ? 0x1p-64 : 0x1p-48));
    double sizes[] = {0, 0x1p-1050, 0x1p-130, 0x1p-80, casting.to->largest * 1.05, INFINITY};
    for (size_t i = 0; i < SB_COUNT_OF(sizes); i++) {
        sizes[i] = clamped(sizes[i], SB_MIN(least, most), most);
    }
    _Alignas(64) char drawn[sizeof sizes];
    casting.from = sb_dtype_is_integer(draw->dtype) ? wide : draw->dtype;
    sb_convert((sb_conversion){wide, casting.from, false}, sizes, SB_COUNT_OF(sizes), drawn);
    return edges_matter(casting, drawn, SB_COUNT_OF(sizes));
}

/* The rule of seedbed's own streams has no edges, nor has any from a complex type. Under a
 * framework's engine each patch is a constant. */
static bool cast_reaches_edges(const sb_plan *plan) {
    sb_casting casting = {sb_draw_cast_rule(&plan->draw), plan->draw.dtype, plan->dtype, false};
    if (sb_has_own_stream(plan->engine) || casting.from == casting.to ||
        (sb_dtype_is_integer(casting.from) && sb_dtype_is_integer(casting.to))) {
        return false;
    }
    for (size_t i = 0; i < plan->patch_count; i++) {
        if (edges_matter(casting, &plan->patches[i].values.integer[SB_VALUE], 1)) {
            return true;
        }
    }
    /* Steps and given values can lie anywhere, and no release had them without the edges. */
    return plan->step_count || plan->draw.values || draw_reaches_edges(casting, &plan->draw);
}

/* Both parts were once given the same values, which was right only for +0. */
static bool has_corrected_parts(const sb_draw *draw) {
    if (!sb_draw_gives_reals(draw)) {
        return sb_draw_has_real_mean(draw);
    }
    for (size_t i = 0; i < draw->value_count; i++) {
        if (draw->values[i]) {
            return true;
        }
    }
    return draw->op->id == SB_OP_CONSTANT ? draw->integer[SB_VALUE] != 0 : !draw->values;
}

unsigned sb_plan_corrections(const sb_plan *plan) {
    if (!plan->count) {
        return 0;
    }
    bool is_complex = has_corrected_parts(&plan->draw);
    for (size_t i = 0; i < plan->patch_count; i++) {
        is_complex |= has_corrected_parts(&plan->patches[i].values);
    }
    return (cast_reaches_edges(plan) ? SB_CORRECTED_CAST : 0) |
           (is_complex ? SB_CORRECTED_COMPLEX : 0) |
           (plan->draw.is_corrected ? SB_CORRECTED_DRAW : 0);
}
