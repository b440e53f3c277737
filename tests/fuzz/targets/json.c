/* The input is the JSON body of a POST, to every route that takes one. */
#include "tests/fuzz/requests.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const sb_call call = {.method = SB_POST, .body = (char *)data, .body_size = size};
    check_tensor_request(call);
    check_bundle_request(call);
    return 0;
}
