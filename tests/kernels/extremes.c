/* Feeds the philox kernels words that no seed is known to give. This file stands in for the
 * generator, so it is linked without it. */
#include "core/generators/philox.h"

#include <math.h>
#include <stdio.h>

#define COUNT 64

static uint32_t even_word, odd_word;

void sb_philox_block(uint64_t key, uint64_t stream, uint64_t block, uint32_t words[4]) {
    (void)key, (void)stream, (void)block;
    words[0] = words[2] = even_word;
    words[1] = words[3] = odd_word;
}

#define FIXED_WORDS(isa, runs, unused)                                                             \
    void sb_philox_words_##isa(uint64_t key, uint64_t stream, uint64_t base,                       \
                               const sb_quads *quads, uint32_t *words) {                           \
        for (size_t i = 0; i < quads->count; i++) {                                                \
            sb_philox_block(key, stream, base, words + 4 * i);                                     \
        }                                                                                          \
    }
SB_ISAS(FIXED_WORDS, 0)

const sb_word_source sb_philox_source = {sb_philox_block, sb_philox_words_portable};

typedef struct {
    const char *op, *dtype;
    sb_attr attrs[2];
    double least, most; /* what every value must lie within */
    double reach;       /* the size that some value must reach */
} expectation;

/* The bounds are far inside the dtypes' own, so that a saturated infinity would show. */
static const expectation expectations[] = {
    {"normal", "float32", {{0}}, -6.6, 6.6, 6.5},
    {"normal", "bfloat16", {{0}}, -6.6, 6.6, 6.5},
    {"normal", "float64", {{0}}, -9.5, 9.5, 9},
    {"log_normal", "float32", {{0}}, 1e-6, 1e7, 1e6},
    {"uniform", "float32", {{0}}, 0, 1 - 0x1p-24, 1 - 0x1p-24},
    {"uniform", "float64", {{0}}, 0, 1 - 0x1p-53, 1 - 0x1p-53},
    {"uniform",
     "float64",
     {{"low", 0x1p32 - 3, 0}, {"high", 0x1p32 - 1, 0}},
     0x1p32 - 3,
     0x1p32 - 1 - 0x1p-21,
     0x1p32 - 1.001},
    {"truncated_normal", "float32", {{"std", 0.001, 0}}, -0.007, 0.007, 0.006},
    {"truncated_normal", "float64", {{"std", 0.001, 0}}, -0.009, 0.009, 0.008},
    {"truncated_normal", "float64", {{"low", 32, 0}, {"high", INFINITY, 0}}, 32, 33.2, 33},
    {"truncated_normal", "float64", {{"low", 38, 0}, {"high", INFINITY, 0}}, 38, 39, 38.9},
    {"bernoulli", "float32", {{"p", 0, 0}}, 0, 0, 0},
    {"bernoulli", "float32", {{"p", 1, 0}}, 1, 1, 1},
    {"bernoulli", "bool", {{"p", 0x1p-64, 0}}, 0, 1, 1},
    {"bernoulli", "bool", {{"p", 0x1p-65, 0}}, 0, 0, 0},
    {"randint", "int64", {{"high", 1000, 0}}, 0, 999, 999},
    {"randint", "int64", {{"high", 1e15, 0}}, 0, 1e15 - 1, 1e15 - 1},
};

static bool holds(const expectation *expected, const sb_request *request) {
    static const uint32_t words[] = {0, UINT32_MAX, 0x80000000, 0x7FFFFFFF, 0x20000000};
    sb_error error;
    sb_plan *plan = sb_plan_create(request, &error);
    const sb_dtype *dtype = sb_dtype_find(expected->dtype, "dtype", &error);
    bool inside = plan != NULL;
    double reached = 0;
    for (size_t pair = 0; inside && pair < SB_COUNT_OF(words) * SB_COUNT_OF(words); pair++) {
        even_word = words[pair / SB_COUNT_OF(words)];
        odd_word = words[pair % SB_COUNT_OF(words)];
        uint64_t values[COUNT];
        inside = sb_fill(plan, 0, COUNT, values, 1) == SB_OK;
        for (size_t i = 0; inside && i < COUNT; i++) {
            double value = sb_dtype_real(dtype, values, i);
            inside = value >= expected->least && value <= expected->most;
            reached = fmax(reached, fabs(value));
        }
    }
    sb_plan_free(plan);
    if (!inside || reached < expected->reach) {
        printf("FAILED: %s %s on %s, words %08x %08x, reached %g\n", expected->op, expected->dtype,
               sb_isa_name(), even_word, odd_word, reached);
    }
    return inside && reached >= expected->reach;
}

static bool holds_as_attrs_and_as_x(const expectation *expected) {
    const sb_shape shape = {1, {COUNT}};
    sb_request request = {.op = expected->op,
                          .dtype = expected->dtype,
                          .shape = &shape,
                          .attrs = expected->attrs,
                          .attr_count = !!expected->attrs[0].name + !!expected->attrs[1].name};
    bool held = holds(expected, &request);
    if (held && expected->attrs[0].name && expected->attrs[0].name[0] == 'p') {
        double x[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            x[i] = expected->attrs[0].value;
        }
        request.attr_count = 0;
        request.x = &(sb_input){shape, "float64", x};
        held = holds(expected, &request);
    }
    return held;
}

int main(void) {
    bool passed = true;
    for (size_t isa = 0; sb_isa_runnable(isa); isa++) {
        sb_error error;
        passed &= sb_isa_select(sb_isa_runnable(isa), &error);
        for (size_t i = 0; i < SB_COUNT_OF(expectations); i++) {
            passed &= holds_as_attrs_and_as_x(&expectations[i]);
        }
    }
    printf("extreme words: %s\n", passed ? "ok" : "FAILED");
    return !passed;
}
