/* A checkpoint's names, shapes and dtypes, read from its safetensors headers alone. */
#ifndef SB_IMITATE_MODEL_H
#define SB_IMITATE_MODEL_H

#include "api/base/arena.h"
#include "api/json/value.h"
#include "core/dtypes/dtype.h"

#include <jansson.h>

typedef struct {
    const char *name;
    const sb_dtype *dtype;
    sb_shape shape;
} sb_model_tensor;

/* The names live in the arena. jansson's objects serve as hash tables. */
typedef struct {
    json_t *metadata;
    json_t *places; /* each name's index in `tensors` */
    json_t *shards; /* the files that an index has named so far */
    sb_model_tensor *tensors;
    size_t count, capacity;
    const char *folder; /* NULL for standard input */
    int packed_bits;    /* of a code in `weight_packed`; see imitate_packed.h */
} sb_model;

/* `path` is a safetensors file, its header as JSON, an index of shards, a folder, or "-" for
 * standard input. Exits with the cause if it is none of them. */
sb_model sb_model_read(const char *path);
void sb_model_free(sb_model *model);

/* The config.json beside the model, or NULL. */
const sb_json *sb_model_config(const sb_model *model);

/* Exits, saying that `tensor` cannot be imitated. `cause` follows its name. */
_Noreturn void sb_refuse_tensor(const sb_model_tensor *tensor, const char *cause);

/* The tensor called `leaf` in the same module as `tensor`, or NULL. */
const sb_model_tensor *sb_model_sibling(const sb_model *model, const sb_model_tensor *tensor,
                                        const char *leaf);

/* These exit if an allocation has failed. */
void sb_need_memory(bool got_it);
void *sb_or_quit(void *memory);

/* json_object_set_new, which exits if memory runs out. */
void sb_table_set(json_t *table, const char *key, json_t *value);

/* printf into the arena. */
const char *sb_arena_text(const char *format, ...) SB_PRINTF(1);

#endif
