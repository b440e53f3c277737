/* For programs that replace a kernel on purpose. */
#include "core/fill/selfcheck.h"

bool sb_self_check(sb_error *error) {
    (void)error;
    return true;
}
