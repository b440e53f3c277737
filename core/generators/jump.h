/* The polynomial with which a Mersenne Twister jumps, after Haramoto, Matsumoto, Nishimura,
 * Panneton and L'Ecuyer (2008). Word k + j of its sequence is the xor of the words i + j, over the
 * terms x^i of x^k modulo its characteristic polynomial. */
#ifndef SB_GENERATORS_JUMP_H
#define SB_GENERATORS_JUMP_H

#include <stddef.h>
#include <stdint.h>

/* The same for the twisters of 32 and of 64 bits. */
#define SB_MT19937_DEGREE 19937
#define SB_MT19937_LIMBS 312

/* A characteristic polynomial's exponents below its degree, in rising order. The last must lie more
 * than 256 below the degree. */
typedef struct {
    const uint16_t *terms;
    size_t count;
} sb_characteristic;

void sb_power_of_x(sb_characteristic modulus, uint64_t exponent,
                   uint64_t polynomial[SB_MT19937_LIMBS]);

#endif
