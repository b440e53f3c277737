/* SHA-1 (FIPS 180-4), with which Flax derives keys. It guards nothing here. */
#ifndef SB_API_BASE_SHA1_H
#define SB_API_BASE_SHA1_H

#include <stddef.h>
#include <stdint.h>

/* The digest's first four bytes, as a big-endian number. */
uint32_t sb_sha1_first_word(const uint8_t *message, size_t size);

#endif
