/* usage: turns TARGET REQUEST THREADS BYTES
 * Reads up to BYTES of an answer under a clock on which every turn is over at the second look. The
 * bytes go to stdout, and the size of each read to stderr. */
#include "core/seedbed.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now) {
    static atomic_long looks;
    (void)clock;
    long milliseconds = 2 * ++looks;
    *now = (struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000};
    return 0;
}

int main(int argc, char **argv) {
    sb_options *options = argc == 5 ? sb_options_create() : NULL;
    if (!options || sb_options_set(options, "threads", strtoul(argv[3], NULL, 10), NULL) != SB_OK) {
        return 2;
    }
    sb_result *result = sb_result_post(argv[1], argv[2], strlen(argv[2]), options);
    if (!result || sb_result_status(result) != 200) {
        return 3;
    }
    static char bytes[16 << 20];
    uint64_t size = sb_result_size(result), wanted = strtoull(argv[4], NULL, 10);
    for (uint64_t done = 0; done < size && done < wanted;) {
        size_t room = size - done < sizeof bytes ? size - done : sizeof bytes;
        int64_t got = sb_result_read(result, done, room, bytes);
        if (got < 0 || fwrite(bytes, 1, (size_t)got, stdout) != (size_t)got) {
            return 4;
        }
        fprintf(stderr, "%ld\n", (long)got);
        done += (uint64_t)got;
    }
    sb_result_close(result);
    sb_options_free(options);
}
