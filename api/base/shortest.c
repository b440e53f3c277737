/* Steele and White's free-format method, in exact integers: take digits until the rest lies within
 * half the gap to a neighbouring value. Ordinary sizes need only two limbs. */
#include "api/base/shortest.h"

#include <math.h>

#define MAX_LIMBS 19

/* The value is rest / unit. `up` and `down` are the half gaps on the same scale. */
typedef struct {
    uint64_t rest[MAX_LIMBS], unit[MAX_LIMBS], up[MAX_LIMBS], down[MAX_LIMBS];
    int limbs;
    int ends_count; /* 1 if a tie rounds to this value, else 0 */
} fraction;

static void multiply(uint64_t *number, int limbs, uint64_t factor) {
    sb_uint128 carry = 0;
    for (int i = 0; i < limbs; i++, carry >>= 64) {
        carry += (sb_uint128)number[i] * factor;
        number[i] = (uint64_t)carry;
    }
}

static void subtract(uint64_t *difference, const uint64_t *a, const uint64_t *b, int limbs) {
    sb_int128 borrow = 0;
    for (int i = 0; i < limbs; i++, borrow >>= 64) {
        borrow += (sb_int128)a[i] - b[i];
        difference[i] = (uint64_t)borrow;
    }
}

static int compare(const uint64_t *a, const uint64_t *b, int limbs) {
    while (limbs-- > 0) {
        if (a[limbs] != b[limbs]) {
            return a[limbs] < b[limbs] ? -1 : 1;
        }
    }
    return 0;
}

static void enlarge(fraction *f, uint64_t factor) {
    multiply(f->rest, f->limbs, factor);
    multiply(f->up, f->limbs, factor);
    multiply(f->down, f->limbs, factor);
}

/* Multiplies the value by base^power. */
static void scale(fraction *f, uint64_t base, int power) {
    for (int left = power < 0 ? -power : power; left;) {
        uint64_t factor = 1;
        for (; left && factor < (uint64_t)1 << 60; left--) {
            factor *= base;
        }
        if (power < 0) {
            multiply(f->unit, f->limbs, factor);
        } else {
            enlarge(f, factor);
        }
    }
}

/* Whether rounding up to the next unit still reads back as the value. */
static bool may_round_up(const fraction *f, uint64_t *shortfall) {
    if (compare(f->rest, f->unit, f->limbs) >= 0) {
        return true;
    }
    subtract(shortfall, f->unit, f->rest, f->limbs);
    return compare(shortfall, f->up, f->limbs) < f->ends_count;
}

sb_decimal sb_shortest(const sb_dtype *dtype, double value) {
    double spacing = sb_dtype_spacing(dtype, value);
    uint64_t significand = (uint64_t)(value / spacing);
    int exponent = ilogb(spacing);
    bool nearer_below = sb_dtype_spacing(dtype, value - spacing) < spacing;
    fraction f = {.rest = {4 * significand},
                  .unit = {4},
                  .up = {2},
                  .down = {nearer_below ? 1 : 2},
                  .limbs = (SB_MAX(-exponent, SB_MAX(exponent, 0) + 53) + 16) / 64 + 1,
                  .ends_count = significand % 2 == 0};
    sb_decimal decimal = {.point = (int)floor(ilogb(value) * 0.30102999566398120)};
    scale(&f, 2, exponent);
    scale(&f, 10, -decimal.point);
    uint64_t shortfall[MAX_LIMBS] = {0};
    for (; may_round_up(&f, shortfall); decimal.point++) {
        multiply(f.unit, f.limbs, 10);
    }
    for (char *digit = decimal.digits;; digit++) {
        enlarge(&f, 10);
        for (*digit = '0'; compare(f.rest, f.unit, f.limbs) >= 0; ++*digit) {
            subtract(f.rest, f.rest, f.unit, f.limbs);
        }
        bool down = compare(f.rest, f.down, f.limbs) < f.ends_count;
        bool up = may_round_up(&f, shortfall);
        if (up && (!down || compare(shortfall, f.rest, f.limbs) < *digit % 2)) {
            ++*digit;
        }
        if (up || down) {
            return decimal;
        }
    }
}
