/* Known answers for the active instruction set, checked before anything is served. */
#ifndef SB_SELFCHECK_H
#define SB_SELFCHECK_H

#include "core/seedbed.h"

bool sb_self_check(sb_error *error);

#endif
