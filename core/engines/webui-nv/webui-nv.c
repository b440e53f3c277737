/* The "NV" noise of the Stable Diffusion web UI, which imitates a card that has a thread for every
 * element. Element i of call k comes from block k of thread i. Both numbers have 32 bits. */
#include "core/engines/engine.h"
#include "core/engines/webui-nv/normal.h"

#include <string.h>

static bool prepare(sb_draw *draw, sb_error *error) {
    if (draw->attr[SB_MEAN] != 0) {
        return sb_fail_attr(error, draw, SB_MEAN, "0, as the web UI draws only standard normals");
    }
    if (draw->attr[SB_STD] != 1) {
        return sb_fail_attr(error, draw, SB_STD, "1, as the web UI draws only standard normals");
    }
    return draw->count <= (uint64_t)1 << 32 ||
           sb_fail(error, "shape", "the web UI's generator gives at most 2^32 elements in a call");
}

static void fill(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    for (size_t done = 0; done < count; done += SB_THREAD_BATCH) {
        size_t length = SB_MIN(count - done, SB_THREAD_BATCH);
        sb_thread_words words;
        float values[SB_THREAD_BATCH];
        SB_KERNEL(sb_philox_threads)
        (draw->seed, draw->offset, (uint32_t)(first + done), length, &words);
        SB_KERNEL(sb_webui_normal)(&words, length, values);
        memcpy((float *)out + done, values, length * sizeof *values);
    }
}

static const sb_sampler samplers[] = {
    {
        .op = SB_OP_NORMAL,
        .dtypes = SB_ONLY(FLOAT32),
        .default_dtype = SB_FLOAT32,
        .call = "generator.randn({shape})",
        .note = "mean must be 0 and std 1.",
        .prepare = prepare,
        .fill = fill,
    },
};

static bool fail_calls(sb_error *error, const char *field) {
    return sb_fail(error, field, "the web UI's generator counts fewer than 2^32 earlier calls");
}

static bool check_offset(const sb_draw *draw, sb_error *error) {
    return draw->offset <= UINT32_MAX || fail_calls(error, "offset");
}

/* A call counts as one, whatever its size. */
static bool advance(const sb_draw *earlier, sb_draw *next, sb_error *error) {
    if (earlier->repeat > UINT32_MAX - next->offset) {
        return fail_calls(error, "after");
    }
    next->offset += earlier->repeat;
    return true;
}

const sb_engine sb_engine_webui_nv = {
    .name = "webui-nv",
    .reference = "the Stable Diffusion web UI's NV noise",
    .seeding = "from modules.rng_philox import Generator\ngenerator = Generator({seed})",
    .quirks = "It is close to torch.randn on a card, but most values differ in their last bits. "
              "offset is the number of earlier calls.",
    .stream_version = 1,
    .takes_after = true,
    .takes_offset = true,
    .release = SB_RELEASE(2, 14, 0),
    .cast = &sb_cast_torch,
    .arithmetic = {.division = SB_MAY_INVERT},
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
    .check_seeds = check_offset,
    .advance = advance,
};
