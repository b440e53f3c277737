/* libseedbed: reproducible random tensors. Names and rules are those of the HTTP interface.
 *
 * There are two ways in. An sb_result is made from a request as text, and takes every field, format
 * and bundle. An sb_plan is made from an sb_request, a struct that is frozen and gains no fields.
 * Neither depends on the caller's locale or floating-point mode, and both work after fork. */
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
    SB_FAULTY, /* this build or CPU failed the self-check, which the first request runs */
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

/* Requests as text. */

/* Settings, named as the flags of `seedbed get` without the dashes in front: "threads" (0, the
 * default, is one for each CPU) and the limits, such as "max-replay-draws". */
typedef struct sb_options sb_options;

/* Returns NULL if memory runs out. */
SB_PUBLIC sb_options *sb_options_create(void);
SB_PUBLIC sb_status sb_options_set(sb_options *options, const char *name, uint64_t value,
                                   sb_error *error);
SB_PUBLIC void sb_options_free(sb_options *options);

/* The bytes that a server would answer, which are made when they are read. One thread at a time may
 * use a result; any number of threads may each use their own. */
typedef struct sb_result sb_result;

/* `request` is a tensor or a bundle in JSON, a query string or a URL. Returns NULL, and says why in
 * `error`, if it is refused. `options` and `error` may be NULL. No argument need outlive the
 * call. */
SB_PUBLIC sb_result *sb_result_open(const char *request, const sb_options *options,
                                    sb_error *error);

/* The answer to POST `target`, such as "/v1/summary", or "/v1/tensor?op=bernoulli" with a .npy file
 * as the body. A refusal is a result too: its status is 400 or more and its bytes are the problem
 * in JSON. Returns NULL only if memory runs out. */
SB_PUBLIC sb_result *sb_result_post(const char *target, const void *body, size_t body_size,
                                    const sb_options *options);

SB_PUBLIC void sb_result_close(sb_result *result);

/* A summary, or a tensor as JSON, is computed whole before its size is known. This does some
 * milliseconds of that work and returns whether any is left. Only a caller that wants to be able to
 * stop needs it, since each function below first finishes the work. */
SB_PUBLIC bool sb_result_step(sb_result *result);

SB_PUBLIC unsigned sb_result_status(sb_result *result); /* as in HTTP */
SB_PUBLIC uint64_t sb_result_size(sb_result *result);   /* in bytes */

/* Returns false if the result is not a single tensor. */
SB_PUBLIC bool sb_result_shape(sb_result *result, sb_shape *shape);

/* A header of the answer, such as "ETag" or "Seedbed-Dtype", which lives as long as the result; or
 * NULL if there is none. */
SB_PUBLIC const char *sb_result_header(sb_result *result, const char *name);

/* Always NULL: a request that is probably a mistake is refused. */
SB_PUBLIC const char *sb_result_warning(sb_result *result, size_t index);

/* Writes `size` bytes from `offset`. Returns SB_INVALID if they are not all inside the result, and
 * SB_NO_MEMORY if a bundle ran out of it. Going backwards makes a sequential engine start again
 * from the seed. */
SB_PUBLIC sb_status sb_result_fill(sb_result *result, uint64_t offset, size_t size, void *out);

/* The same, but it may stop after some milliseconds: call again for the rest. Returns how many
 * bytes it wrote, perhaps none, or -1 where sb_result_fill would fail. */
SB_PUBLIC int64_t sb_result_read(sb_result *result, uint64_t offset, size_t size, void *out);

/* Where a framework's generator stands after a draw. It never changes, so threads may share it. */
typedef struct sb_checkpoint sb_checkpoint;

/* As sb_result_post, for a tensor whose draw begins at `start`, or at the seed if that is NULL. The
 * request repeats the engine and seeds of the draw before. `start` must outlive the result, which
 * has no ETag. */
SB_PUBLIC sb_result *sb_result_post_after(const sb_checkpoint *start, const char *target,
                                          const void *body, size_t body_size,
                                          const sb_options *options);

/* Sets `end` to where a single tensor's draw leaves the generator. Read the tensor first. If the
 * rest of the draw takes more than some milliseconds, `end` is NULL: call again. */
SB_PUBLIC sb_status sb_result_checkpoint(sb_result *result, sb_checkpoint **end, sb_error *error);

/* The fields `offset` and `spare` of a request that begins there. With no spare, that is NaN. */
SB_PUBLIC sb_status sb_checkpoint_position(const sb_checkpoint *checkpoint, uint64_t *offset,
                                           double *spare, sb_error *error);
SB_PUBLIC void sb_checkpoint_free(sb_checkpoint *checkpoint);

/* Requests as structs. */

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
    uint64_t repeat; /* 0 means once, where in a request as text it means never */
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
    bool has_seed2; /* tells a seed2 of 0 from none, for random_normal and under tensorflow */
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
 * (0: one for each CPU). A sequential engine replays from its seed on each call, so read such a
 * tensor in pieces through an sb_reader. */
SB_PUBLIC sb_status sb_fill(const sb_plan *plan, uint64_t first, size_t count, void *out,
                            int threads);

/* Carries a sequential engine's state from one read to the next. It works for every plan. */
typedef struct sb_reader sb_reader;

/* Returns NULL if memory runs out. The plan must outlive the reader. */
SB_PUBLIC sb_reader *sb_reader_open(const sb_plan *plan);
SB_PUBLIC void sb_reader_close(sb_reader *reader);

/* As sb_fill, for a range inside the result, but it stops after some milliseconds, and returns how
 * many elements it wrote: call again for the rest. A sequential engine may have written none, and
 * reading backwards makes it start again from the seed. */
SB_PUBLIC size_t sb_read(sb_reader *reader, uint64_t first, size_t count, void *out, int threads);

/* Sketches: lines of text from which the relative error of a whole tensor can be estimated. */

#define SB_SKETCH_SIZE 513

/* A 4-bit element has a byte to itself, as from sb_fill. */
SB_PUBLIC sb_status sb_sketch(const sb_input *tensor, char text[SB_SKETCH_SIZE], sb_error *error);

/* Estimates the norm of two tensors' difference, relative to that of the expected one. It is
 * infinite if what must be exact differs. `inexact`, which may be NULL, then names that. */
SB_PUBLIC sb_status sb_sketch_error(const char *sketch, const char *expected, double *relative,
                                    const char **inexact, sb_error *error);

SB_PUBLIC const char *sb_version(void);

#ifdef __cplusplus
}
#endif

#endif
