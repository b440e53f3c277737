/* Blocks of normals in the 16-bit types, before PyTorch 2.13. Up to 2.11 a unit draw has only as
 * many bits as the type, and every step of Box-Muller rounds to the type. Before 2.1, float16
 * rounds only the radius and the angle. 2.12 works in float32, with the C library's functions. */
#include "core/dtypes/convert.h"
#include "core/engines/torch/torch.h"
#include "core/math/libm.h"
#include "core/platform/system.h"

#include <math.h>

#define HALF_BLOCK (SB_TORCH_BLOCK / 2)
#define MOST_UNITS 2048

/* By unit draw. */
typedef struct {
    float radius[MOST_UNITS], cosine[MOST_UNITS], sine[MOST_UNITS];
} circle_table;

static circle_table float16_table, bfloat16_table;

static uint32_t unit_count(const sb_dtype *dtype) {
    return 2U << dtype->fraction_bits;
}

static void fill_table(const sb_dtype *dtype, circle_table *table) {
    for (uint32_t i = 0; i < unit_count(dtype); i++) {
        double unit = (double)i / unit_count(dtype);
        double angle = sb_dtype_round(dtype, SB_TORCH_TAU * unit);
        double squared = -2 * sb_dtype_round(dtype, sb_log(1 - unit));
        table->radius[i] = (float)sb_dtype_round(dtype, sqrt(squared));
        table->cosine[i] = (float)sb_dtype_round(dtype, sb_cos(angle));
        table->sine[i] = (float)sb_dtype_round(dtype, sb_sin(angle));
    }
}

static void fill_tables(void) {
    fill_table(&sb_dtypes[SB_FLOAT16], &float16_table);
    fill_table(&sb_dtypes[SB_BFLOAT16], &bfloat16_table);
}

static void round_all(const sb_dtype *dtype, size_t count, float *values) {
    const sb_dtype *single = &sb_dtypes[SB_FLOAT32];
    uint16_t codes[SB_TILE];
    sb_convert((sb_conversion){.from = single, .to = dtype}, values, count, codes);
    sb_convert((sb_conversion){.from = dtype, .to = single}, codes, count, values);
}

static void round_every_step(const sb_draw *draw, size_t count, sb_torch_tile *tile) {
    static sb_once_flag once = SB_NEW_ONCE_FLAG;
    sb_once(&once, fill_tables);
    const sb_dtype *dtype = draw->dtype;
    const circle_table *table = dtype->id == SB_FLOAT16 ? &float16_table : &bfloat16_table;
    uint32_t mask = unit_count(dtype) - 1;
    for (size_t block = 0; block < count; block += SB_TORCH_BLOCK) {
        for (size_t i = block; i < block + HALF_BLOCK; i++) {
            float radius = table->radius[tile->words[i] & mask];
            uint32_t angle = tile->words[i + HALF_BLOCK] & mask;
            tile->singles[i] = radius * table->cosine[angle];
            tile->singles[i + HALF_BLOCK] = radius * table->sine[angle];
        }
    }
    float std = (float)sb_dtype_round(dtype, draw->attr[SB_STD]);
    float mean = (float)sb_dtype_round(dtype, draw->attr[SB_MEAN]);
    round_all(dtype, count, tile->singles);
    for (size_t i = 0; i < count; i++) {
        tile->singles[i] *= std;
    }
    round_all(dtype, count, tile->singles);
    for (size_t i = 0; i < count; i++) {
        tile->singles[i] += mean;
    }
}

/* glibc's sinf and cosf, for angles from 0 to 2 pi. The coefficients are from Arm's Optimized
 * Routines (MIT). */
static void single_sincos(float angle, float *sine, float *cosine) {
    int quarter = ((int32_t)(angle * 0x1.45F306DC9C883p+23) + 0x800000) >> 24;
    double x = fma(-quarter, M_PI_2, angle), z = x * x;
    double odd = -0x1.555545995a603p-3 + z * (0x1.1107605230bc4p-7 - z * 0x1.994eb3774cf24p-13);
    double even = 0x1.55553e1068f19p-5 + z * (-0x1.6c087e89a359dp-10 + z * 0x1.99343027bf8c3p-16);
    float s = (float)(x + x * z * odd), c = (float)(1 + z * (-0x1.ffffffd0c621cp-2 + z * even));
    const float turned[] = {s, c, -s, -c};
    *sine = turned[quarter % 4];
    *cosine = turned[(quarter + 1) % 4];
}

static void work_in_float32(const sb_draw *draw, const sb_dtype *kept, size_t count,
                            sb_torch_tile *tile) {
    float std = (float)sb_dtype_round(draw->dtype, draw->attr[SB_STD]);
    float mean = (float)sb_dtype_round(draw->dtype, draw->attr[SB_MEAN]);
    uint32_t mask = unit_count(kept) - 1;
    float step = 1 / (float)unit_count(kept);
    for (size_t block = 0; block < count; block += SB_TORCH_BLOCK) {
        for (size_t i = block; i < block + HALF_BLOCK; i++) {
            float rest = 1 - (float)(tile->words[i] & mask) * step, sine, cosine;
            float turn = (float)(tile->words[i + HALF_BLOCK] & mask) * step;
            float radius = (float)sb_dtype_round(kept, sqrtf(-2 * sb_logf(rest)));
            single_sincos((float)sb_dtype_round(kept, SB_TORCH_TAU * turn), &sine, &cosine);
            tile->singles[i] = fmaf(radius * cosine, std, mean);
            tile->singles[i + HALF_BLOCK] = fmaf(radius * sine, std, mean);
        }
    }
}

void sb_torch_half_normals(const sb_draw *draw, size_t count, sb_torch_tile *tile) {
    if (draw->release >= SB_RELEASE(2, 12, 0)) {
        work_in_float32(draw, &sb_dtypes[SB_FLOAT32], count, tile);
    } else if (draw->release < SB_RELEASE(2, 1, 0) && draw->dtype->id == SB_FLOAT16) {
        work_in_float32(draw, draw->dtype, count, tile);
    } else {
        round_every_step(draw, count, tile);
    }
}
