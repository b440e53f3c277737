/* The two ops that are not random. constant is one value. iota is entry (i div each) mod period,
 * where entry e is start + e * step, or the e-th value. */
#include "core/dtypes/encode.h"
#include "core/engines/philox/philox.h"
#include "core/isa/vector.h"

/* Eight bytes of copies of a code. */
SB_INLINE uint64_t repeated(uint64_t code, size_t size) {
    code |= size == 1 ? code << 8 : 0;
    code |= size <= 2 ? code << 16 : 0;
    return code | (size <= 4 ? code << 32 : 0);
}

void SB_HERE(sb_constant)(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    (void)first;
    uint64_t code = (uint64_t)draw->integer[SB_VALUE] & sb_dtype_code_mask(draw->dtype);
    vu64 copies = v_splat_u64(repeated(code, draw->dtype->size));
    size_t size = count * draw->dtype->size, done = 0;
#pragma GCC unroll 4
    for (; done + SB_VECTOR_BYTES <= size; done += SB_VECTOR_BYTES) {
        v_store_u64((char *)out + done, copies);
    }
    SB_ALIGNED char rest[SB_VECTOR_BYTES];
    v_store_u64(rest, copies);
    memcpy((char *)out + done, rest, size - done);
}

static void write_reals(const sb_draw *draw, uint64_t entry, size_t count, void *out) {
    double start = draw->attr[SB_START], step = draw->attr[SB_STEP];
    vf64 most = v_splat_f64(draw->dtype->largest);
    SB_ALIGNED double reals[SB_TILE + SB_LANES_64];
    /* Both halves of an entry are exact as doubles, so their sum rounds as the entry would. */
    double high = (double)(entry >> 30 << 30);
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        SB_ALIGNED int32_t low[SB_LANES];
        v_store_u32(low, v_lane_numbers() + (uint32_t)(entry % (1U << 30) + i));
        v_store_f64(reals + i,
                    v_clamp_f64((high + v_load_i32_as_f64(low)) * step + start, -most, most));
    }
    SB_HERE(sb_store_doubles)(draw->dtype, reals, count, out);
}

/* Integers and codes alike, modulo the dtype's width. */
static void write_integers(const sb_draw *draw, uint64_t entry, size_t count, void *out) {
    uint64_t step = (uint64_t)draw->integer[SB_STEP];
    uint64_t first = (uint64_t)draw->integer[SB_START] + entry * step;
    if (draw->dtype->size == 8) {
#pragma omp simd linear(first : step)
        for (size_t i = 0; i < count; i++) {
            ((uint64_t *)out)[i] = first;
            first += step;
        }
        return;
    }
    SB_ALIGNED uint32_t codes[SB_TILE + SB_LANES];
    uint32_t mask = (uint32_t)sb_dtype_code_mask(draw->dtype);
    vu32 code = v_lane_numbers() * (uint32_t)step + (uint32_t)first;
    size_t direct = draw->dtype->size == 4 ? count / SB_LANES * SB_LANES : 0;
    for (size_t i = 0; i < count; i += SB_LANES, code += (uint32_t)step * SB_LANES) {
        v_store_u32(i < direct ? (uint32_t *)out + i : codes + i, code & mask);
    }
    SB_HERE(sb_store_integers)
    (draw->dtype, 0, codes + direct, count - direct, (char *)out + 4 * direct);
}

/* `count` consecutive entries, which come round again after the period. */
static void write_entries(const sb_draw *draw, uint64_t entry, size_t count, char *out) {
    uint64_t period = (uint64_t)draw->integer[SB_PERIOD];
    size_t size = draw->dtype->size, distinct = SB_MIN(count, period);
    for (size_t done = 0, length; done < distinct; done += length, entry = 0) {
        length = SB_MIN(distinct - done, period - entry);
        char *to = out + done * size;
        if (draw->values) {
            for (size_t i = 0; i < length; i++) {
                memcpy(to + i * size, &draw->values[entry + i], size);
            }
        } else if (sb_dtype_is_integer(draw->dtype) || draw->integer[SB_AS_BITS]) {
            write_integers(draw, entry, length, to);
        } else {
            write_reals(draw, entry, length, to);
        }
    }
    for (size_t done = distinct; done < count; done *= 2) {
        memcpy(out + done * size, out, SB_MIN(done, count - done) * size);
    }
}

static inline __attribute__((always_inline)) void
spread(size_t size, const char *entries, uint64_t lead, uint64_t each, size_t count, char *out) {
    /* Each entry is written in strokes of 16 bytes, and the next one covers what goes too far. */
    const size_t stroke = 16 / size;
    for (size_t done = 0; done < count; entries += size, lead = 0) {
        uint64_t code = 0;
        memcpy(&code, entries, SB_MIN(size, sizeof code));
        code = repeated(code, size);
        const uint64_t copies[2] = {code, code};
        size_t end = done + SB_MIN(each - lead, count - done);
        for (; done < end && done + stroke <= count; done += stroke) {
            memcpy(out + done * size, copies, sizeof copies);
        }
        for (; done < end; done++) {
            memcpy(out + done * size, copies, size);
        }
        done = end;
    }
}

void SB_HERE(sb_iota)(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    uint64_t each = (uint64_t)draw->integer[SB_EACH], period = (uint64_t)draw->integer[SB_PERIOD];
    each *= sb_draw_gives_reals(draw) ? 2 : 1; /* both parts of an element have one entry */
    if (each == 1) {
        write_entries(draw, first < period ? first : first % period, count, out);
        return;
    }
    uint64_t lead = first % each, entry = first / each % period;
    SB_ALIGNED char entries[SB_TILE * SB_WIDEST_ELEMENT];
    write_entries(draw, entry, (lead + count - 1) / each + 1, entries);
    SB_WITH_CONSTANT_SIZE(draw->dtype->size, spread, entries, lead, each, count, out);
}
