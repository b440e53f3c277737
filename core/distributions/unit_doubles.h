/* Doubles in [0, 1) with 53 random bits, each from two words. Frameworks pick different bits. */
#ifndef SB_UNIT_DOUBLES_H
#define SB_UNIT_DOUBLES_H

#include "core/isa/dispatch.h"

typedef enum {
    SB_LOW_21_THEN_32, /* the low 21 bits of the first word, then all of the second */
    SB_TOP_27_THEN_26, /* the top 27 bits of the first word, then the top 26 of the second */
    SB_TOP_53_OF_64,   /* the two are one little-endian 64-bit word */
} sb_unit_bits;

/* Turns `count` pairs of words into doubles, in place. */
SB_DECLARE_KERNEL(void, sb_unit_doubles, (sb_unit_bits bits, size_t count, void *tile))

#endif
