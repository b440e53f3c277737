#include "api/find/scale.h"

#include "api/find/complete.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_DIGITS 4
/* With fewer values, a free shift and scale would fit all over the stream. */
#define FEWEST_TO_SHIFT 4
/* Of a standard normal that is cut at 2. Initializers divide by it. */
#define STD_WITHIN_TWO 0.87962566103423978

static double rounded(double value, int digits) {
    char text[32];
    snprintf(text, sizeof text, "%.*e", digits - 1, value);
    return strtod(text, NULL);
}

typedef struct {
    sb_search *search;
    sb_guess *guess;
    uint64_t place;
    const sb_anchor *anchor;
    const double *standard;
} fitting;

static bool try_attrs(const fitting *fit, double first, double second) {
    sb_guess guess = *fit->guess;
    double scale = sb_guess_has_bounds(&guess) ? second - first : second;
    for (size_t i = 0; i < fit->anchor->count; i++) {
        if (!sb_seen_fits(fit->anchor->values[i], first + scale * fit->standard[i])) {
            return false;
        }
    }
    guess.is_scaled = true;
    guess.attrs[0] = first;
    guess.attrs[1] = second;
    for (int way = 0; way < 2 && sb_search_goes_on(fit->search); way++) {
        guess.by_steps = way;
        if (sb_complete(fit->search, &guess, fit->place)) {
            *fit->guess = guess;
            return true;
        }
    }
    return false;
}

/* The least-squares slope of a line through the given point. */
static double slope_through(const fitting *fit, double x, double y) {
    double products = 0, squares = 0;
    for (size_t i = 0; i < fit->anchor->count; i++) {
        products += (fit->standard[i] - x) * (fit->anchor->values[i].value - y);
        squares += (fit->standard[i] - x) * (fit->standard[i] - x);
    }
    return products / squares;
}

/* A layer's initial weights spread by the root of 1, 2 or 6 over a count of its features. */
static bool try_as_layer(const fitting *fit, double spread) {
    static const double gains[] = {1, 2, 6};
    bool has_bounds = sb_guess_has_bounds(fit->guess);
    double narrowing = fit->guess->source->op == SB_OP_TRUNCATED_NORMAL ? STD_WITHIN_TWO : 1;
    spread *= narrowing;
    for (size_t i = 0; i < SB_COUNT_OF(gains); i++) {
        double features = floor(gains[i] / (spread * spread) + 0.5);
        double power_of_two = 1;
        while (power_of_two * 1.5 < SB_MIN(features, 0x1p30)) {
            power_of_two *= 2;
        }
        const double counts[] = {power_of_two, features};
        for (size_t j = 0; j < SB_COUNT_OF(counts) && features >= 1; j++) {
            double root = gains[i] == 1 ? 1 / sqrt(counts[j]) : sqrt(gains[i] / counts[j]);
            /* JAX works that quotient out in float32. */
            root = narrowing == 1
                       ? root
                       : (double)(sqrtf((float)(gains[i] / counts[j])) / (float)narrowing);
            if (try_attrs(fit, has_bounds ? -root : 0, root)) {
                return true;
            }
        }
    }
    return false;
}

bool sb_complete_scaled(sb_search *search, sb_guess *guess, uint64_t place, const sb_anchor *anchor,
                        const double *standard) {
    const fitting fit = {search, guess, place, anchor, standard};
    bool has_bounds = sb_guess_has_bounds(guess);
    double x = 0, y = 0;
    for (size_t i = 0; i < anchor->count; i++) {
        x += standard[i] / (double)anchor->count;
        y += anchor->values[i].value / (double)anchor->count;
    }
    double slope = slope_through(&fit, x, y), shift = y - slope * x;
    double spread = has_bounds ? slope_through(&fit, 0.5, 0) / 2 : slope_through(&fit, 0, 0);
    search->work += 4096;
    for (int digits = 1; digits <= MOST_DIGITS; digits++) {
        double round = rounded(spread, digits);
        if (try_attrs(&fit, has_bounds ? -round : 0, round) ||
            (has_bounds && try_attrs(&fit, 0, rounded(slope_through(&fit, 0, 0), digits))) ||
            (anchor->count >= FEWEST_TO_SHIFT &&
             try_attrs(&fit, rounded(shift, digits),
                       rounded(has_bounds ? shift + slope : slope, digits))) ||
            (digits == 2 && try_as_layer(&fit, spread))) {
            return true;
        }
    }
    return false;
}
