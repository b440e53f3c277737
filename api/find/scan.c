#include "api/find/scan.h"

#include "api/find/chance.h"
#include "api/find/complete.h"
#include "api/find/sift.h"
#include "core/base/shape.h"

#include <math.h>

/* Of the later keys and offsets, only the first values are looked at. */
#define SHALLOW 32
#define FEWEST_TO_SCALE 3
#define SHUFFLED_AT_ONCE (1 << 18)
/* Of a shorter shuffle, one value tells too little. */
#define SHORTEST_SIFTED 256
/* Rounds that reach this deep also sift. */
#define SIFTING_DEPTH (1 << 15)

/* What programs tend to have as a bound or a size. */
static const double round_numbers[] = {
    2,     3,    4,      5,      6,      8,     9,       10,    12,         16,     20,     32,
    50,    64,   100,    128,    200,    255,   256,     500,   512,        1000,   1024,   2000,
    2048,  4096, 5000,   8192,   10000,  16384, 30522,   32000, 32768,      50000,  50257,  60000,
    65536, 1e5,  128256, 151936, 262144, 1e6,   1048576, 1e9,   2147483647, 0x1p31, 0x1p32,
};

/* The `index`th of those above `number`, or 0. */
static double round_number_above(double number, unsigned index) {
    for (size_t i = 0; i + index < SB_COUNT_OF(round_numbers); i++) {
        if (round_numbers[i] > number) {
            return round_numbers[i + index];
        }
    }
    return 0;
}

static void make_anchor(const sb_scan *scan, const sb_guess *guess, sb_anchor *anchor) {
    const sb_clue *clue = scan->search.clue;
    uint64_t count = SB_MIN(clue->head, SB_COUNT_OF(anchor->values));
    if (sb_guess_is(guess, SB_IN_BLOCKS) && clue->count > SB_FIND_BLOCK &&
        clue->count % SB_FIND_BLOCK) {
        count = SB_MIN(count, clue->count - SB_FIND_BLOCK);
    }
    anchor->count = (size_t)count;
    anchor->least = anchor->greatest = 0;
    anchor->values[0] = sb_clue_at(clue, 0);
    for (size_t i = 0; i < count; i++) {
        sb_seen *seen = &anchor->values[i];
        *seen = sb_clue_at(clue, i);
        anchor->least = seen->value < anchor->values[anchor->least].value ? i : anchor->least;
        anchor->greatest =
            seen->value > anchor->values[anchor->greatest].value ? i : anchor->greatest;
    }
    double largest =
        SB_MAX(-anchor->values[anchor->least].value, anchor->values[anchor->greatest].value);
    for (size_t i = 0; i < count && scan->reach.fits_scale; i++) { /* scaling rounds again */
        anchor->values[i].slack += 4 * sb_dtype_spacing(guess->dtype, largest) +
                                   (guess->cast ? 4 * sb_dtype_spacing(guess->cast, largest) : 0);
    }
}

static bool fits_from(const sb_anchor *anchor, size_t first, const double *values) {
    while (first < anchor->count && sb_seen_fits(anchor->values[first], values[first])) {
        first++;
    }
    return first == anchor->count;
}

/* Whatever was fitted to the values makes a match by chance likelier. */
static double chance_of_match(const sb_scan *scan, const sb_guess *guess, size_t fitted_values) {
    const sb_clue *clue = scan->search.clue;
    double of_all = sb_chance_of(clue, guess, fitted_values, clue->count);
    for (int axis = 0; axis < clue->shape.rank; axis++) {
        of_all *= clue->shape.dims[axis] == SB_UNKNOWN_DIM ? SB_FIND_LONGEST_AXIS : 1;
    }
    return SB_MIN(of_all, sb_chance_of(clue, guess, fitted_values, clue->head));
}

static void note_near_miss(sb_scan *scan, const sb_guess *guess, uint64_t place, size_t count) {
    if (!scan->near.source &&
        sb_chance_of(scan->search.clue, guess, 0, count) * scan->places < 1e-4) {
        scan->near = *guess;
        scan->near.first_row = place;
        scan->near.rows = count;
    }
}

static bool try_place(sb_scan *scan, const sb_anchor *anchor, uint64_t place, sb_match *match) {
    sb_search *search = &scan->search;
    sb_guess *guess = &match->guess;
    const double *values = scan->values + place;
    size_t fitted = 0;
    if (scan->reach.fits_scale) {
        if (!sb_lies_on_line(anchor, values) ||
            !sb_complete_scaled(search, guess, place, anchor, values)) {
            return false;
        }
        fitted = guess->attrs[0] == 0 || guess->attrs[0] == -guess->attrs[1] ? 1 : 2;
    } else if (fits_from(anchor, 0, values)) {
        if (!sb_complete(search, guess, place)) {
            note_near_miss(scan, guess, place, anchor->count);
            return false;
        }
    } else if (sb_guess_is(guess, SB_IN_PAIRS) && place % 2 && anchor->count > 2 &&
               fits_from(anchor, 1, values) && sb_complete_with_spare(search, guess, place + 1)) {
        fitted = 1;
    } else {
        return false;
    }
    match->chance = chance_of_match(scan, guess, fitted);
    match->distance = place + guess->variant;
    return true;
}

static bool scan_stream(sb_scan *scan, const sb_anchor *anchor, uint64_t depth, sb_match *match) {
    sb_guess *guess = &match->guess;
    uint64_t count = (depth + anchor->count + SB_FIND_BLOCK - 2) / SB_FIND_BLOCK * SB_FIND_BLOCK;
    if (sb_guess_is(guess, SB_BY_CARD)) {
        count = SB_MIN(count, SB_FIND_ANY_CARD);
    }
    if (!sb_guess_is(guess, SB_SIZED)) {
        guess->shape = sb_flat_shape(count);
    }
    count = SB_MIN(count, sb_shape_count(&guess->shape));
    bool needs_card =
        sb_guess_is(guess, SB_BY_CARD) && sb_shape_count(&guess->shape) > SB_FIND_ANY_CARD;
    if (needs_card) { /* so even the first values depend on it */
        match->chance = 0;
        return depth == 1 && sb_complete(&scan->search, guess, 0);
    }
    if (count < anchor->count ||
        !sb_guess_read(&scan->search, guess, (size_t)count, scan->values)) {
        return false;
    }
    depth = SB_MIN(depth, count - anchor->count + 1);
    scan->places += (double)depth;
    for (uint64_t place = 0; place < depth && sb_search_goes_on(&scan->search); place++) {
        if (try_place(scan, anchor, place, match)) {
            return true;
        }
    }
    return false;
}

static bool scan_variants(sb_scan *scan, const sb_anchor *anchor, sb_reach reach, sb_match *match) {
    const sb_find_source *source = match->guess.source;
    bool has_phases = source->variants == SB_VARY_PHASES && reach.depth > 1;
    unsigned count = SB_MIN(source->variant_count, has_phases ? UINT32_MAX : reach.variants);
    if (!reach.fits_scale &&
        !(sb_chance_of(scan->search.clue, &match->guess, 0, anchor->count) > 0)) {
        return false;
    }
    for (unsigned variant = 0; variant < count && sb_search_goes_on(&scan->search); variant++) {
        sb_guess_vary(&match->guess, variant);
        bool is_deep = has_phases || !variant;
        if (scan_stream(scan, anchor, SB_MIN(reach.depth, is_deep ? UINT64_MAX : SHALLOW), match)) {
            return true;
        }
    }
    return false;
}

static bool sift_offsets(sb_scan *scan, sb_match *match) {
    const sb_clue *clue = scan->search.clue;
    sb_guess *guess = &match->guess;
    uint64_t size = sb_shape_count(&guess->shape);
    bool shows_last = !sb_shape_is_known(&clue->shape) || size == sb_shape_count(&clue->shape);
    if (scan->reach.depth < SIFTING_DEPTH || size < SHORTEST_SIFTED ||
        !(sb_guess_is(guess, SB_PICKS_FIRST) ||
          (sb_guess_is(guess, SB_PICKS_LAST) && shows_last))) {
        return false;
    }
    scan->places += (double)scan->reach.depth;
    if (!sb_sift_offsets(&scan->search, guess, scan->reach.depth, scan->values)) {
        return false;
    }
    match->chance = chance_of_match(scan, guess, 0);
    match->distance = guess->offset;
    return true;
}

/* The seed's own key and its two halves get eight times the depth, and the next keys a quarter. */
static bool sift_sizes(sb_scan *scan, const sb_anchor *anchor, sb_match *match) {
    const sb_clue *clue = scan->search.clue;
    sb_guess *guess = &match->guess;
    if (scan->reach.depth < SIFTING_DEPTH || sb_shape_is_known(&clue->shape) || guess->cast ||
        guess->source->variants != SB_VARY_KEYS || !sb_dtype_in(guess->dtype, SB_WIDE_FLOATS) ||
        clue->is_integer || !(sb_chance_of(clue, guess, 0, anchor->count) > 0)) {
        return false;
    }
    for (unsigned variant = 0; variant < SHALLOW; variant++) {
        uint32_t most = (uint32_t)(variant < 3 ? scan->reach.depth * 8 : scan->reach.depth / 4);
        sb_guess_vary(guess, variant);
        scan->places += most;
        if (sb_sift_sizes(&scan->search, guess, most)) {
            match->chance = chance_of_match(scan, guess, 0);
            match->distance = variant;
            return true;
        }
    }
    return false;
}

/* A permutation is made whole, so a long one is tried only for a file that looks like one. */
static bool may_be_shuffled(const sb_clue *clue, const sb_anchor *anchor, int64_t size) {
    bool shows_many = anchor->count == SB_COUNT_OF(anchor->values);
    return (size <= SHUFFLED_AT_ONCE || !clue->printed) &&
           (!shows_many || anchor->values[anchor->greatest].value >= (double)size / 2);
}

/* The clue's own size first. It may also be a part of a larger tensor. */
static bool scan_sizes(sb_scan *scan, const sb_anchor *anchor, sb_reach reach, sb_match *match) {
    const sb_clue *clue = scan->search.clue;
    sb_guess *guess = &match->guess;
    guess->shape = sb_flat_shape(sb_shape_count(&clue->shape));
    if (!sb_guess_is(guess, SB_SIZED)) {
        return scan_variants(scan, anchor, reach, match);
    }
    bool is_permutation = guess->source->op == SB_OP_PERMUTATION;
    int64_t own_size = guess->shape.dims[0];
    if (own_size && (!is_permutation || may_be_shuffled(clue, anchor, own_size))) {
        sb_reach own = reach;
        if (is_permutation) {
            own.variants = (unsigned)SB_MIN(own.variants, 1 + SHUFFLED_AT_ONCE / own_size);
        }
        if (scan_variants(scan, anchor, own, match) || sift_offsets(scan, match)) {
            return true;
        }
    }
    double least = (double)SB_MAX(clue->count, sb_shape_count(&clue->shape));
    least = is_permutation ? SB_MAX(least, anchor->values[anchor->greatest].value) : least;
    sb_reach brief = {SB_MIN(reach.depth, SHALLOW), 1, reach.fits_scale};
    for (unsigned i = 0; reach.variants >= SHALLOW && (i < 4 || !is_permutation); i++) {
        double size = round_number_above(least, i);
        if (size == 0 || size > (is_permutation ? 1 << 16 : 1 << 20)) {
            break;
        }
        guess->shape = sb_flat_shape((uint64_t)size);
        if (scan_variants(scan, anchor, brief, match) || sift_offsets(scan, match)) {
            return true;
        }
    }
    return sift_sizes(scan, anchor, match);
}

/* For each of the many attributes that integers are tried with. */
static sb_reach shared_reach(const sb_scan *scan) {
    return (sb_reach){(scan->reach.depth + 7) / 8, (scan->reach.variants + 3) / 4, false};
}

static bool scan_chances(sb_scan *scan, const sb_anchor *anchor, sb_match *match) {
    static const double chances[] = {0.5, 0.9, 0.8, 0.7, 0.6, 0.4, 0.3, 0.2, 0.1, 0.75, 0.25};
    match->guess.is_scaled = true;
    for (size_t i = 0; i < SB_COUNT_OF(chances); i++) {
        match->guess.attrs[0] = chances[i];
        if (scan_sizes(scan, anchor, shared_reach(scan), match)) {
            return true;
        }
    }
    return false;
}

/* The values' own range, and round ones around it: from 0, from 1, or on both sides of 0. */
static bool scan_bounds(sb_scan *scan, const sb_anchor *anchor, sb_match *match) {
    const sb_clue *clue = scan->search.clue;
    double least = INFINITY, greatest = -INFINITY;
    for (uint64_t i = 0; i < SB_MIN(clue->count, 4096); i++) {
        least = SB_MIN(least, sb_clue_at(clue, i).value);
        greatest = SB_MAX(greatest, sb_clue_at(clue, i).value);
    }
    if (!(SB_MAX(greatest, -least) < 0x1p53)) { /* values are compared as doubles */
        return false;
    }
    double bounds[16][2] = {{least, greatest + 1}, {0, greatest + 1}};
    size_t count = least > 0 ? 2 : 1;
    for (unsigned i = 0; i < 4; i++) {
        double high = round_number_above(SB_MAX(greatest, -least) - 1, i);
        double low = least < 0 ? -high : 1;
        const double more[][2] = {{0, high}, {low, high}, {low, high + 1}};
        memcpy(bounds + count, more, sizeof more);
        count += SB_COUNT_OF(more);
    }
    match->guess.is_scaled = true;
    for (size_t i = 0; i < count; i++) {
        memcpy(match->guess.attrs, bounds[i], sizeof bounds[i]);
        if (bounds[i][0] <= least && bounds[i][1] > greatest &&
            scan_sizes(scan, anchor, shared_reach(scan), match)) {
            return true;
        }
    }
    return false;
}

bool sb_scan_source(sb_scan *scan, sb_match *match) {
    sb_anchor anchor;
    make_anchor(scan, &match->guess, &anchor);
    sb_op_id op = match->guess.source->op;
    /* Almost any line fits within the rounding of 16 bits, so such a dtype must be stated. */
    bool is_too_coarse = match->guess.dtype->bits <= 16 && !scan->search.clue->dtype;
    if (scan->reach.fits_scale && (anchor.count < FEWEST_TO_SCALE || is_too_coarse ||
                                   op == SB_OP_EXPONENTIAL || scan->search.clue->is_integer)) {
        return false;
    }
    return op == SB_OP_RANDINT               ? scan_bounds(scan, &anchor, match)
           : sb_guess_is_mask(&match->guess) ? scan_chances(scan, &anchor, match)
                                             : scan_sizes(scan, &anchor, scan->reach, match);
}
