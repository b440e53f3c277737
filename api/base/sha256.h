/* SHA-256 (FIPS 180-4). */
#ifndef SB_API_BASE_SHA256_H
#define SB_API_BASE_SHA256_H

#include <stddef.h>
#include <stdint.h>

#define SB_SHA256_BYTES 32
#define SB_SHA256_BLOCK 64

typedef struct {
    uint32_t state[8];
    uint64_t size;
    uint8_t block[SB_SHA256_BLOCK];
} sb_sha256;

void sb_sha256_begin(sb_sha256 *hash);
void sb_sha256_add(sb_sha256 *hash, const void *bytes, size_t size);
void sb_sha256_finish(sb_sha256 *hash, uint8_t digest[SB_SHA256_BYTES]);

/* Those three at once. */
void sb_sha256_of(const void *bytes, size_t size, uint8_t digest[SB_SHA256_BYTES]);

/* Finishes it, and writes the first `digits` hexadecimal digits, with no NUL. */
void sb_sha256_finish_as_hex(sb_sha256 *hash, char *hex, size_t digits);

/* Takes in whole blocks. A program that has a library for this puts it here, before any hash. */
extern void (*sb_sha256_compress)(uint32_t state[8], const uint8_t *blocks, size_t count);

#endif
