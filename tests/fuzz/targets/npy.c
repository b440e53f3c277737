/* The input is an uploaded .npy file. */
#include "tests/fuzz/requests.h"

#define PREAMBLE 10 /* version 1's magic, version and header length */

static void upload(char *file, size_t size) {
    check_tensor_request(
        (sb_call){.method = SB_POST, .query = "op=bernoulli", .body = file, .body_size = size});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *file = text_of(data, size);
    upload(file, size);

    /* Most changes to a header spoil its stated length, so try it with the true one too. */
    const char *end = size > PREAMBLE ? memchr(file + PREAMBLE, '\n', size - PREAMBLE) : NULL;
    uint16_t length = end ? (uint16_t)(end + 1 - file - PREAMBLE) : 0;
    if (end && memcmp(file + PREAMBLE - sizeof length, &length, sizeof length) != 0) {
        memcpy(file + PREAMBLE - sizeof length, &length, sizeof length);
        upload(file, size);
    }
    free(file);
    return 0;
}
