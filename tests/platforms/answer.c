/* Reads a request from each line, and writes "SIZE ETAG", a newline and the bytes. It knows only
 * seedbed.h. A refusal has no bytes, and its reason in place of the ETag. */
#include "core/seedbed.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

int main(void) {
#ifdef _WIN32
    _setmode(_fileno(stdout), O_BINARY);
#endif
    static char line[1 << 24];
    while (fgets(line, sizeof line, stdin)) {
        sb_error error;
        sb_result *result = sb_result_open(line, NULL, &error);
        if (!result) {
            printf("0 %s\n", error.detail);
            continue;
        }
        size_t size = (size_t)sb_result_size(result);
        printf("%zu %s\n", size, sb_result_header(result, "ETag"));
        char *bytes = malloc(size + 1);
        bool written = bytes && sb_result_fill(result, 0, size, bytes) == SB_OK &&
                       fwrite(bytes, 1, size, stdout) == size;
        free(bytes);
        sb_result_close(result);
        if (!written) {
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
