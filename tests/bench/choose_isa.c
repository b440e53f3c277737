/* Linked into the benchmark's copy of the library. seedbed.h has no way to choose an instruction
 * set, since no caller needs one. */
#include "core/isa/dispatch.h"

SB_PUBLIC bool bench_choose_isa(const char *name, sb_error *error);

bool bench_choose_isa(const char *name, sb_error *error) {
    return sb_isa_select(name, error);
}
