/* against_glibc COUNT: compares core/math/libm.h with the host's C library, bit for bit, on each
 * instruction set. Only Debian 12's glibc 2.36 on x86-64 with FMA is expected to agree. */
#include "core/math/libm.h"
#include "core/math/libm_kernels.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define BATCH 1031 /* more than a tile, and no multiple of a vector */

/* Where some function changes its method. Arguments crowd around these and their negatives. */
static const double edges[] = {0,
                               DBL_MIN,
                               DBL_MAX,
                               FLT_MIN,
                               FLT_MAX,
                               INFINITY,
                               0x1p-1015,
                               0x1p-56,
                               0x1p-54,
                               0x1p-29,
                               0x1p-28,
                               0x1p-27,
                               0.126,
                               0.25,
                               0x1.2bec4p-2,
                               0x1.a827ap-2,
                               0x1.a827aep-2,
                               0.5,
                               0.6875,
                               0.75,
                               0.84375,
                               0.85546875,
                               0.9375,
                               1,
                               0x1.109p0,
                               1.25,
                               M_PI_2,
                               0x1.ad1fb54442d18p0,
                               3 * M_PI_4,
                               0x1.368fdp1,
                               0x1.6db6dp1,
                               0x1.6db6ep1,
                               3,
                               M_PI,
                               3 * M_PI_2,
                               6,
                               2 * M_PI,
                               7,
                               28,
                               0x1.62e42ep6,
                               0x1.9fe368p6,
                               512,
                               708.4,
                               709.78,
                               745.13,
                               1024,
                               0x1p53};

static uint64_t next_word(void) {
    static uint64_t state;
    uint64_t word = state += 0x9E3779B97F4A7C15U;
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9U;
    word = (word ^ word >> 27) * 0x94D049BB133111EBU;
    return word ^ word >> 31;
}

static double next_argument(void) {
    static const double spans[] = {1, 1, 1, 7, 7, 30, 110, 760};
    uint64_t word = next_word(), choice = next_word();
    double sign = choice >> 63 ? -1 : 1;
    if (choice % 8 == 0) {
        return sb_double_of(word);
    }
    if (choice % 8 < 3) {
        uint64_t edge = sb_bits_of(edges[(choice >> 8 & 0xFFFF) % SB_COUNT_OF(edges)]);
        return sign * sb_double_of(edge + (uint64_t)((int64_t)word >> (10 + (choice >> 32) % 54)));
    }
    return sign * (double)(word >> 11) * 0x1p-53 * spans[choice >> 8 & 7];
}

static uint64_t differences;

static void compare(const char *name, double x, double ours, double theirs) {
    if (sb_bits_of(ours) != sb_bits_of(theirs) && !(isnan(ours) && isnan(theirs)) &&
        differences++ < 20) {
        printf("%s: %s(%a) is %a, and the host's %a\n", sb_isa_name(), name, x, ours, theirs);
    }
}

#define COMPARE(name, x) compare(#name, x, sb_##name(x), name(x))

static void compare_batch(void) {
    double values[BATCH], logs[BATCH], angles[BATCH], sines[BATCH], cosines[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        values[i] = next_argument();
        angles[i] = fabs(values[i]) <= 7 ? values[i] : (double)(int64_t)next_word() * 0x7p-63;
    }
    /* One value that is not positive and normal sends its neighbours past the vectors too. */
    double sizes[BATCH], size_logs[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        sizes[i] = isnormal(values[i]) ? fabs(values[i]) : 1;
    }
    sb_log_each(BATCH, sizes, size_logs);
    sb_log_each(BATCH, values, logs);
    sb_sincos_each(BATCH, angles, sines, cosines);
    for (size_t i = 0; i < BATCH; i++) {
        double x = values[i], sine, cosine;
        compare("log_each", x, logs[i], log(x));
        compare("log_each", sizes[i], size_logs[i], log(sizes[i]));
        COMPARE(log, x);
        COMPARE(log1p, x);
        COMPARE(exp, x);
        COMPARE(erf, x);
        COMPARE(erfc, x);
        COMPARE(logf, (float)x);
        COMPARE(log1pf, (float)x);
        COMPARE(expf, (float)x);
        COMPARE(sin, angles[i]);
        COMPARE(cos, angles[i]);
        sincos(angles[i], &sine, &cosine);
        compare("sincos's sine", angles[i], sines[i], sine);
        compare("sincos's cosine", angles[i], cosines[i], cosine);
    }
}

int main(int argc, char **argv) {
    uint64_t count = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
    if (count == 0) {
        fputs("usage: against_glibc COUNT\n", stderr);
        return 2;
    }
    sb_error error;
    for (size_t isa = 0; sb_isa_runnable(isa); isa++) {
        sb_isa_select(sb_isa_runnable(isa), &error);
        for (uint64_t done = 0; done < count; done += BATCH) {
            compare_batch();
        }
        if (!sb_libm_check(&error)) {
            puts(error.detail);
            return 1;
        }
        printf("%s: %" PRIu64 " arguments for each function\n", sb_isa_name(), count);
    }
    printf("%" PRIu64 " results differ\n", differences);
    return differences != 0;
}
