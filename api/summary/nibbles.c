#include "api/summary/nibbles.h"

/* Neighbouring bytes count in different tallies, so that equal ones do not wait for each other. */
#define TALLIES 4

void sb_tally_nibbles(const uint8_t *pairs, size_t count, uint32_t tally[SB_NIBBLE_CODES]) {
    uint32_t of_bytes[TALLIES][256] = {0};
    size_t done = 0;
    for (; done + TALLIES <= count / 2; done += TALLIES) {
#pragma GCC unroll 4
        for (size_t i = 0; i < TALLIES; i++) {
            of_bytes[i][pairs[done + i]]++;
        }
    }
    for (size_t code = 0; code < SB_NIBBLE_CODES; code++) {
        tally[code] = 0;
    }
    for (size_t i = 0; i < TALLIES; i++) {
        for (size_t byte = 0; byte < 256; byte++) {
            tally[byte % 16] += of_bytes[i][byte];
            tally[byte / 16] += of_bytes[i][byte];
        }
    }
    for (size_t i = 2 * done; i < count; i++) {
        tally[pairs[i / 2] >> i % 2 * 4 & 15]++;
    }
}
