#include "core/platform/cpu.h"

_Thread_local bool sb_isa_narrowed;

#ifdef __x86_64__
#include <cpuid.h>

/* The builtin also checks that the system saves the wide registers, but Clang's lacks F16C. */
bool sb_cpu_has_avx2(void) {
    unsigned eax, ebx, ecx, edx;
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi2") && __get_cpuid(1, &eax, &ebx, &ecx, &edx) &&
           (ecx & bit_F16C);
}

bool sb_cpu_has_avx512(void) {
    return sb_cpu_has_avx2() && __builtin_cpu_supports("avx512f") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
}
#endif
