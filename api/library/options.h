#ifndef SB_LIBRARY_OPTIONS_H
#define SB_LIBRARY_OPTIONS_H

#include "api/api.h"

struct sb_options {
    uint64_t threads;
    sb_limits limits;
};

extern const sb_options sb_default_options;

#endif
