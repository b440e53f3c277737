/* Framework engines call the C library's math where their framework does. This tells one such
 * library, as it runs on this CPU, from another. */
#ifndef SB_LIBM_H
#define SB_LIBM_H

#include <stdint.h>

/* Debian 12's glibc 2.36 on x86-64 with FMA. */
#define SB_REFERENCE_LIBM 0x7E45F14C857DC9FCULL

/* The first call takes some milliseconds. It is part of ETags, so its recipe is frozen. */
uint64_t sb_libm_fingerprint(void);

#endif
