/* The input is a letter that picks a tensor, then a slice of it. Each element that the slice gives
 * must be the whole tensor's at that place. */
#include "core/plan/slice.h"

#include "tests/fuzz/answers.h"

#define SAMPLED 48

static const struct {
    const char *engine;
    sb_shape shape;
} tensors[] = {
    {"philox", {3, {4, 5, 6}}},
    {"philox", {0, {0}}},
    {"philox", {1, {1LL << 60}}},
    {"philox", {3, {1 << 20, 1 << 20, 1 << 20}}},
    {"philox", {3, {7, 0, 3}}},
    {"philox", {SB_MAX_RANK, {2, 1, 3, 1, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
                              1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 3, 1, 2}}},
    {"torch", {3, {3, 7, 5}}},
    {"numpy", {2, {9, 11}}},
    {"philox", {3, {-1, 9, -1}}},
    {"philox", {1, {-2}}},
};

static uint64_t source_of(uint64_t index, const sb_axis *axes, int rank) {
    uint64_t source = 0, stride = 1;
    for (const sb_axis *axis = axes + rank; axis-- > axes;) {
        source += (axis->start + index % axis->length) * stride;
        index /= axis->length;
        stride *= axis->size;
    }
    return source;
}

static void check_elements(const sb_plan *part, sb_request request, const sb_axis *axes) {
    sb_error error;
    request.slice = NULL;
    sb_plan *whole = sb_plan_create(&request, &error);
    uint32_t got[SAMPLED], expected;
    size_t count = SB_MIN(sb_plan_count(part), SAMPLED);
    uint64_t first = (sb_plan_count(part) - count) / 3;
    CHECK(whole && sb_fill(part, first, count, got, 1) == SB_OK);
    for (size_t i = 0; i < count; i += 5) {
        uint64_t source = source_of(first + i, axes, request.shape->rank);
        CHECK(sb_fill(whole, source, 1, &expected, 1) == SB_OK && got[i] == expected);
    }
    sb_plan_free(whole);
}

static void check_slice(const sb_request *request) {
    const sb_shape *shape = request->shape;
    sb_axis axes[SB_MAX_RANK];
    sb_error error;
    bool parsed = sb_slice_parse(request->slice, shape, axes, &error);
    CHECK(parsed || strcmp(error.field, "slice") == 0);
    bool known = true;
    uint64_t count = 1;
    for (const sb_axis *axis = axes; parsed && axis < axes + shape->rank; axis++) {
        known &= axis->size >= 0;
        CHECK(axis->size < 0 ? axis->length >= -2
                             : axis->start >= 0 && axis->length >= 0 &&
                                   axis->length <= axis->size - axis->start);
        count *= (uint64_t)axis->length;
    }
    sb_plan *part = sb_plan_create(request, &error);
    CHECK((part != NULL) == (parsed && known));
    if (part) {
        CHECK(sb_plan_count(part) == count);
        check_elements(part, *request, axes);
        sb_plan_free(part);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size) {
        return 0;
    }
    size_t pick = (uint8_t)(data[0] - 'a') % SB_COUNT_OF(tensors);
    char *slice = text_of(data + 1, size - 1);
    check_slice(&(sb_request){.op = "uniform",
                              .dtype = "float32",
                              .engine = tensors[pick].engine,
                              .shape = &tensors[pick].shape,
                              .slice = slice});
    free(slice);
    return 0;
}
