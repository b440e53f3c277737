/* usage: digest ISA THREADS
 * Prints a checksum for every engine, op and dtype, for comparing builds and CPUs. It is linked
 * with coarse_libm.c, so no line depends on the C library's last bits. */
#include "core/fill/checksum.h"
#include "core/fill/selfcheck.h"
#include "core/isa/dispatch.h"
#include "core/plan/cost.h"
#include "core/plan/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Large enough for every thread to take part. */
#define LARGE 140001

typedef struct {
    const char *label;
    sb_shape shape;
    const char *slice;
    size_t attr_count;
    sb_attr attrs[3];
} variant;

/* An op takes the variants whose attributes it knows. */
static const variant variants[] = {
    {"large", {1, {LARGE}}, NULL, 0, {{0}}},
    {"tiny", {1, {11}}, NULL, 0, {{0}}},
    {"columns", {2, {90, 77}}, ":,5:8", 0, {{0}}},
    {"far", {1, {(int64_t)1 << 40}}, "-999:", 0, {{0}}},
    {"bounds", {1, {2501}}, NULL, 2, {{"low", -0.3, 0}, {"high", 1.7, 0}}},
    {"tail", {1, {2501}}, NULL, 3, {{"low", 2.5, 0}, {"high", 3, 0}, {"std", 1, 0}}},
    {"far-tail", {1, {2501}}, NULL, 3, {{"low", 0, 0}, {"mean", -40, 0}, {"high", 1, 0}}},
    {"moments", {1, {2501}}, NULL, 2, {{"mean", 1.7, 0}, {"std", 0.3, 0}}},
    {"subnormal", {1, {2501}}, NULL, 2, {{"mean", 0, 0}, {"std", 1e-39, 0}}},
    {"overflow", {1, {2501}}, NULL, 1, {{"std", 3e38, 0}}},
    {"scale", {1, {2501}}, NULL, 2, {{"mean", 1.7, 0}, {"scale", 0.3, 0}}},
    {"p", {1, {LARGE}}, NULL, 1, {{"p", 0.3, 0}}},
    {"two", {1, {2501}}, NULL, 1, {{"high", 2, 0}}},
    {"hundred", {1, {2501}}, NULL, 1, {{"high", 100, 0}}},
    {"billion", {1, {LARGE}}, NULL, 1, {{"high", 1e9, 0}}},
    {"huge", {1, {2501}}, NULL, 1, {{"high", 1e18, 0}}},
    {"value", {1, {99}}, NULL, 1, {{"value", 1, 0}}},
};

/* Returns whether the variant applied. */
static bool print_digest(const sb_request *draw, const variant *tried, int threads) {
    static uint64_t values[LARGE];
    sb_request request = *draw;
    request.shape = &tried->shape;
    request.slice = tried->slice;
    request.attrs = tried->attrs;
    request.attr_count = tried->attr_count;
    sb_error error;
    sb_plan *plan = sb_plan_create(&request, &error);
    bool applies =
        plan &&
        (plan->draw.count <= LARGE || plan->draw.sampler->slice_cost == SB_SLICE_DIRECT ||
         (plan->draw.sampler->slice_cost == SB_SLICE_JUMP && sb_replay_work(plan, 0) < UINT32_MAX));
    if (applies) {
        size_t size = (plan->count * sb_plan_element_size(plan) + 7) / 8 * 8;
        memset(values, 0xA5, size);
        applies = sb_fill(plan, 0, plan->count, values, threads) == SB_OK;
        printf("%s %s %s %s %016" PRIx64 "\n", draw->engine, draw->op, draw->dtype, tried->label,
               sb_checksum(0, values, size));
    }
    sb_plan_free(plan);
    return applies;
}

static bool print_sampler(const sb_engine *engine, const sb_sampler *sampler, int threads) {
    for (const sb_dtype *dtype = sb_dtypes; dtype < sb_dtypes + SB_DTYPE_COUNT; dtype++) {
        sb_request draw = {.engine = engine->name,
                           .op = sb_ops[sampler->op].name,
                           .dtype = dtype->name,
                           .seed = 12345};
        bool covered = !sb_dtype_in(dtype, sampler->dtypes);
        for (size_t i = 0; sb_dtype_in(dtype, sampler->dtypes) && i < SB_COUNT_OF(variants); i++) {
            covered |= print_digest(&draw, &variants[i], threads);
        }
        if (!covered) {
            fprintf(stderr, "no variant covers %s %s %s\n", draw.engine, draw.op, draw.dtype);
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv) {
    sb_error error = {.detail = "usage: digest ISA THREADS"};
    if (argc != 3 || !sb_isa_select(argv[1], &error) || !sb_self_check(&error)) {
        fprintf(stderr, "%s\n", error.detail);
        return 1;
    }
    for (size_t i = 0; i < sb_engine_count; i++) {
        for (size_t row = 0; row < sb_engines[i]->sampler_count; row++) {
            if (!print_sampler(sb_engines[i], &sb_engines[i]->samplers[row],
                               (int)strtol(argv[2], NULL, 10))) {
                return 1;
            }
        }
    }
    return 0;
}
