/* A checksum against accidents, for core/, which links no hash library. */
#ifndef SB_BASE_CHECKSUM_H
#define SB_BASE_CHECKSUM_H

#include <stdint.h>
#include <string.h>

/* `size` is a multiple of 8. */
static inline uint64_t sb_checksum(uint64_t sum, const void *data, size_t size) {
    for (size_t offset = 0; offset < size; offset += 8) {
        uint64_t word;
        memcpy(&word, (const char *)data + offset, sizeof word);
        sum = (sum ^ word) * 0x9E3779B97F4A7C15U + 1;
        sum ^= sum >> 29;
    }
    return sum;
}

#endif
