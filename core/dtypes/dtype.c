/* The table of dtypes, and their names. scalar.c has their values. */
#include "core/dtypes/dtype.h"

#include "core/base/spelling.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define SB_DTYPE(id, name, kind, coding, bits, ...)                                                \
    _Static_assert((bits) == 4 || ((bits) % 8 == 0 && (bits) <= 8 * SB_WIDEST_ELEMENT),            \
                   name " must be half a byte, or fit the buffers of a tile");
#include "core/dtypes/dtypes.def"
#undef SB_DTYPE

const sb_dtype sb_dtypes[SB_DTYPE_COUNT] = {
#define SB_DTYPE(id, name, kind, coding, bits, ...)                                                \
    {SB_##id, SB_KIND_##kind, SB_CODING_##coding, bits, name, ((bits) + 7) / 8, __VA_ARGS__},
#include "core/dtypes/dtypes.def"
#undef SB_DTYPE
};

static const sb_dtype *dtype_named(const char *name) {
    for (const sb_dtype *dtype = sb_dtypes; dtype < sb_dtypes + SB_DTYPE_COUNT; dtype++) {
        if (sb_spelled_as(name, dtype->name) || sb_spelled_as(name, dtype->aliases)) {
            return dtype;
        }
    }
    return NULL;
}

/* What Python prints for a dtype: torch.float32, <f4, dtype('float32'), <dtype: 'float32'>. */
static const sb_dtype *dtype_printed_as(const char *text) {
    char quoted[64];
    const char *name = sscanf(text, "%*[^']'%63[^']", quoted) == 1 ? quoted : text;
    for (const sb_dtype *dtype = sb_dtypes; dtype < sb_dtypes + SB_DTYPE_COUNT; dtype++) {
        if ((*name == '<' || *name == '|') && dtype->npy_descr &&
            !strcmp(name + 1, dtype->npy_descr)) {
            return dtype;
        }
    }
    return dtype_named(sb_without_module(name));
}

const sb_dtype *sb_dtype_find(const char *spelling, const char *field, sb_error *error) {
    /* Here letter case and underscores matter: safetensors writes F4 and F8_E4M3, while NumPy's f4
     * and MLIR's f8E4M3 are other types. */
    if (strcmp(spelling, "F4") == 0) {
        return &sb_dtypes[SB_FLOAT4_E2M1FN];
    }
    if (strcasecmp(sb_without_module(spelling), "f8E4M3") == 0) {
        sb_fail(error, field,
                "MLIR's f8E4M3 has infinities, and is not offered; for its f8E4M3FN, write "
                "float8_e4m3fn");
        return NULL;
    }
    const sb_dtype *found = dtype_named(spelling);
    found = found ? found : dtype_printed_as(spelling);
    if (found) {
        return found;
    }
    sb_choices choices = {.given = spelling};
    for (size_t i = 0; i < SB_DTYPE_COUNT; i++) {
        sb_choices_add(&choices, sb_dtypes[i].name);
    }
    if (sb_spelled_as(sb_without_module(spelling),
                      "float int uint complex f4 i4 u4 f8 fp8 float8")) {
        sb_fail(error, field, "dtype \"%.80s\" is ambiguous. Allowed: %s", spelling,
                choices.all.text);
    } else {
        sb_fail_choice(error, field, "dtype", &choices);
    }
    return NULL;
}

sb_phrase sb_dtype_set_text(sb_dtype_set set) {
    sb_phrase list = {""};
    for (size_t i = 0; i < SB_DTYPE_COUNT; i++) {
        if (sb_dtype_in(&sb_dtypes[i], set)) {
            sb_phrase_list(&list, sb_dtypes[i].name);
        }
    }
    return list;
}
