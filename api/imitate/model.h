/* A checkpoint's names, shapes and dtypes, gathered from what the formats' readers return. */
#ifndef SB_API_IMITATE_MODEL_H
#define SB_API_IMITATE_MODEL_H

#include "api/formats/gguf.h"
#include "api/imitate/table.h"

/* Set the first two members, and leave the rest zero. All else lives in the arena. */
typedef struct {
    const sb_context *context;
    sb_error *error; /* why a function that was given the model returned false or NULL */

    sb_table tensors;           /* each value is an sb_stored_tensor with a dtype */
    sb_table metadata;          /* each value is a string */
    const sb_json *config;      /* its config.json, which the caller may set */
    const char *file_name;      /* of its index, or one of its files; the caller may set this */
    size_t shard_count;         /* of those that hold a tensor of their own */
    bool copies_vocabulary;     /* of a GGUF; the caller may set this too */
    const sb_gguf_header *gguf; /* NULL for safetensors */
    int packed_bits;            /* of a code in `weight_packed`; see packed.h */
    char *spare_name;           /* room for any tensor's name and a leaf */
    size_t longest_name;
} sb_model;

/* The JSON object that a model's file is, or that a safetensors file begins with. */
const sb_json *sb_model_parse(const sb_model *model, const char *bytes, size_t size);

/* Adds a shard. Where shards' metadata disagree, the first counts. */
bool sb_model_add(sb_model *model, const sb_stored_file *shard);
bool sb_model_add_header(sb_model *model, const sb_json *header);

/* As sb_go_on_holding, with the arena and `more` bytes. It also fails if the arena has. */
bool sb_model_go_on(const sb_model *model, size_t more);

/* Says that `tensor` cannot be imitated, and returns NULL. `cause` follows its name. */
const char *sb_refuse_tensor(const sb_model *model, const sb_stored_tensor *tensor,
                             const char *cause);

/* The tensor called `leaf` in the same module as `tensor`, or NULL. */
#define SB_LONGEST_LEAF 32
const sb_stored_tensor *sb_model_sibling(const sb_model *model, const sb_stored_tensor *tensor,
                                         const char *leaf);

/* printf into the arena. If that fails, the text is empty. */
const char *sb_model_text(const sb_model *model, const char *format, ...) SB_PRINTF(2);

#endif
