#include "api/sketch/sketch.h"

#include "api/base/sha256.h"
#include "core/base/shape.h"
#include "core/generators/philox.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define OPENING "sketch1:"
#define SEED 0x736B65746368 /* "sketch": no test's own data comes from these words */
/* An element goes to one sum of each group. With a single group, the errors of two elements that
 * have traded places would cancel once in 64 times. */
#define GROUPS 4
#define SUMS (8 * GROUPS)
#define HASH_DIGITS 16
#define LONGEST_SHAPE 100
#define MOST_EXPONENT 1000
#define FIGURE_LETTERS ((SUMS + 1) * sizeof(double) / 3 * 4)

static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/* Of the finite values times 2^-exponent. */
typedef struct {
    int exponent;
    double figures[SUMS + 1]; /* the sums, and then the sum of squares */
} measures;

/* `index` counts real numbers in C order, of which a complex element has two. */
static uint64_t code_at(const sb_stored_tensor *tensor, const sb_dtype *real, uint64_t index) {
    unsigned parts = real != tensor->dtype;
    return sb_stored_code(tensor, real,
                          (sb_stored_place(tensor, index >> parts) << parts) + (index & parts));
}

static double real_at(const sb_stored_tensor *tensor, const sb_dtype *real, uint64_t index) {
    return sb_dtype_real(real, &(uint64_t){code_at(tensor, real, index)}, 0);
}

static void hash_integers(const sb_stored_tensor *tensor, uint64_t count, sb_sha256 *hash) {
    const sb_dtype *dtype = tensor->dtype;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t code = code_at(tensor, dtype, i);
        sb_int128 value =
            dtype->kind == SB_KIND_BOOL ? code != 0 : sb_dtype_integer(dtype, &code, 0);
        sb_sha256_add(hash, &value, 9);
    }
}

/* Returns the exponent. */
static int hash_non_finite(const sb_stored_tensor *tensor, uint64_t count, sb_sha256 *hash) {
    const sb_dtype *real = sb_dtype_part(tensor->dtype);
    double largest = 0;
    for (uint64_t i = 0; i < count; i++) {
        double value = real_at(tensor, real, i);
        if (isfinite(value)) {
            largest = SB_MAX(largest, fabs(value));
        } else {
            sb_sha256_add(hash, &(uint64_t){4 * i + (isnan(value) ? 0 : value > 0 ? 1 : 2)}, 8);
        }
    }
    int exponent;
    frexp(largest, &exponent);
    return SB_MIN(SB_MAX(exponent, -MOST_EXPONENT), MOST_EXPONENT);
}

static void add_up(const sb_stored_tensor *tensor, uint64_t count, measures *found) {
    const sb_dtype *real = sb_dtype_part(tensor->dtype);
    double scale = ldexp(1, -found->exponent);
    _Alignas(64) uint32_t words[SB_TILE / 2];
    for (uint64_t i = 0; i < count; i++) {
        if (i % SB_TILE == 0) {
            sb_philox_source.blocks(SEED, 0, 0, &(sb_quads){.first = i / 8, .count = SB_TILE / 8},
                                    words);
        }
        double value = real_at(tensor, real, i) * scale;
        if (isfinite(value)) {
            const double signed_values[] = {value, -value};
            uint32_t bits = words[i % SB_TILE / 2] >> i % 2 * 16;
            for (size_t group = 0; group < GROUPS; group++, bits >>= 4) {
                found->figures[8 * group + (bits & 7)] += signed_values[bits >> 3 & 1];
            }
            found->figures[SUMS] += value * value;
        }
    }
}

/* Base 64, in the alphabet of URLs. */
static void write_figures(const measures *found, char *out) {
    const uint8_t *bytes = (const uint8_t *)found->figures;
    for (size_t i = 0; i < FIGURE_LETTERS; i++) {
        const uint8_t *three = bytes + i / 4 * 3;
        out[i] = letters[(three[0] << 16 | three[1] << 8 | three[2]) >> (18 - i % 4 * 6) & 63];
    }
    out[FIGURE_LETTERS] = '\0';
}

bool sb_sketch_write(const sb_stored_tensor *tensor, char text[SB_SKETCH_SIZE], sb_error *error) {
    sb_phrase shape = sb_shape_text(&tensor->shape);
    if (strlen(shape.text) > LONGEST_SHAPE) {
        return sb_fail(error, "shape", "a sketch has room for a shape of %d characters",
                       LONGEST_SHAPE);
    }
    bool is_integer = sb_dtype_is_integer(tensor->dtype),
         is_complex = tensor->dtype->kind == SB_KIND_COMPLEX;
    uint64_t count = sb_shape_count(&tensor->shape) << is_complex;
    measures found = {0};
    sb_sha256 hash;
    sb_sha256_begin(&hash);
    if (is_integer) {
        hash_integers(tensor, count, &hash);
    } else {
        found.exponent = hash_non_finite(tensor, count, &hash);
        add_up(tensor, count, &found);
    }
    char digits[HASH_DIGITS + 1] = "";
    sb_sha256_finish_as_hex(&hash, digits, HASH_DIGITS);
    int used = snprintf(text, SB_SKETCH_SIZE, OPENING "%s:%.100s:%s",
                        is_integer   ? "integer"
                        : is_complex ? "complex"
                                     : "float",
                        shape.text, digits);
    if (!is_integer) {
        used += snprintf(text + used, SB_SKETCH_SIZE - (size_t)used, ":%d:", found.exponent);
        write_figures(&found, text + used);
    }
    return true;
}

typedef struct {
    char kind[8], shape[LONGEST_SHAPE + 1], digits[HASH_DIGITS + 1];
    measures found;
} sketch_read;

/* Returns where they end, or NULL. */
static const char *read_figures(const char *text, measures *found) {
    char *end;
    long exponent = *text == ':' ? strtol(text + 1, &end, 10) : MOST_EXPONENT + 1;
    if (exponent < -MOST_EXPONENT || exponent > MOST_EXPONENT || end == text + 1 || *end++ != ':' ||
        strspn(end, letters) != FIGURE_LETTERS) {
        return NULL;
    }
    found->exponent = (int)exponent;
    uint8_t *bytes = (uint8_t *)found->figures;
    for (size_t i = 0, bits = 0; i < FIGURE_LETTERS; i++) {
        bits = bits << 6 | (size_t)(strchr(letters, end[i]) - letters);
        if (i % 4) {
            *bytes++ = (uint8_t)(bits >> (6 - i % 4 * 2));
        }
    }
    for (size_t i = 0; i <= SUMS; i++) {
        if (!isfinite(found->figures[i])) {
            return NULL;
        }
    }
    return found->figures[SUMS] >= 0 ? end + FIGURE_LETTERS : NULL;
}

/* It may have been copied with blanks or quotes around it. */
static bool read_sketch(const char *text, sketch_read *read, sb_error *error) {
    static const char around[] = " \t\r\n\"'";
    *read = (sketch_read){0};
    text += strspn(text, around);
    if (!sb_starts_with(text, OPENING)) {
        return sb_fail_unreadable(
            error, "sketch", "a sketch that this release reads begins with \"%s\"; got \"%.20s\"",
            OPENING, text);
    }
    int used = 0;
    sscanf(text, OPENING "%7[a-z]:%100[][,0123456789]:%16[0123456789abcdef]%n", read->kind,
           read->shape, read->digits, &used);
    const char *end = strlen(read->digits) < HASH_DIGITS ? NULL
                      : strcmp(read->kind, "integer") == 0
                          ? text + used
                          : read_figures(text + used, &read->found);
    return (end && !end[strspn(end, around)]) ||
           sb_fail_unreadable(error, "sketch",
                              "the sketch is cut short or was changed; copy its whole line");
}

static double estimate(const measures *found, const measures *expected) {
    int common =
        SB_MAX(found->figures[SUMS] ? found->exponent : -MOST_EXPONENT, expected->exponent);
    double squares = 0;
    for (size_t i = 0; i < SUMS; i++) {
        double gap = ldexp(found->figures[i], found->exponent - common) -
                     ldexp(expected->figures[i], expected->exponent - common);
        squares += gap * gap;
    }
    if (!expected->figures[SUMS]) {
        return found->figures[SUMS] ? INFINITY : 0;
    }
    return ldexp(sqrt(squares / GROUPS / expected->figures[SUMS]), common - expected->exponent);
}

bool sb_sketch_compare(const char *sketch, const char *expected, sb_sketch_verdict *verdict,
                       sb_error *error) {
    sketch_read ours, theirs;
    if (!read_sketch(sketch, &ours, error) || !read_sketch(expected, &theirs, error)) {
        return false;
    }
    verdict->inexact = strcmp(ours.kind, theirs.kind) != 0       ? "the kinds of number"
                       : strcmp(ours.shape, theirs.shape) != 0   ? "the shapes"
                       : strcmp(ours.digits, theirs.digits) == 0 ? NULL
                       : strcmp(ours.kind, "integer") == 0       ? "the integers"
                                                                 : "the places of NaN or infinity";
    verdict->error = verdict->inexact ? INFINITY : estimate(&ours.found, &theirs.found);
    return true;
}
