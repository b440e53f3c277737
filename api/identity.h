/* A tensor's canonical URL, and the ETag that hashes it. Both are frozen: clients keep them. */
#ifndef SB_API_IDENTITY_H
#define SB_API_IDENTITY_H

#include "api/sha256.h"
#include "api/tensor.h"
#include "api/text.h"

/* Proxies allow some 4 KiB for all of a response's headers. */
#define SB_LONGEST_URL 2000

typedef struct {
    char text[35]; /* with its quotes */
} sb_etag;

/* Adds all that decides the tensor's bytes to `hash`, and leaves its URL in `url`, without x. */
void sb_identity_add(const sb_tensor *tensor, struct sha256_ctx *hash, sb_text *url);
sb_etag sb_identity_finish(struct sha256_ctx *hash);

/* `url` is left with size 0 if the request is too long for one. */
sb_etag sb_identify(const sb_tensor *tensor, sb_text *url);

#endif
