#include "api/formats/gguf.h"

#include "api/base/utf8.h"
#include "api/formats/readers.h"
#include "core/base/shape.h"

#include <inttypes.h>
#include <stdio.h>

/* What each takes in a header at the least. */
#define LEAST_KEY_BYTES 13
#define LEAST_TENSOR_BYTES 24
#define LEAST_STRING_BYTES 8

const sb_gguf_type sb_gguf_types[SB_GGUF_TYPE_COUNT] = {
    {"u8", &sb_dtypes[SB_UINT8]},
    {"i8", &sb_dtypes[SB_INT8]},
    {"u16", &sb_dtypes[SB_UINT16]},
    {"i16", &sb_dtypes[SB_INT16]},
    {"u32", &sb_dtypes[SB_UINT32]},
    {"i32", &sb_dtypes[SB_INT32]},
    {"f32", &sb_dtypes[SB_FLOAT32]},
    {"bool", &sb_dtypes[SB_BOOL]},
    {"string", NULL},
    {"array", NULL},
    {"u64", &sb_dtypes[SB_UINT64]},
    {"i64", &sb_dtypes[SB_INT64]},
    {"f64", &sb_dtypes[SB_FLOAT64]},
};

int sb_gguf_number(const sb_dtype *dtype) {
    static const int numbers[][2] = {{SB_FLOAT32, 0},  {SB_FLOAT16, 1},  {SB_INT8, 24},
                                     {SB_INT16, 25},   {SB_INT32, 26},   {SB_INT64, 27},
                                     {SB_FLOAT64, 28}, {SB_BFLOAT16, 30}};
    for (size_t i = 0; i < SB_COUNT_OF(numbers); i++) {
        if (numbers[i][0] == (int)dtype->id) {
            return numbers[i][1];
        }
    }
    return -1;
}

typedef struct {
    const sb_context *context;
    sb_gguf_source *source;
    sb_error *error;
    size_t at;
    char place[128]; /* for a message: what is being read */
} cursor;

static bool has_room(cursor *c, uint64_t count, size_t each) {
    sb_gguf_source *source = c->source;
    sb_uint128 wanted = c->at + (sb_uint128)count * each;
    if (wanted > source->size && source->extend) {
        source->extend(source, (uint64_t)SB_MIN(wanted, UINT64_MAX));
    }
    return wanted <= source->size ||
           sb_fail_unreadable(c->error, NULL,
                              "its GGUF header is cut short, or damaged: %s would take %s bytes "
                              "or more, and there are %zu",
                              c->place, sb_integer_text((sb_int128)wanted).text, source->size);
}

static bool skip(cursor *c, uint64_t count, size_t each) {
    bool has = has_room(c, count, each);
    c->at += has ? (size_t)count * each : 0;
    return has;
}

static bool take_number(cursor *c, size_t size, uint64_t *number) {
    *number = 0;
    if (!skip(c, 1, size)) {
        return false;
    }
    memcpy(number, c->source->bytes + c->at - size, size);
    return true;
}

static bool fail_damaged(const cursor *c, const char *fault, uint64_t got) {
    return sb_fail_unreadable(c->error, NULL, "%s has %s %" PRIu64, c->place, fault, got);
}

/* The name is then the place of what follows. */
static const char *take_name(cursor *c, const char *noun, size_t index) {
    uint64_t size;
    snprintf(c->place, sizeof c->place, "the name of %s %zu", noun, index);
    char *name = take_number(c, 8, &size) && skip(c, size, 1)
                     ? sb_take((size_t)size + 1, c->context->arena, c->error)
                     : NULL;
    if (!name) {
        return NULL;
    }
    memcpy(name, c->source->bytes + c->at - size, (size_t)size);
    name[size] = '\0';
    if (strlen(name) != size || !sb_is_utf8(name)) {
        sb_fail_unreadable(c->error, NULL, "%s is not UTF-8 text", c->place);
        return NULL;
    }
    int shown = (int)SB_MIN(size, 100);
    while ((name[shown] & 0xC0) == 0x80) {
        shown--;
    }
    snprintf(c->place, sizeof c->place, "%s \"%.*s\"", noun, shown, name);
    return name;
}

static bool go_on(const cursor *c) {
    return sb_go_on_holding(c->context, c->context->arena->bytes, c->error);
}

static bool skip_strings(cursor *c, uint64_t count) {
    bool valid = has_room(c, count, LEAST_STRING_BYTES);
    for (uint64_t i = 1, size; valid && i <= count; i++) {
        valid = take_number(c, 8, &size) && skip(c, size, 1) && (i % 4096 || go_on(c));
    }
    return valid;
}

static bool take_key(cursor *c, size_t index, sb_gguf_key *key) {
    uint64_t type;
    *key = (sb_gguf_key){.name = take_name(c, "key", index), .count = 1};
    if (!key->name || !take_number(c, 4, &type)) {
        return false;
    }
    key->is_array = type == SB_GGUF_ARRAY;
    if (key->is_array && !(take_number(c, 4, &type) && take_number(c, 8, &key->count))) {
        return false;
    }
    if (type >= SB_GGUF_TYPE_COUNT || type == SB_GGUF_ARRAY) {
        return fail_damaged(c, "values of a type that llama.cpp does not read: number", type);
    }
    key->type = (uint32_t)type;
    key->data = c->source->bytes + c->at;
    return type == SB_GGUF_STRING ? skip_strings(c, key->count)
                                  : skip(c, key->count, sb_gguf_types[type].dtype->size);
}

/* Keys and tensors both begin with their names. */
static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool check_is_new(const cursor *c, sb_tree *seen, const void *named) {
    const void *first = sb_tree_add(seen, named, by_name, c->context->arena);
    return first == named ? go_on(c)
           : first        ? sb_fail_unreadable(c->error, NULL, "%s is there twice", c->place)
                          : sb_fail_no_memory(c->error);
}

static bool take_keys(cursor *c, uint64_t count, sb_gguf_header *header) {
    snprintf(c->place, sizeof c->place, "%" PRIu64 " keys", count);
    header->keys = has_room(c, count, LEAST_KEY_BYTES)
                       ? sb_take((size_t)count * sizeof(sb_gguf_key), c->context->arena, c->error)
                       : NULL;
    bool valid = header->keys != NULL;
    for (; valid && header->key_count < count; header->key_count++) {
        sb_gguf_key *key = &header->keys[header->key_count];
        valid = take_key(c, header->key_count, key) && check_is_new(c, &header->by_name, key);
    }
    return valid;
}

static bool take_alignment(const cursor *c, sb_gguf_header *header) {
    const sb_gguf_key *key = sb_gguf_find(header, SB_GGUF_ALIGNMENT);
    uint64_t alignment = !key                                         ? SB_GGUF_USUAL_ALIGNMENT
                         : key->type == SB_GGUF_U32 && !key->is_array ? sb_gguf_code(key, 0)
                                                                      : 0;
    header->alignment = alignment;
    return (alignment && !(alignment & (alignment - 1))) ||
           sb_fail_unreadable(c->error, NULL, SB_GGUF_ALIGNMENT " must be a u32, and a power of 2");
}

static bool take_type(const cursor *c, uint64_t number, sb_stored_tensor *tensor) {
    for (const sb_dtype *dtype = sb_dtypes; dtype < sb_dtypes + SB_DTYPE_COUNT; dtype++) {
        tensor->dtype = sb_gguf_number(dtype) == (int64_t)number ? dtype : tensor->dtype;
    }
    for (const sb_block *block = sb_blocks; block < sb_blocks + SB_BLOCK_COUNT; block++) {
        tensor->block = block->gguf_number == number ? block : tensor->block;
    }
    tensor->dtype = tensor->block ? &sb_dtypes[SB_UINT8] : tensor->dtype;
    if (!tensor->dtype) {
        return fail_damaged(c, "a type that seedbed does not know: number", number);
    }
    sb_error cause;
    if (!sb_shape_check(&tensor->shape, "shape", &cause) ||
        (tensor->block && !sb_shape_to_bytes(tensor->block, &tensor->shape, &cause))) {
        return sb_fail_unreadable(c->error, NULL, "%s: %.300s", c->place, cause.detail);
    }
    tensor->dtype_text = tensor->block ? tensor->block->name : tensor->dtype->name;
    return true;
}

static bool take_tensor(cursor *c, size_t index, sb_stored_tensor *tensor, uint64_t *offset) {
    uint64_t rank, number;
    *tensor = (sb_stored_tensor){.name = take_name(c, "tensor", index)};
    if (!tensor->name || !take_number(c, 4, &rank)) {
        return false;
    }
    if (rank > SB_GGUF_MOST_RANK) {
        return fail_damaged(c, "more than 4 axes:", rank);
    }
    tensor->shape.rank = (int)rank;
    for (int axis = tensor->shape.rank; axis-- > 0;) {
        if (!take_number(c, 8, &number)) {
            return false;
        }
        if (number > SB_MAX_ELEMENTS) {
            return fail_damaged(c, "an axis of", number);
        }
        tensor->shape.dims[axis] = (int64_t)number;
    }
    return take_number(c, 4, &number) && take_type(c, number, tensor) && take_number(c, 8, offset);
}

static bool take_tensors(cursor *c, uint64_t count, sb_gguf_header *header) {
    sb_stored_file *file = &header->file;
    sb_arena *arena = c->context->arena;
    snprintf(c->place, sizeof c->place, "%" PRIu64 " tensors", count);
    bool valid =
        has_room(c, count, LEAST_TENSOR_BYTES) &&
        sb_go_on_holding(c->context, arena->bytes + count * sizeof *file->tensors, c->error) &&
        (file->tensors = sb_take((size_t)count * sizeof *file->tensors, arena, c->error)) &&
        (header->offsets = sb_take((size_t)count * sizeof *header->offsets, arena, c->error));
    for (sb_tree seen = {0}; valid && file->count < count; file->count++) {
        sb_stored_tensor *tensor = &file->tensors[file->count];
        valid = take_tensor(c, file->count, tensor, &header->offsets[file->count]) &&
                check_is_new(c, &seen, tensor);
    }
    return valid;
}

bool sb_gguf_list(const sb_context *context, sb_gguf_source *source, sb_gguf_header *header,
                  sb_error *error) {
    cursor c = {context, source, error, .place = "its start"};
    uint64_t version, tensor_count, key_count;
    *header = (sb_gguf_header){0};
    if (!skip(&c, 1, strlen("GGUF")) || !take_number(&c, 4, &version)) {
        return false;
    }
    if (version != 2 && version != 3) {
        return sb_fail_unreadable(error, NULL,
                                  "it is GGUF of version %" PRIu64 ", or big-endian; seedbed reads "
                                  "little-endian files of versions 2 and 3",
                                  version);
    }
    bool valid = take_number(&c, 8, &tensor_count) && take_number(&c, 8, &key_count) &&
                 take_keys(&c, key_count, header) && take_alignment(&c, header) &&
                 take_tensors(&c, tensor_count, header);
    header->data_start = valid ? sb_padded(c.at, header->alignment) : 0;
    return valid;
}

bool sb_gguf_read(const sb_context *context, const char *bytes, size_t size, sb_stored_file *file,
                  sb_error *error) {
    sb_gguf_header header;
    if (!sb_gguf_list(context, &(sb_gguf_source){.bytes = bytes, .size = size}, &header, error)) {
        return false;
    }
    header.file.format = file->format;
    *file = header.file;
    uint64_t offset = 0;
    for (size_t i = 0; header.offsets && i < file->count; i++) {
        sb_stored_tensor *tensor = &file->tensors[i];
        uint64_t start = header.data_start + offset;
        uint64_t length = sb_dtype_bytes(tensor->dtype, sb_shape_count(&tensor->shape));
        if (header.offsets[i] != offset) {
            return sb_fail_unreadable(error, NULL,
                                      "tensor \"%.200s\" is at offset %" PRIu64 ", and llama.cpp "
                                      "reads it only right after the one before, at %" PRIu64,
                                      tensor->name, header.offsets[i], offset);
        }
        if (start > size || length > size - start) {
            return sb_fail_unreadable(error, NULL,
                                      "it is cut short: tensor \"%.200s\" ends at byte %" PRIu64
                                      ", and there are %zu",
                                      tensor->name, start + length, size);
        }
        tensor->data = bytes + start;
        tensor->size = (size_t)length;
        offset += sb_padded(length, header.alignment);
    }
    return size <= header.data_start + offset ||
           sb_fail_unreadable(error, NULL, "it is too long: %" PRIu64 " bytes follow its tensors",
                              size - header.data_start - offset);
}

const sb_gguf_key *sb_gguf_find(const sb_gguf_header *header, const char *name) {
    return sb_tree_find(&header->by_name, (const void *)&name, by_name);
}

sb_gguf_string sb_gguf_next_string(const char **at) {
    uint64_t size;
    memcpy(&size, *at, sizeof size);
    *at += sizeof size + size;
    return (sb_gguf_string){*at - size, (size_t)size};
}

uint64_t sb_gguf_code(const sb_gguf_key *key, uint64_t index) {
    uint64_t code = 0;
    size_t size = sb_gguf_types[key->type].dtype->size;
    memcpy(&code, key->data + index * size, size);
    return code;
}
