/* A 4-bit type has so few codes that its figures come from how often each occurs. */
#ifndef SB_API_SUMMARY_NIBBLES_H
#define SB_API_SUMMARY_NIBBLES_H

#include <stddef.h>
#include <stdint.h>

#define SB_NIBBLE_CODES 16

/* Of `count` packed values, fewer than 2^32. */
void sb_tally_nibbles(const uint8_t *pairs, size_t count, uint32_t tally[SB_NIBBLE_CODES]);

#endif
