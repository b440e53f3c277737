/* The input is a query string, for a GET and for `seedbed get`. */
#include "tests/fuzz/requests.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *query = text_of(data, size);
    check_tensor_request((sb_call){.method = SB_GET, .query = query});
    free(query);

    sb_reply reply;
    sb_error error;
    sb_text_request request = {.text = (const char *)data, .size = size};
    if (sb_api_answer_text(&small_limits, &(sb_progress){0}, &request, &reply, &error)) {
        CHECK(reply.status == 200);
        sb_reply_free(&reply);
    } else {
        CHECK(error.status != SB_NO_MEMORY && error.detail[0]);
    }
    return 0;
}
