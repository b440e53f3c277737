/* Compares the portable kernels' FMA with the C library's, where rounding twice would show: the
 * product lies halfway between two results, and the addend is too small to stay in a wider sum. */
#include "core/isa/vector.h"

#include <math.h>
#include <stdio.h>

#define TRIALS 200000

static uint64_t next_word(void) {
    static uint64_t state;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 32;
}

/* Of either sign, and below 2^bits in size. */
static double next_odd(int bits) {
    return (double)((int64_t)next_word() >> (63 - bits) | 1);
}

static bool is_right_f32(int lane, float a, float b, float c) {
    vf32 first = {1, 1, 1, 1};
    first[lane] = a;
    float ours = v_fma_f32(first, v_splat_f32(b), v_splat_f32(c))[lane], theirs = fmaf(a, b, c);
    return ours == theirs && !signbit(ours) == !signbit(theirs);
}

static bool is_right_f64(int lane, double a, double b, double c) {
    vf64 first = {1, 1};
    first[lane] = a;
    double ours = v_fma_f64(first, v_splat_f64(b), v_splat_f64(c))[lane], theirs = fma(a, b, c);
    return ours == theirs && !signbit(ours) == !signbit(theirs);
}

static int report(bool is_right, double a, double b, double c) {
    if (!is_right) {
        printf("fma(%a, %a, %a) is wrong\n", a, b, c);
    }
    return !is_right;
}

int main(void) {
    int wrong = 0;
    for (int trial = 0; trial < TRIALS && wrong < 10; trial++) {
        int power = (int)(next_word() % 200) - 100;
        float a = (float)ldexp(next_odd(13), power), b = (float)next_odd(13);
        float c = (float)ldexp(next_odd(1), power - 40);
        wrong += report(is_right_f32(trial % 4, a, b, c), a, b, c);

        /* Here the product is a hair under half the last place of a subnormal addend. */
        float hair = (float)ldexp(next_odd(3), -23);
        a = (1 + hair) * 0x1p-75F, b = (1 - hair) * 0x1p-75F;
        c = (float)ldexp(next_odd(22), -149);
        wrong += report(is_right_f32(trial % 4, a, b, c), a, b, c);

        power = (int)(next_word() % 2040) - 1070;
        double x = ldexp(next_odd(27), power), y = next_odd(28), z = ldexp(next_odd(1), power - 70);
        wrong += report(is_right_f64(trial % 2, x, y, z), x, y, z);
    }
    return wrong != 0;
}
