#include "api/base/sha1.h"

#include <string.h>

static uint32_t rotated(uint32_t word, int places) {
    return word << places | word >> (32 - places);
}

static void compress(uint32_t words[80], uint32_t state[5]) {
    for (size_t t = 16; t < 80; t++) {
        words[t] = rotated(words[t - 3] ^ words[t - 8] ^ words[t - 14] ^ words[t - 16], 1);
    }
    uint32_t v[5];
    memcpy(v, state, sizeof v);
    for (size_t t = 0; t < 80; t++) {
        uint32_t b = v[1], c = v[2], d = v[3];
        uint32_t mixed = t < 20   ? ((b & c) | (~b & d)) + 0x5A827999
                         : t < 40 ? (b ^ c ^ d) + 0x6ED9EBA1
                         : t < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8F1BBCDC
                                  : (b ^ c ^ d) + 0xCA62C1D6;
        uint32_t next[5] = {rotated(v[0], 5) + mixed + v[4] + words[t], v[0], rotated(b, 30), c, d};
        memcpy(v, next, sizeof v);
    }
    for (size_t i = 0; i < 5; i++) {
        state[i] += v[i];
    }
}

uint32_t sb_sha1_first_word(const uint8_t *message, size_t size) {
    uint32_t state[5] = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0};
    size_t padded = (size + 8) / 64 * 64 + 64;
    for (size_t at = 0; at < padded;) {
        uint32_t words[80] = {0};
        for (size_t i = 0; i < 64; i++, at++) {
            words[i / 4] = words[i / 4] << 8 | (at < size ? message[at] : at == size ? 0x80 : 0);
        }
        if (at == padded) {
            words[14] = (uint32_t)((uint64_t)size >> 29);
            words[15] = (uint32_t)size << 3;
        }
        compress(words, state);
    }
    return state[0];
}
