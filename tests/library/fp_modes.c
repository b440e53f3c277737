/* Through the public header alone: a caller's floating-point mode neither changes a result nor is
 * changed by the library. Prints each case that fails, then the number that were checked. */
#include "core/seedbed.h"

#include <fenv.h>
#include <stdio.h>
#include <string.h>

#define COUNT 40001 /* enough for a team of threads */
#define THREADS 2

#if defined(__x86_64__)
#include <xmmintrin.h>
#define FLUSH_BITS 0x8040U /* flush-to-zero and denormals-are-zero */
#define READ_CONTROL() (_mm_getcsr() & ~0x3FU)
#define WRITE_CONTROL(bits) _mm_setcsr(bits)
#else
#include <fpu_control.h>
#define FLUSH_BITS (1U << 24)
#define READ_CONTROL()                                                                             \
    __extension__({                                                                                \
        fpu_control_t bits;                                                                        \
        _FPU_GETCW(bits);                                                                          \
        bits;                                                                                      \
    })
#define WRITE_CONTROL(bits) _FPU_SETCW(bits)
#endif

typedef struct {
    int rounding;
    unsigned flush;
} mode;

static const mode usual = {FE_TONEAREST, 0};
static const mode unusual[] = {
    {FE_UPWARD, 0}, {FE_DOWNWARD, 0}, {FE_TOWARDZERO, FLUSH_BITS}, {FE_TONEAREST, FLUSH_BITS}};

static const struct {
    const char *engine, *op, *dtype;
    sb_attr attr;
} cases[] = {
    {"philox", "normal", "float32", {"std", 0.02, 0}},
    {"philox", "normal", "float32", {"std", 1e-40, 0}},
    {"philox", "normal", "float64", {"std", 1e-310, 0}},
    {"philox", "normal", "float16", {"std", 1e-6, 0}},
    {"philox", "uniform", "float32", {"high", 1e-39, 0}},
    {"philox", "uniform", "bfloat16", {"low", 0.7, 0}},
    {"philox", "truncated_normal", "float32", {"low", 0.3, 0}},
    {"philox", "log_normal", "float32", {"mean", -95, 0}},
    {"philox", "bernoulli", "bool", {"p", 0.3, 0}},
    {"torch", "normal", "float32", {"std", 1e-40, 0}},
    {"torch", "uniform", "float64", {"low", 0.1, 0}},
    {"numpy", "normal", "float64", {"std", 1e-310, 0}},
    {"numpy-legacy", "normal", "float64", {"mean", 0.1, 0}},
    {"paddle", "normal", "float32", {"std", 0.02, 0}},
    {"onnxruntime", "normal", "float32", {"std", 0.02, 0}},
    {"mindspore", "normal", "float32", {"std", 0.02, 0}},
    {"jax", "uniform", "float32", {"low", 0.1, 0}},
    {"tensorflow", "normal", "float32", {"std", 0.02, 0}},
};

/* The first half through sb_fill, the rest through a reader. */
static bool draw(const sb_request *request, mode wanted, char *out) {
    fesetround(wanted.rounding);
    WRITE_CONTROL((READ_CONTROL() & ~FLUSH_BITS) | wanted.flush);
    unsigned control_as_set = READ_CONTROL();
    sb_error error;
    sb_plan *plan = sb_plan_create(request, &error);
    if (!plan) {
        puts(error.detail);
        return false;
    }
    size_t done = COUNT / 2, size = sb_plan_element_size(plan);
    bool filled = sb_fill(plan, 0, done, out, THREADS) == SB_OK;
    sb_reader *reader = sb_reader_open(plan);
    while (done < COUNT) {
        done += sb_read(reader, done, COUNT - done, out + done * size, THREADS);
    }
    sb_reader_close(reader);
    sb_plan_free(plan);
    return filled && fegetround() == wanted.rounding && READ_CONTROL() == control_as_set;
}

int main(void) {
    static _Alignas(8) char expected[COUNT * 8], got[COUNT * 8];
    int checked = 0;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sb_request request = {.engine = cases[i].engine,
                              .op = cases[i].op,
                              .dtype = cases[i].dtype,
                              .shape = &(sb_shape){1, {COUNT}},
                              .seed = 7,
                              .attrs = &cases[i].attr,
                              .attr_count = 1};
        for (size_t m = 0; m < sizeof unusual / sizeof *unusual; m++, checked++) {
            if (!draw(&request, usual, expected) || !draw(&request, unusual[m], got) ||
                memcmp(expected, got, sizeof got) != 0) {
                printf("case %zu fails in mode %zu\n", i, m);
            }
        }
    }
    printf("%d checked\n", checked);
}
