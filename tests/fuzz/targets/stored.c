/* The input is a file of tensors, such as `seedbed check` reads. */
#include "api/formats/stored.h"
#include "api/base/arena.h"
#include "api/imitate/gguf.h"
#include "api/imitate/imitate.h"
#include "api/json/parse.h"
#include "tests/fuzz/answers.h"

static void read_file(const char *bytes, size_t size) {
    sb_arena arena = {0};
    sb_stored_file file;
    sb_error error;
    const sb_context context = {&sb_any_json, &(sb_progress){0}, &arena};
    bool valid = sb_stored_read(&context, sb_format_sniff(bytes, size), bytes, size, &file, &error);
    CHECK(valid || error.detail[0]);
    for (size_t i = 0; valid && i < file.count; i++) {
        const sb_stored_tensor *tensor = &file.tensors[i];
        CHECK(tensor->data >= bytes && tensor->size <= size);
        CHECK((size_t)(tensor->data - bytes) <= size - tensor->size);
        CHECK(!tensor->name || sb_stored_find(&file, tensor->name) == tensor);
    }
    sb_arena_free(&arena);
}

/* What is printed for a GGUF's header must be JSON, whatever its keys and names hold. */
static void imitate_gguf(const char *bytes, size_t size) {
    sb_arena arena = {0};
    sb_error error;
    sb_text text = {0};
    const sb_context context = {&sb_any_json, &(sb_progress){0}, &arena};
    sb_model model = {&context, .error = &error, .copies_vocabulary = size % 2};
    bool valid = sb_model_add_gguf(&model, &(sb_gguf_source){.bytes = bytes, .size = size}) &&
                 sb_imitate(&model, &text);
    CHECK(valid ? sb_json_parse(&context, text.data, text.size, NULL, &error) != NULL
                : error.detail[0] != 0);
    if (model.gguf) {
        CHECK(sb_gguf_check_keys(&context, model.gguf, &error) || error.detail[0]);
    }
    free(text.data);
    sb_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *bytes = text_of(data, size);
    read_file(bytes, size);
    if (sb_format_sniff(bytes, size) == &sb_format_gguf) {
        imitate_gguf(bytes, size);
    }

    /* Most changes to a safetensors header spoil its stated length, so try the true one too. */
    uint64_t length;
    const char *last = memrchr(bytes, '}', size);
    if (last && last >= bytes + sizeof length) {
        length = (uint64_t)(last + 1 - bytes) - sizeof length;
        memcpy(bytes, &length, sizeof length);
        read_file(bytes, size);
    }
    free(bytes);
    return 0;
}
