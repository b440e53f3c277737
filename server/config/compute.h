/* The settings of every command that makes tensors: threads, instruction set, the api's limits. */
#ifndef SB_COMPUTE_H
#define SB_COMPUTE_H

#include "api/api.h"
#include "server/config/flags.h"

typedef struct {
    uint64_t threads;
    const char *isa;
    sb_limits limits;
} sb_compute_settings;

extern sb_compute_settings sb_compute;
extern const sb_flag sb_compute_flags[];

/* Call it once the flags are parsed. It counts the CPUs if no number was given, selects the
 * instruction set and checks its kernels. Exits if that fails. */
void sb_compute_prepare(void);

#endif
