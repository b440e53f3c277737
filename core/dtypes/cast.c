#include "core/dtypes/cast.h"

#include "core/dtypes/convert.h"

#include <float.h>
#include <math.h>
#include <string.h>

static void put_code(const sb_dtype *dtype, uint64_t code, size_t index, void *out) {
    memcpy((char *)out + index * dtype->size, &code, dtype->size);
}

/* For a type of a byte. Only an element with the largest code, or one after it, can be affected. */
static void mend_overflows(sb_casting casting, const void *values, size_t count, uint8_t *out) {
    const sb_cast_rule *rule = casting.rule;
    const sb_dtype *to = casting.to;
    unsigned largest = (unsigned)sb_dtype_code_of(to, to->largest);
    double spacing = sb_dtype_spacing(to, to->largest);
    for (size_t i = 0; i < count; i++) {
        if ((out[i] & 0x7F) < largest) {
            continue;
        }
        double size = fabs(sb_dtype_real(casting.from, values, i));
        size = sb_dtype_in(to, rule->rounds_once) ? size : (float)size;
        bool is_kept = isnan(size) ? sb_dtype_has_infinity(to) || !rule->saturates_late
                                   : rint(size / spacing) * spacing <= to->largest;
        bool saturates = sb_dtype_in(to, rule->saturates) ||
                         (sb_dtype_in(to, rule->saturates_late) && !(size < to->largest + spacing));
        if (!is_kept) { /* The code after the largest is infinity, or else the type's NaN. */
            out[i] = (uint8_t)((out[i] & 0x80) | (saturates ? largest : largest + 1));
        }
    }
}

static void fill_nans(const sb_dtype *to, size_t count, void *out) {
    uint64_t sign = sb_dtype_sign_bit(to), infinity = sb_dtype_code_of(to, INFINITY);
    for (size_t i = 0; i < count; i++) {
        uint64_t code = sb_dtype_code(to, out, i);
        if ((code & ~sign) > infinity) {
            put_code(to, code | (sign - 1), i, out);
        }
    }
}

/* The CPU converts between float32 and float64, and compares both. The rest is done on the bits. */
static bool meets_the_cpu(const sb_cast_rule *rule, const sb_dtype *from, const sb_dtype *to) {
    if (to->kind == SB_KIND_BOOL) {
        return sb_dtype_in(from, SB_WIDE_FLOATS) ||
               (from->id == SB_BFLOAT16 && rule->compares_bfloat16);
    }
    return from->kind == SB_KIND_FLOAT && to->kind == SB_KIND_FLOAT &&
           (from->id == SB_FLOAT64) != (to->id == SB_FLOAT64);
}

static void flush_subnormals(sb_casting casting, const void *values, size_t count, void *out) {
    const sb_dtype *part = sb_dtype_part(casting.to);
    size_t parts = casting.to->size / part->size;
    bool is_bool = part->kind == SB_KIND_BOOL;
    /* A float32 result is tiny if it still is when rounded to all 24 bits. */
    double least = is_bool && casting.from->id == SB_FLOAT64 ? DBL_MIN : FLT_MIN * (1 - 0x1p-25);
    for (size_t i = 0; i < count; i++) {
        double value = sb_dtype_real(casting.from, values, i);
        if (value != 0 && fabs(value) < least) {
            put_code(part, is_bool ? 0 : sb_dtype_code_of(part, value * 0), i * parts, out);
        }
    }
}

static void revive_tiny_halves(sb_casting casting, const void *values, size_t count, void *out) {
    _Alignas(64) float narrow[SB_TILE];
    const sb_dtype *single = &sb_dtypes[SB_FLOAT32];
    sb_convert((sb_conversion){casting.from, single, false}, values, count, narrow);
    for (size_t i = 0; i < count; i++) {
        narrow[i] = sb_revived_for_float16(narrow[i]);
    }
    sb_convert((sb_conversion){single, casting.to, false}, narrow, count, out);
}

static void mend_edges(sb_casting casting, const void *values, size_t count, void *out) {
    const sb_cast_rule *rule = casting.rule;
    const sb_dtype *from = casting.from, *to = casting.to;
    if (sb_dtype_in(to, rule->overflows_to_nan | rule->saturates | rule->saturates_late)) {
        mend_overflows(casting, values, count, out);
    }
    if (sb_dtype_in(from, rule->full_nans.from) && sb_dtype_in(to, rule->full_nans.to)) {
        fill_nans(to, count, out);
    }
    if (rule->flushes && meets_the_cpu(rule, from, sb_dtype_part(to))) {
        flush_subnormals(casting, values, count, out);
    }
    if (rule->revives_tiny_halves && to->id == SB_FLOAT16) {
        revive_tiny_halves(casting, values, count, out);
    }
}

void sb_cast(sb_casting casting, const void *values, size_t count, void *out) {
    _Alignas(64) uint16_t halves[SB_TILE];
    if (sb_dtype_in(casting.to, casting.rule->by_float16)) {
        const sb_dtype *half = &sb_dtypes[SB_FLOAT16];
        sb_convert((sb_conversion){casting.from, half, false}, values, count, halves);
        casting.from = half;
        values = halves;
    }
    bool rounds_once = sb_dtype_in(casting.to, casting.rule->rounds_once);
    sb_convert((sb_conversion){casting.from, casting.to, rounds_once}, values, count, out);
    if (casting.minds_edges) {
        mend_edges(casting, values, count, out);
    }
}
