#include "core/platform/cpu.h"

#include "core/platform/system.h"

_Thread_local bool sb_isa_narrowed;

#if defined(__x86_64__)
#include <cpuid.h>

/* The registers that the system must save: SSE's and AVX's; and AVX-512's too. */
#define AVX_STATE 0x06U
#define AVX512_STATE 0xE6U

static struct {
    unsigned basic, extended; /* ECX of leaf 1, and EBX of leaf 7 */
    unsigned further;         /* ECX of leaf 7 */
    unsigned saved_state;
} cpu;

static void ask_cpu(void) {
    unsigned eax, ebx, edx;
    __get_cpuid(1, &eax, &ebx, &cpu.basic, &edx);
    __get_cpuid_count(7, 0, &eax, &cpu.extended, &cpu.further, &edx);
    if (cpu.basic & bit_OSXSAVE) {
        __asm__("xgetbv" : "=a"(cpu.saved_state), "=d"(edx) : "c"(0));
    }
}

/* In a virtual machine each cpuid takes microseconds. */
static bool has(unsigned basic, unsigned extended, unsigned state) {
    static sb_once_flag asked = SB_NEW_ONCE_FLAG;
    sb_once(&asked, ask_cpu);
    return !(basic & ~cpu.basic) && !(extended & ~cpu.extended) && !(state & ~cpu.saved_state);
}

bool sb_cpu_has_avx2(void) {
    return has(bit_AVX | bit_FMA | bit_F16C, bit_AVX2 | bit_BMI2, AVX_STATE);
}

bool sb_cpu_has_avx512(void) {
    return sb_cpu_has_avx2() &&
           has(0, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL, AVX512_STATE);
}

bool sb_cpu_has_vaes(void) {
    return has(bit_AES, bit_AVX2, AVX_STATE) && (cpu.further & bit_VAES);
}

bool sb_cpu_has_aes(void) {
    return has(bit_AES, 0, 0);
}

bool sb_cpu_has_sha256(void) {
    return has(bit_SSE4_1, bit_SHA, 0);
}
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

bool sb_cpu_has_aes(void) {
    return getauxval(AT_HWCAP) & HWCAP_AES;
}

bool sb_cpu_has_sha256(void) {
    return getauxval(AT_HWCAP) & HWCAP_SHA2;
}
#else
bool sb_cpu_has_aes(void) {
#ifdef __ARM_FEATURE_AES
    return true;
#else
    return false;
#endif
}

bool sb_cpu_has_sha256(void) {
#ifdef __ARM_FEATURE_SHA2
    return true;
#else
    return false;
#endif
}
#endif
