/* What llama.cpp aborts on, or does not load, though the format allows it. */
#include "api/formats/gguf.h"

#include <inttypes.h>
#include <stdio.h>

#define LONGEST_NAME 63
#define MOST_ALIGNMENT (1 << 20)
#define MOST_LAYERS 512
#define MOST_EXPERTS 512

bool sb_gguf_needs_float32(const char *name, int rank) {
    return rank < 2 || sb_ends_with(name, "_norm.weight") || sb_ends_with(name, ".bias") ||
           sb_ends_with(name, ".ssm_conv1d.weight") || sb_ends_with(name, ".ssm_a") ||
           sb_ends_with(name, ".ssm_d");
}

/* Other programs keep GGUF files too, under other names, and take vectors of any type. */
static bool is_named_by_llama(const char *name) {
    return sb_starts_with(name, "blk.") || sb_ends_with(name, "_norm.weight") ||
           sb_ends_with(name, "_norm.bias") || strcmp(name, "output.bias") == 0 ||
           sb_starts_with(name, "rope_");
}

static bool is_llama_matrix(const char *name) {
    static const char *const layers[] = {".attn_",     ".ffn_up",         ".ffn_down",
                                         ".ffn_gate.", ".ffn_gate_exps.", ".ffn_gate_inp."};
    bool is_one = strcmp(name, "token_embd.weight") == 0 || strcmp(name, "output.weight") == 0;
    for (size_t i = 0; i < SB_COUNT_OF(layers); i++) {
        is_one |= is_named_by_llama(name) && strstr(name, layers[i]);
    }
    return is_one;
}

bool sb_gguf_check_part(const sb_part *part, sb_error *error) {
    const sb_shape *shape = &part->shape;
    bool fits = shape->rank <= SB_GGUF_MOST_RANK;
    for (int axis = 0; axis < shape->rank; axis++) {
        fits &= shape->dims[axis] != 0;
    }
    if (!fits) {
        sb_shape weights = sb_shape_in_weights(part->block, *shape);
        return sb_fail(error, "shape", "GGUF takes up to 4 axes, and no empty one; got shape %s",
                       sb_shape_text(&weights).text);
    }
    if (strlen(part->name) > LONGEST_NAME) {
        return sb_fail(error, "name", "in GGUF a name has at most %d bytes; this has %zu",
                       LONGEST_NAME, strlen(part->name));
    }
    if (!part->block && !sb_dtype_in(part->dtype, SB_HALF_FLOATS | SB_ONLY(FLOAT32)) &&
        is_llama_matrix(part->name)) {
        return sb_fail(error, "dtype",
                       "llama.cpp aborts on weights of %s; give float32, float16, bfloat16, or a "
                       "block type such as q8_0 with op codes",
                       part->dtype->name);
    }
    return part->dtype->id == SB_FLOAT32 || (!part->block && sb_dtype_is_integer(part->dtype)) ||
           !is_named_by_llama(part->name) || !sb_gguf_needs_float32(part->name, shape->rank) ||
           sb_fail(error, "dtype",
                   "llama.cpp aborts unless norms, biases and other vectors are float32, and this "
                   "is %s; give it that dtype. A bundle's cast leaves such tensors alone",
                   part->block ? part->block->name : part->dtype->name);
}

bool sb_gguf_check_tensors(const sb_gguf_header *header, sb_error *error) {
    bool embeds_in_nvfp4 = false, has_output = false;
    for (size_t i = 0; i < header->file.count; i++) {
        const sb_stored_tensor *tensor = &header->file.tensors[i];
        embeds_in_nvfp4 |= strcmp(tensor->name, "token_embd.weight") == 0 &&
                           strcmp(tensor->dtype_text, "nvfp4") == 0;
        has_output |= strcmp(tensor->name, "output.weight") == 0;
    }
    return !embeds_in_nvfp4 || has_output ||
           sb_fail(error, "tensors.token_embd.weight.dtype",
                   "llama.cpp aborts where token_embd.weight is nvfp4 and also makes the logits; "
                   "give it another type, or add output.weight");
}

static sb_phrase field_of(const sb_gguf_key *key) {
    sb_phrase field;
    snprintf(field.text, sizeof field.text, "metadata.%.100s", key->name);
    return field;
}

static bool is_text(const sb_gguf_key *key, const char *text) {
    if (!key || key->type != SB_GGUF_STRING || key->is_array) {
        return false;
    }
    sb_gguf_string value = sb_gguf_next_string(&(const char *){key->data});
    return value.size == strlen(text) && memcmp(value.text, text, value.size) == 0;
}

/* The key "<architecture>.<leaf>", or NULL. */
static const sb_gguf_key *model_key(const sb_gguf_header *header, const char *leaf) {
    const sb_gguf_key *architecture = sb_gguf_find(header, "general.architecture");
    if (!architecture || architecture->type != SB_GGUF_STRING || architecture->is_array) {
        return NULL;
    }
    sb_gguf_string prefix = sb_gguf_next_string(&(const char *){architecture->data});
    char name[128];
    snprintf(name, sizeof name, "%.*s.%s", (int)SB_MIN(prefix.size, 64), prefix.text, leaf);
    return sb_gguf_find(header, name);
}

static bool check_types(const sb_gguf_header *header, sb_error *error) {
    static const struct {
        const char *leaf;
        uint32_t type;
    } known[] = {
        {"context_length", SB_GGUF_U32},
        {"embedding_length", SB_GGUF_U32},
        {"block_count", SB_GGUF_U32},
        {"vocab_size", SB_GGUF_U32},
        {"expert_count", SB_GGUF_U32},
        {"expert_used_count", SB_GGUF_U32},
        {"feed_forward_length", SB_GGUF_U32},
        {"attention.head_count", SB_GGUF_U32},
        {"attention.head_count_kv", SB_GGUF_U32},
        {"attention.layer_norm_epsilon", SB_GGUF_F32},
        {"attention.layer_norm_rms_epsilon", SB_GGUF_F32},
        {"rope.freq_base", SB_GGUF_F32},
    };
    for (size_t i = 0; i < SB_COUNT_OF(known); i++) {
        const sb_gguf_key *key = model_key(header, known[i].leaf);
        if (key && !key->is_array && key->type != known[i].type) {
            return sb_fail(error, field_of(key).text, "llama.cpp reads this only as %s; got %s",
                           sb_gguf_types[known[i].type].name, sb_gguf_types[key->type].name);
        }
    }
    return true;
}

static uint64_t number_or(const sb_gguf_key *key, uint64_t otherwise) {
    return key && !key->is_array ? sb_gguf_code(key, 0) : otherwise;
}

static bool check_range(const sb_gguf_key *key, uint64_t least, uint64_t most, sb_error *error) {
    uint64_t number = number_or(key, least);
    return !key || key->is_array || (number >= least && number <= most) ||
           sb_fail(error, field_of(key).text,
                   "llama.cpp needs this to lie in [%" PRIu64 ", %" PRIu64 "]; got %" PRIu64, least,
                   most, number);
}

static bool check_counts(const sb_gguf_header *header, sb_error *error) {
    const sb_gguf_key *shared = model_key(header, "attention.head_count_kv");
    const sb_gguf_key *experts = model_key(header, "expert_count");
    const sb_gguf_key *used = model_key(header, "expert_used_count");
    uint64_t heads = number_or(model_key(header, "attention.head_count"), 0);
    if (shared && number_or(shared, 0) && heads % number_or(shared, 1)) {
        return sb_fail(error, field_of(shared).text,
                       "llama.cpp aborts unless this divides head_count, %" PRIu64, heads);
    }
    if (experts && number_or(experts, 0) && !used) {
        return sb_fail(error, field_of(experts).text,
                       "llama.cpp aborts on experts without an expert_used_count; give that too");
    }
    return check_range(sb_gguf_find(header, SB_GGUF_ALIGNMENT), SB_GGUF_USUAL_ALIGNMENT,
                       MOST_ALIGNMENT, error) &&
           check_range(model_key(header, "block_count"), 1, MOST_LAYERS, error) &&
           check_range(experts, 0, MOST_EXPERTS, error) &&
           check_range(used, number_or(experts, 0) > 0, number_or(experts, 0), error);
}

/* Each is a string as the file has it. */
static int compare_tokens(const void *left, const void *right) {
    sb_gguf_string a = sb_gguf_next_string(&(const char *){left});
    sb_gguf_string b = sb_gguf_next_string(&(const char *){right});
    return a.size == b.size ? memcmp(a.text, b.text, a.size) : a.size < b.size ? -1 : 1;
}

static bool check_has_bytes(const sb_tree *seen, sb_error *error) {
    for (unsigned byte = 0; byte < 256; byte++) {
        char named[16] = {6}, plain[9] = {1, [8] = (char)byte};
        snprintf(named + 8, 8, "<0x%02X>", byte);
        if (!sb_tree_find(seen, named, compare_tokens) &&
            !sb_tree_find(seen, plain, compare_tokens)) {
            return sb_fail(error, "metadata." SB_GGUF_TOKENS,
                           "llama.cpp aborts on a prompt unless a \"llama\" tokenizer has a token "
                           "for each byte, and %s is missing; or write {\"vocabulary\":SIZE}",
                           named + 8);
        }
    }
    return true;
}

/* llama.cpp names an empty token itself. */
static bool check_tokens(const sb_context *context, const sb_gguf_header *header,
                         const sb_gguf_key *tokens, sb_error *error) {
    sb_tree seen = {0};
    const char *at = tokens->data;
    for (uint64_t i = 0; i < tokens->count; i++) {
        const char *start = at, *first = sb_tree_add(&seen, start, compare_tokens, context->arena);
        sb_gguf_string token = sb_gguf_next_string(&at);
        if (!first) {
            return sb_fail_no_memory(error);
        }
        if (first != start && token.size) {
            return sb_fail(error, field_of(tokens).text,
                           "llama.cpp aborts on two equal tokens, and token %" PRIu64
                           " repeats \"%.*s\"",
                           i, (int)SB_MIN(token.size, 80), token.text);
        }
        if (i % 1024 == 0 && !sb_go_on_holding(context, context->arena->bytes, error)) {
            return false;
        }
    }
    return !is_text(sb_gguf_find(header, "tokenizer.ggml.model"), "llama") ||
           check_has_bytes(&seen, error);
}

static bool check_list(const sb_gguf_key *key, uint32_t type, uint64_t count, sb_error *error) {
    return !key || (key->is_array && key->type == type && key->count == count) ||
           sb_fail(error, field_of(key).text, "this must be a list of one %s for each token",
                   sb_gguf_types[type].name);
}

static bool check_vocabulary(const sb_context *context, const sb_gguf_header *header,
                             sb_error *error) {
    const sb_gguf_key *tokens = sb_gguf_find(header, SB_GGUF_TOKENS);
    return !tokens || (check_list(tokens, SB_GGUF_STRING, tokens->count, error) &&
                       check_list(sb_gguf_find(header, "tokenizer.ggml.scores"), SB_GGUF_F32,
                                  tokens->count, error) &&
                       check_list(sb_gguf_find(header, "tokenizer.ggml.token_type"), SB_GGUF_I32,
                                  tokens->count, error) &&
                       check_tokens(context, header, tokens, error));
}

bool sb_gguf_check_keys(const sb_context *context, const sb_gguf_header *header, sb_error *error) {
    return (!sb_gguf_find(header, "") || sb_fail(error, "metadata", "a key needs a name")) &&
           check_types(header, error) && check_counts(header, error) &&
           check_vocabulary(context, header, error);
}
