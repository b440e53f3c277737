/* GGUF, version 3: typed keys, a list of tensors, and their data, each part padded. */
#ifndef SB_API_FORMATS_GGUF_H
#define SB_API_FORMATS_GGUF_H

#include "api/base/tree.h"
#include "api/formats/stored.h"

#define SB_GGUF_USUAL_ALIGNMENT 32
#define SB_GGUF_MOST_RANK 4
#define SB_GGUF_ALIGNMENT "general.alignment"
#define SB_GGUF_TOKENS "tokenizer.ggml.tokens"

/* A made vocabulary has three special tokens, and one for each byte. */
#define SB_GGUF_LEAST_VOCABULARY 259
#define SB_GGUF_MOST_VOCABULARY (1 << 22)

enum {
    SB_GGUF_U32 = 4,
    SB_GGUF_I32 = 5,
    SB_GGUF_F32 = 6,
    SB_GGUF_BOOL = 7,
    SB_GGUF_STRING = 8,
    SB_GGUF_ARRAY = 9,
    SB_GGUF_TYPE_COUNT = 13,
};

/* The types of keys, by their numbers. A string and an array have no dtype. */
typedef struct {
    const char *name;
    const sb_dtype *dtype;
} sb_gguf_type;
extern const sb_gguf_type sb_gguf_types[SB_GGUF_TYPE_COUNT];

/* The number of a tensor's type, or -1 if GGUF lacks it. */
int sb_gguf_number(const sb_dtype *dtype);

typedef struct {
    const char *name;
    uint32_t type; /* of an array, its items' */
    bool is_array;
    uint64_t count;
    const char *data; /* the items, as the file has them */
} sb_gguf_key;

typedef struct {
    sb_gguf_key *keys; /* in the file's order */
    size_t key_count;
    sb_tree by_name;
    sb_stored_file file; /* its tensors have no data yet */
    uint64_t *offsets;   /* of each tensor */
    uint64_t alignment, data_start;
} sb_gguf_header;

/* The first `size` bytes of a file. If `extend` is set, it is asked for more as they are needed:
 * it puts them after the others and raises `size`, to `wanted` if the file has that many. */
typedef struct sb_gguf_source {
    const char *bytes;
    size_t size;
    void (*extend)(struct sb_gguf_source *source, uint64_t wanted);
    void *state;
} sb_gguf_source;

/* Reads no further than the header, which borrows the bytes. */
bool sb_gguf_list(const sb_context *context, sb_gguf_source *source, sb_gguf_header *header,
                  sb_error *error);

/* NULL if there is none. */
const sb_gguf_key *sb_gguf_find(const sb_gguf_header *header, const char *name);

/* The string at `*at`, which moves past it. It ends in no NUL. */
typedef struct {
    const char *text;
    size_t size;
} sb_gguf_string;
sb_gguf_string sb_gguf_next_string(const char **at);

/* Item `index` of a key that is no string. */
uint64_t sb_gguf_code(const sb_gguf_key *key, uint64_t index);

/* gguf_metadata.c: a whole header with the keys of a request, and no tensors. */
bool sb_gguf_write_keys(const sb_context *context, const sb_json *given, sb_text *header,
                        sb_error *error);

/* gguf_rules.c: refusals of what llama.cpp would abort on, or not load. */
bool sb_gguf_check_keys(const sb_context *context, const sb_gguf_header *header, sb_error *error);
bool sb_gguf_check_tensors(const sb_gguf_header *header, sb_error *error);
bool sb_gguf_check_part(const sb_part *part, sb_error *error);

/* Whether llama.cpp computes with such a float tensor only as float32. */
bool sb_gguf_needs_float32(const char *name, int rank);

static inline void sb_gguf_add_number(sb_text *text, uint64_t number, size_t size) {
    sb_text_add_bytes(text, &number, size);
}

static inline void sb_gguf_add_string(sb_text *text, const char *string) {
    sb_gguf_add_number(text, strlen(string), 8);
    sb_text_add(text, string);
}

static inline void sb_gguf_add_start(sb_text *text, uint64_t tensor_count, uint64_t key_count) {
    sb_text_add_bytes(text, "GGUF\3\0\0\0", 8);
    sb_gguf_add_number(text, tensor_count, 8);
    sb_gguf_add_number(text, key_count, 8);
}

#endif
