/* C libraries differ in the last bit of a few results, even one glibc on two architectures. Linked
 * with --wrap, these functions round that bit away, so draws that call libm can be compared too.
 * kernels.mk reads their names from the rows below. */
#include <math.h>
#include <stdint.h>
#include <string.h>

/* Keeps 26 significant bits. It rounds to nearest, since exact results are common. */
static double coarse(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits + (1U << 26)) >> 27 << 27;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
#define COARSE(name)                                                                               \
    double __real_##name(double x), __wrap_##name(double x);                                       \
    float __wrap_##name##f(float x);                                                               \
    double __wrap_##name(double x) {                                                               \
        return coarse(__real_##name(x));                                                           \
    }                                                                                              \
    float __wrap_##name##f(float x) {                                                              \
        return (float)__wrap_##name(x);                                                            \
    }
COARSE(log)
COARSE(log1p)
COARSE(exp)
COARSE(expm1)
COARSE(sin)
COARSE(cos)
COARSE(erf)
COARSE(erfc)

void __wrap_sincos(double x, double *sine, double *cosine);
void __wrap_sincosf(float x, float *sine, float *cosine);

void __wrap_sincos(double x, double *sine, double *cosine) {
    *sine = __wrap_sin(x);
    *cosine = __wrap_cos(x);
}

void __wrap_sincosf(float x, float *sine, float *cosine) {
    *sine = __wrap_sinf(x);
    *cosine = __wrap_cosf(x);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
