/* usage: digest ISA THREADS
 * Prints a checksum for every engine, op, dtype and field, for comparing builds and CPUs. It fails
 * if a sampler, a dtype or a variant gives no line. */
#include "core/base/checksum.h"
#include "core/fill/bytes.h"
#include "core/fill/selfcheck.h"
#include "core/isa/dispatch.h"
#include "core/plan/cost.h"
#include "tests/kernels/variants.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static int threads;

static void quit(const char *what, const sb_spec *request) {
    fprintf(stderr, "%s: %s %s %s\n", what, request->engine, request->op, request->dtype);
    exit(1);
}

/* A slice far into a tensor is left out where only a replay would reach it. */
static bool is_quick(const sb_plan *plan) {
    sb_slice_cost cost = plan->draw.sampler->slice_cost;
    return plan->draw.count <= UINT32_MAX || cost == SB_SLICE_DIRECT ||
           (cost == SB_SLICE_JUMP && sb_replay_work(plan, 0) < UINT32_MAX);
}

static uint64_t checksum_of(const sb_plan *plan, const sb_spec *request) {
    size_t size = sb_plan_bytes(plan), padded = (size + 7) / 8 * 8;
    char *bytes = malloc(padded + 1);
    sb_reader *reader = sb_plan_is_sequential(plan) ? sb_reader_open(plan) : NULL;
    if (!bytes || (sb_plan_is_sequential(plan) && !reader)) {
        quit("out of memory", request);
    }
    memset(bytes, 0xA5, padded);
    for (size_t done = 0; done < size;) {
        done += sb_read_bytes(plan, reader, done, size - done, bytes + done, threads);
    }
    uint64_t checksum = sb_checksum(0, bytes, padded);
    sb_reader_close(reader);
    free(bytes);
    return checksum;
}

/* Returns whether the engine took the variant. */
static bool print_digest(const sb_engine *engine, const sb_op *op, const sb_dtype *dtype,
                         variant *tried) {
    static const sb_shape usual_shape = {1, {2501}};
    static const sb_device_spec card = {.name = "T4"};
    sb_spec request = tried->request;
    request.engine = engine->name;
    request.op = op->name;
    request.dtype = dtype->name;
    request.shape = request.shape || request.x ? request.shape : &usual_shape;
    request.seed = 12345;
    sb_device device;
    sb_error error;
    request.device =
        engine->find_device && engine->find_device(&card, &device, &error) ? &card : NULL;
    sb_plan *plan = sb_plan_infer(&request, &error);
    bool taken = plan && is_quick(plan);
    if (taken) {
        printf("%s %s %s %s %016" PRIx64 "\n", engine->name, op->name, dtype->name, tried->label,
               checksum_of(plan, &request));
        tried->used = true;
    }
    sb_plan_free(plan);
    return taken;
}

static void print_sampler(const sb_engine *engine, const sb_sampler *sampler) {
    if (!sb_release_in(engine->release, sampler->releases)) {
        return;
    }
    const sb_op *op = &sb_ops[sampler->op];
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        const sb_dtype type = type_at(i), *dtype = &type;
        if (!sb_dtype_in(dtype, sampler->dtypes)) {
            continue;
        }
        bool covered = false;
        for (variant *tried = variants; tried->label; tried++) {
            if ((!tried->op || !strcmp(tried->op, op->name)) &&
                (!tried->dtypes || sb_dtype_in(dtype, tried->dtypes))) {
                covered |= print_digest(engine, op, dtype, tried);
            }
        }
        if (!covered) {
            quit("no variant covers", &(sb_spec){engine->name, op->name, dtype->name, .seed = 0});
        }
    }
}

/* Bit patterns hold NaNs, infinities and subnormals, so they try every branch of a cast. */
static void print_casts(void) {
    for (const sb_dtype *to = sb_dtypes; to < sb_dtypes + SB_DTYPE_COUNT; to++) {
        for (const sb_dtype *from = sb_dtypes; from < sb_dtypes + SB_DTYPE_COUNT; from++) {
            variant cast = {to->name, .request = {.cast = to->name}};
            print_digest(&sb_engine_philox, &sb_ops[SB_OP_BITS], from, &cast);
        }
    }
}

int main(int argc, char **argv) {
    sb_error error = {.detail = "usage: digest ISA THREADS"};
    if (argc != 3 || !sb_isa_select(argv[1], &error) || !sb_self_check(&error)) {
        fprintf(stderr, "%s\n", error.detail);
        return 1;
    }
    threads = (int)strtol(argv[2], NULL, 10);
    for (size_t i = 0; i < sb_engine_count; i++) {
        for (size_t row = 0; row < sb_engines[i]->sampler_count; row++) {
            print_sampler(sb_engines[i], &sb_engines[i]->samplers[row]);
        }
    }
    print_casts();
    int unused = 0;
    for (const variant *tried = variants; tried->label; tried++) {
        if (!tried->used) {
            unused += fprintf(stderr, "no engine takes the variant \"%s\"\n", tried->label) > 0;
        }
    }
    return unused > 0;
}
