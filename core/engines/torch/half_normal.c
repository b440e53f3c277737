/* PyTorch 2.6's block of normals in the 16-bit types. A unit draw has only as many bits as the
 * type, and every step of Box-Muller rounds to the type. */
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

void sb_torch_half_normals(const sb_draw *draw, size_t count, sb_torch_tile *tile) {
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
