/* The settings of every command that makes tensors: threads, instruction set, the api's limits. */
#ifndef SB_SETTINGS_H
#define SB_SETTINGS_H

#include "api/api.h"
#include "server/config/flags.h"

extern struct sb_settings {
    uint64_t threads;
    const char *isa;
    sb_limits limits;
} sb_settings;

extern const sb_flag sb_settings_flags[];

/* Call it once the flags are parsed. It counts the CPUs if no number was given, selects the
 * instruction set and checks its kernels. Exits if that fails. */
void sb_settings_apply(void);

#endif
