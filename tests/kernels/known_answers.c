/* usage: known_answers ISA
 * The start-up check, but it goes on after a wrong row and names each one. */
#include "core/fill/selfcheck.h"
#include "core/isa/dispatch.h"
#include "core/math/libm.h"

#include <stdio.h>

int main(int argc, char **argv) {
    sb_error error = {.detail = "usage: known_answers ISA"};
    if (argc != 2 || !sb_isa_select(argv[1], &error)) {
        fprintf(stderr, "%s\n", error.detail);
        return 2;
    }
    bool passed = sb_libm_check(&error);
    if (!passed) {
        puts(error.detail);
    }
    for (size_t i = 0; i < sb_engine_count; i++) {
        for (size_t row = 0; sb_known_answers[i][row].request.op; row++) {
            if (!sb_known_answer_holds(sb_engines[i], &sb_known_answers[i][row], &error)) {
                printf("%s, row %zu: %s\n", sb_engines[i]->name, row + 1, error.detail);
                passed = false;
            }
        }
    }
    return !passed;
}
