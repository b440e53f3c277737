/* libseedbed: reproducible random tensors. Describe a tensor in an sb_request, turn that into an
 * sb_plan, then fill any part of it. Names and rules are those of the HTTP interface. */
#ifndef SEEDBED_H
#define SEEDBED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SB_PUBLIC __attribute__((visibility("default")))

#define SB_MAX_RANK 32

typedef enum {
    SB_OK,
    SB_INVALID,    /* against a rule or a limit */
    SB_UNREADABLE, /* text or a file that cannot be parsed */
    SB_NO_MEMORY,
} sb_status;

typedef struct {
    sb_status status;
    char field[256];
    char detail[1024];
} sb_error;

typedef struct {
    int rank;
    int64_t dims[SB_MAX_RANK];
} sb_shape;

/* The attribute is `value + offset`, exactly. `offset` is for integers that no double holds. */
typedef struct {
    const char *name;
    double value;
    int64_t offset;
} sb_attr;

typedef struct {
    sb_shape shape;
    const char *dtype;
    const void *data; /* C order; unused in `like` */
} sb_input;

/* A draw made on the framework's generator before the one asked for. */
typedef struct {
    const char *op;
    const char *dtype;
    sb_shape shape;
    const sb_attr *attrs;
    size_t attr_count;
    uint64_t repeat; /* 0 means once */
} sb_earlier_draw;

typedef enum { SB_KEY_SPLIT, SB_KEY_FOLD_IN, SB_KEY_INITIALIZER } sb_key_step_kind;

typedef struct {
    sb_key_step_kind kind;
    uint64_t index; /* the part of a split, the folded-in value, or the initializer's number */
    uint64_t parts; /* of a split */
} sb_key_step;

/* Zero is every field's default. Only `op` and one of `shape`, `like` and `x` are required. */
typedef struct {
    const char *op;
    const sb_shape *shape;
    const char *dtype;
    uint64_t seed;
    uint64_t seed2;
    bool has_seed2; /* tells a seed2 of 0 from none, which matters to random_normal */
    const sb_attr *attrs;
    size_t attr_count;
    const char *engine;
    const char *slice;
    const sb_input *like;
    const sb_input *x; /* its data must outlive the plan */
    const sb_earlier_draw *after;
    size_t after_count;
    const sb_key_step *key_path;
    size_t key_path_count;
} sb_request;

/* A checked request. It never changes, so threads may share it. */
typedef struct sb_plan sb_plan;

/* Returns NULL, and says why in `error`, if the request is refused. */
SB_PUBLIC sb_plan *sb_plan_create(const sb_request *request, sb_error *error);
SB_PUBLIC void sb_plan_free(sb_plan *plan);

/* These describe the result, after slicing. */
SB_PUBLIC sb_shape sb_plan_shape(const sb_plan *plan);
SB_PUBLIC const char *sb_plan_dtype(const sb_plan *plan);
SB_PUBLIC uint64_t sb_plan_count(const sb_plan *plan);
SB_PUBLIC size_t sb_plan_element_size(const sb_plan *plan);

/* Writes `count` elements of the result, from flat index `first`, on up to `threads` threads
 * (0: OpenMP's default). A sequential engine replays from its seed on each call, so read such a
 * tensor in pieces through an sb_reader. */
SB_PUBLIC sb_status sb_fill(const sb_plan *plan, uint64_t first, size_t count, void *out,
                            int threads);

/* Carries a sequential engine's state from one read to the next. It works for every plan. */
typedef struct sb_reader sb_reader;

/* Returns NULL if memory runs out. The plan must outlive the reader. */
SB_PUBLIC sb_reader *sb_reader_open(const sb_plan *plan);
SB_PUBLIC void sb_reader_close(sb_reader *reader);

/* As sb_fill, for a range inside the result, but returns how many elements it wrote. A sequential
 * engine stops after some milliseconds, perhaps with none written: call again for the rest.
 * Reading backwards makes it start again from the seed. */
SB_PUBLIC size_t sb_read(sb_reader *reader, uint64_t first, size_t count, void *out, int threads);

SB_PUBLIC const char *sb_version(void);

#ifdef __cplusplus
}
#endif

#endif
