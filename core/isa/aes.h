/* The CPU's AES instructions, which are features apart from the instruction sets. They are written
 * in assembly, so that they need no flag in any build.
 *
 * Each SB_AES_ macro does step `step`, from 0 to `last`, of an encryption with the round keys
 * `keys[0]` to `keys[last]`. The two architectures cut the rounds at different places. */
#ifndef SB_ISA_AES_H
#define SB_ISA_AES_H

#include <stdint.h>

typedef uint64_t sb_aes_block __attribute__((vector_size(16)));

#if defined(__x86_64__)
typedef uint64_t sb_aes_pair __attribute__((vector_size(32)));

#define SB_AES_NARROW(x, keys, step, last)                                                         \
    if ((step) == 0) {                                                                             \
        (x) ^= (keys)[0];                                                                          \
    } else if ((step) < (last)) {                                                                  \
        __asm__("aesenc %1, %0" : "+x"(x) : "x"((keys)[step]));                                    \
    } else {                                                                                       \
        __asm__("aesenclast %1, %0" : "+x"(x) : "x"((keys)[step]));                                \
    }

#define SB_AES_WIDE(x, keys, step, last)                                                           \
    if ((step) == 0) {                                                                             \
        (x) ^= (keys)[0];                                                                          \
    } else if ((step) < (last)) {                                                                  \
        __asm__("vaesenc %1, %0, %0" : "+x"(x) : "x"((keys)[step]));                               \
    } else {                                                                                       \
        __asm__("vaesenclast %1, %0, %0" : "+x"(x) : "x"((keys)[step]));                           \
    }
#elif defined(__aarch64__)
#define SB_AES_NARROW(x, keys, step, last)                                                         \
    if ((step) == (last)) {                                                                        \
        (x) ^= (keys)[step];                                                                       \
    } else if ((step) == (last)-1) {                                                               \
        __asm__(".arch_extension aes\naese %0.16b, %1.16b" : "+w"(x) : "w"((keys)[step]));         \
    } else {                                                                                       \
        __asm__(".arch_extension aes\naese %0.16b, %1.16b\naesmc %0.16b, %0.16b"                   \
                : "+w"(x)                                                                          \
                : "w"((keys)[step]));                                                              \
    }
#endif

#endif
