/* What this CPU can run. isas.def names the feature that each instruction set needs. */
#ifndef SB_PLATFORM_CPU_H
#define SB_PLATFORM_CPU_H

#include <stdbool.h>

#ifdef __x86_64__
bool sb_cpu_has_avx2(void);
bool sb_cpu_has_avx512(void);
bool sb_cpu_has_vaes(void);
#endif
bool sb_cpu_has_aes(void);
bool sb_cpu_has_sha256(void);

/* Set while this thread keeps from the widest vectors. sb_run_jobs passes it on. */
extern _Thread_local bool sb_isa_narrowed;

#endif
