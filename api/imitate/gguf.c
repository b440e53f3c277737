#include "api/imitate/gguf.h"

#include "api/base/escape.h"
#include "api/base/utf8.h"

#include <math.h>
#include <stdlib.h>

#define CONSTANT(value) "\"op\": \"constant\", \"attrs\": {\"value\": " value "}"
#define ANY SB_ANY_RANK

/* The last axis counts a layer's inputs, also where the first counts experts. */
static const char *weights(const sb_model *model, const sb_stored_tensor *tensor) {
    double std = 1 / sqrt(fmax(1, (double)tensor->shape.dims[tensor->shape.rank - 1]));
    /* The margin outlasts the rounding to two digits. */
    std = tensor->block ? fmax(std, 1.1 * sb_block_least_std(tensor->block)) : std;
    return sb_model_text(model, "\"op\": \"%s\", \"attrs\": {\"std\": %.2g}",
                         tensor->block ? "codes" : "normal", std);
}

const sb_role sb_gguf_roles[] = {
    {{NULL, "block", ANY}, .fill_for = weights},
    {{NULL, "integer", ANY}, .fill = CONSTANT("0")},
    {{"*.bias", NULL, ANY}, .fill = CONSTANT("0")},
    {{"*.ssm_a", NULL, ANY}, .fill = CONSTANT("-1")}, /* a state must decay */
    {{NULL, NULL, 1}, .fill = CONSTANT("1")},
    {{NULL, NULL, 0}, .fill = CONSTANT("1")},
    {{"*norm.weight", NULL, ANY}, .fill = CONSTANT("1")},
    {{NULL, NULL, ANY}, .fill_for = weights},
};

const size_t sb_gguf_role_count = SB_COUNT_OF(sb_gguf_roles);

bool sb_model_add_gguf(sb_model *model, sb_gguf_source *source) {
    sb_gguf_header *header = sb_take(sizeof *header, model->context->arena, model->error);
    if (!header || !sb_gguf_list(model->context, source, header, model->error)) {
        return false;
    }
    for (size_t i = 0; i < header->file.count; i++) {
        sb_stored_tensor *tensor = &header->file.tensors[i];
        tensor->shape = sb_shape_in_weights(tensor->block, tensor->shape);
    }
    model->gguf = header;
    return sb_model_add(model, &header->file);
}

static bool write_string(const sb_model *model, const sb_gguf_key *key, const char **at,
                         sb_text *text) {
    sb_gguf_string string = sb_gguf_next_string(at);
    sb_text ended = {0};
    sb_text_add_bytes(&ended, string.text, string.size);
    bool is_text = !ended.failed && strlen(ended.data) == string.size && sb_is_utf8(ended.data);
    sb_text_add_escaped_json_string(text, is_text ? ended.data : "");
    free(ended.data);
    return is_text || (ended.failed ? sb_fail_no_memory(model->error)
                                    : sb_fail(model->error, NULL,
                                              "key \"%.200s\" holds a NUL, or bytes that are not "
                                              "UTF-8, which no request can",
                                              key->name));
}

static void write_number(const sb_gguf_key *key, uint64_t index, sb_text *text) {
    const sb_dtype *dtype = sb_gguf_types[key->type].dtype;
    uint64_t code = sb_gguf_code(key, index);
    if (dtype->kind == SB_KIND_BOOL) {
        sb_text_add(text, code ? "true" : "false");
    } else if (dtype->kind == SB_KIND_FLOAT) {
        sb_text_add_json_real(text, dtype, sb_dtype_real(dtype, &code, 0));
    } else {
        sb_text_add_integer(text, sb_dtype_integer(dtype, &code, 0));
    }
}

static bool write_value(const sb_model *model, const sb_gguf_key *key, sb_text *text) {
    bool is_bare = key->count && (key->type == SB_GGUF_STRING || key->type == SB_GGUF_BOOL);
    sb_text_add(text,
                is_bare ? "" : sb_model_text(model, "{\"%s\": ", sb_gguf_types[key->type].name));
    sb_text_add(text, key->is_array ? "[" : "");
    const char *at = key->data;
    for (uint64_t i = 0; i < key->count; i++) {
        sb_text_add(text, i ? ", " : "");
        if (key->type != SB_GGUF_STRING) {
            write_number(key, i, text);
        } else if (!write_string(model, key, &at, text)) {
            return false;
        }
        if (i % 256 == 0 && !sb_model_go_on(model, text->capacity)) {
            return false;
        }
    }
    sb_text_add(text, key->is_array ? "]" : "");
    sb_text_add(text, is_bare ? "" : "}");
    return true;
}

/* Special tokens' numbers and chat templates go with the real tokens. BERT's count of sentence
 * types is the size of a tensor. */
static bool goes_with_tokens(const char *name) {
    return sb_starts_with(name, "tokenizer.") &&
           strcmp(name, "tokenizer.ggml.token_type_count") != 0;
}

bool sb_write_gguf_members(const sb_model *model, sb_text *text) {
    const sb_gguf_header *header = model->gguf;
    const sb_gguf_key *tokens = sb_gguf_find(header, SB_GGUF_TOKENS);
    bool makes_tokens = tokens && !model->copies_vocabulary &&
                        tokens->count >= SB_GGUF_LEAST_VOCABULARY &&
                        tokens->count <= SB_GGUF_MOST_VOCABULARY;
    const char *separator = "\n    ";
    sb_text_add(text, "  \"format\": \"gguf\",\n  \"metadata\": {");
    for (const sb_gguf_key *key = header->keys; key < header->keys + header->key_count; key++) {
        if (makes_tokens && key != tokens && goes_with_tokens(key->name)) {
            continue;
        }
        sb_text_add(text, separator);
        separator = ",\n    ";
        sb_text_add_escaped_json_string(text, key->name);
        sb_text_add(text, ": ");
        if (makes_tokens && key == tokens) {
            sb_text_add(text, sb_model_text(model, "{\"vocabulary\": %u}", (unsigned)key->count));
        } else if (!write_value(model, key, text)) {
            return false;
        }
    }
    sb_text_add(text, "\n  },\n");
    return true;
}
