/* The input is numbers as `seedbed find` is given them. */
#include "api/find/clue.h"
#include "api/json/parse.h"
#include "core/base/shape.h"
#include "tests/fuzz/answers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *bytes = text_of(data, size);
    sb_arena arena = {0};
    sb_clue clue;
    sb_error error;
    const sb_context context = {&sb_any_json, &(sb_progress){0}, &arena};
    if (sb_clue_read(&context, bytes, size, NULL, NULL, &clue, &error)) {
        CHECK(clue.count == sb_shape_count(&clue.shown));
        CHECK(clue.head > 0 && clue.head <= clue.count);
        CHECK(sb_clue_at(&clue, clue.count - 1).slack >= 0);
    } else {
        CHECK(error.detail[0]);
    }
    sb_arena_free(&arena);
    free(bytes);
    return 0;
}
