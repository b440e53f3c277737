/* Nettle's SHA-256, with one way to end a hash under versions 3 and 4. */
#ifndef SB_API_BASE_SHA256_H
#define SB_API_BASE_SHA256_H

#include <nettle/sha2.h>
#include <nettle/version.h>

static inline void sb_sha256_finish(struct sha256_ctx *hash, uint8_t digest[SHA256_DIGEST_SIZE]) {
#if NETTLE_VERSION_MAJOR >= 4
    sha256_digest(hash, digest);
#else
    sha256_digest(hash, SHA256_DIGEST_SIZE, digest);
#endif
}

#endif
