/* The input is a file of tensors, such as `seedbed check` reads. */
#include "api/formats/stored.h"
#include "api/base/arena.h"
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *bytes = text_of(data, size);
    read_file(bytes, size);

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
