#include "api/base/sha256.h"

#include "core/base/basics.h"
#include "core/isa/sha256_blocks.h"

static const uint32_t round_constants[64] = {
    0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
    0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
    0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
    0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
    0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
    0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
    0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
    0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2};

static uint32_t rotated(uint32_t word, int bits) {
    return word >> bits | word << (32 - bits);
}

static void compress_block(uint32_t state[8], const uint8_t *block) {
    uint32_t w[16], a = state[0], b = state[1], c = state[2], d = state[3], e = state[4],
                    f = state[5], g = state[6], h = state[7];
    memcpy(w, block, sizeof w);
#pragma GCC unroll 64
    for (int i = 0; i < 64; i++) {
        uint32_t far = w[(i + 1) % 16], near = w[(i + 14) % 16];
        w[i % 16] = i < 16 ? __builtin_bswap32(w[i])
                           : w[i % 16] + (rotated(far, 7) ^ rotated(far, 18) ^ far >> 3) +
                                 w[(i + 9) % 16] +
                                 (rotated(near, 17) ^ rotated(near, 19) ^ near >> 10);
        uint32_t first = h + (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)) +
                         (g ^ (e & (f ^ g))) + round_constants[i] + w[i % 16];
        uint32_t second =
            (rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)) + (b ^ ((a ^ b) & (b ^ c)));
        h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

static void compress(uint32_t state[8], const uint8_t *blocks, size_t count) {
    if (!sb_sha256_in_hardware(state, blocks, count, round_constants)) {
        for (size_t i = 0; i < count; i++) {
            compress_block(state, blocks + i * SB_SHA256_BLOCK);
        }
    }
}

void (*sb_sha256_compress)(uint32_t state[8], const uint8_t *blocks, size_t count) = compress;

void sb_sha256_begin(sb_sha256 *hash) {
    *hash = (sb_sha256){.state = {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A, 0x510E527F,
                                  0x9B05688C, 0x1F83D9AB, 0x5BE0CD19}};
}

void sb_sha256_add(sb_sha256 *hash, const void *bytes, size_t size) {
    for (size_t done = 0, taken; done < size; done += taken, hash->size += taken) {
        const uint8_t *rest = (const uint8_t *)bytes + done;
        size_t held = hash->size % SB_SHA256_BLOCK, blocks = (size - done) / SB_SHA256_BLOCK;
        if (blocks && !held) {
            sb_sha256_compress(hash->state, rest, blocks);
            taken = blocks * SB_SHA256_BLOCK;
            continue;
        }
        taken = SB_MIN(size - done, SB_SHA256_BLOCK - held);
        memcpy(hash->block + held, rest, taken);
        if (held + taken == SB_SHA256_BLOCK) {
            sb_sha256_compress(hash->state, hash->block, 1);
        }
    }
}

void sb_sha256_finish(sb_sha256 *hash, uint8_t digest[SB_SHA256_BYTES]) {
    static const uint8_t padding[SB_SHA256_BLOCK] = {0x80};
    uint64_t bits = __builtin_bswap64(hash->size * 8);
    sb_sha256_add(hash, padding, SB_SHA256_BLOCK - (hash->size + sizeof bits) % SB_SHA256_BLOCK);
    sb_sha256_add(hash, &bits, sizeof bits);
    for (size_t i = 0; i < SB_SHA256_BYTES; i++) {
        digest[i] = (uint8_t)(hash->state[i / 4] >> (24 - i % 4 * 8));
    }
}

void sb_sha256_of(const void *bytes, size_t size, uint8_t digest[SB_SHA256_BYTES]) {
    sb_sha256 hash;
    sb_sha256_begin(&hash);
    sb_sha256_add(&hash, bytes, size);
    sb_sha256_finish(&hash, digest);
}

void sb_sha256_finish_as_hex(sb_sha256 *hash, char *hex, size_t digits) {
    uint8_t digest[SB_SHA256_BYTES];
    sb_sha256_finish(hash, digest);
    for (size_t i = 0; i < digits; i++) {
        hex[i] = "0123456789abcdef"[digest[i / 2] >> (i % 2 ? 0 : 4) & 15];
    }
}
