/* A request as decoded, before any check. Unlike seedbed.h's frozen sb_request, it can grow. Zero
 * is every field's default. A plan copies what it needs, except x's data and `resume`. */
#ifndef SB_SPEC_H
#define SB_SPEC_H

#include "core/base/progress.h"
#include "core/engines/engine.h"

/* `value + offset`, exactly, or else a name such as "max", "bits:0x7f" or "special". Infinities and
 * NaN may come either way. A flag is 0 or 1. */
typedef struct {
    double value;
    int64_t offset;
    const char *name;
} sb_number;

typedef struct {
    const char *name;
    sb_number number;
    bool is_list;
    const sb_number *list;
    size_t count;
} sb_spec_attr;

typedef struct sb_spec sb_spec;

/* Where a generator stands after a draw. reader.h makes one. */
typedef struct sb_checkpoint {
    sb_draw last;
    _Alignas(16) unsigned char generator[];
} sb_checkpoint;

#define SB_MAX_PATCHES 8
#define SB_LONGEST_BEYOND 4096

/* The keys of a patch's `where`. */
typedef enum {
    SB_WHERE_P = 1,
    SB_WHERE_BLOCK = 2,
    SB_WHERE_BAND = 4,
    SB_WHERE_N_OF_M = 8,
    SB_WHERE_BEYOND = 16,
    SB_WHERE_AXIS = 32,
    SB_WHERE_SLICE = 64,
} sb_where_key;

typedef struct {
    unsigned keys; /* sb_where_key: those that were given */
    bool inverted;
    double p;
    sb_shape block;
    int64_t band[2]; /* INT64_MIN and INT64_MAX are the infinities */
    int64_t n_of_m[2];
    const sb_spec *beyond_request; /* or else the list */
    const int64_t *beyond;
    size_t beyond_count;
    int64_t axis;
    const char *slice;

    const char *op; /* a patch's `value` is "constant", with that attribute */
    const sb_spec_attr *attrs;
    size_t attr_count;
} sb_patch_spec;

/* A shape and a dtype, in less room than an sb_input takes. */
typedef struct {
    const int64_t *dims; /* NULL if it is not given */
    int rank;
    const char *dtype;
} sb_outline;

/* An entry of `after`. The values of its x cannot affect where the generator ends. */
typedef struct {
    const char *op, *dtype;
    sb_outline shape, like, x;
    const sb_spec_attr *attrs;
    size_t attr_count;
    uint64_t repeat; /* as in sb_spec */
    bool never;      /* it is checked, but not made */
} sb_earlier_spec;

struct sb_spec {
    const char *engine;
    const char *op;
    const char *dtype;
    const sb_shape *shape;
    const sb_input *like;
    const sb_input *x;
    const sb_spec_attr *attrs;
    size_t attr_count;

    const char *version;
    uint64_t seed;          /* the low 64 bits, in two's complement; 0 for a list */
    sb_full_seed full_seed; /* set as well for a list, and for what is negative or past 64 bits */
    uint64_t seed2;
    const sb_key_step *key_path;
    size_t key_path_count;
    const sb_device_spec *device;
    uint64_t offset;
    double spare;
    /* Whether the request gave each. A program may place a draw by an offset that it did not. */
    bool has_seed, has_seed2, has_offset, has_spare;
    /* Whether each was written as 2^63 or more. A C struct has only bits, so it sets neither. */
    bool seed_passes_int64, seed2_passes_int64;

    const sb_earlier_spec *after;
    size_t after_count;
    uint64_t repeat; /* how often the draw is made before the next one; 0 means once */
    /* Starts there, in place of the seed and the offset. It is from the same engine. */
    const sb_checkpoint *resume;

    const sb_step *then;
    size_t then_count;
    const sb_patch_spec *patches;
    size_t patch_count;
    const char *cast;
    bool symmetric;
    const sb_shape *transpose; /* axes, which may count from the end */
    const char *slice;

    sb_progress *progress; /* of planning, which a long `after` or a large x makes long */
};

/* The dtype that the request gives, itself or by `like`; or NULL. */
static inline const char *sb_spec_dtype(const sb_spec *spec) {
    return spec->dtype || !spec->like ? spec->dtype : spec->like->dtype;
}

#endif
