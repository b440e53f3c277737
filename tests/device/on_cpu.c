/* Reads cases, and writes their values. */
#include "tests/device/case.h"

#include <stdio.h>

int main(void) {
    stream_case c;
    while (fread(&c, sizeof c, 1, stdin) == 1) {
        for (sb_u64 index = 0; index < c.quads; index++) {
            sb_i64 out[4];
            draw_case(&c, index, out);
            if (fwrite(out, sizeof out, 1, stdout) != 1) {
                return 1;
            }
        }
    }
    return 0;
}
