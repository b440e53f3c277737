/* A tensor's canonical URL, and the ETag that hashes it. Both are frozen: clients keep them. */
#ifndef SB_API_TENSOR_IDENTITY_H
#define SB_API_TENSOR_IDENTITY_H

#include "api/base/sha256.h"
#include "api/base/text.h"
#include "api/tensor/tensor.h"

/* Proxies allow some 4 KiB for all of a response's headers. */
#define SB_LONGEST_URL 2000

typedef struct {
    char text[35]; /* with its quotes */
} sb_etag;

/* Adds all that decides the tensor's bytes to `hash`. Leaves its URL in `url`, without x. */
bool sb_identity_add(const sb_tensor *tensor, sb_sha256 *hash, sb_text *url, sb_progress *progress,
                     sb_error *error);

/* For what may be megabytes long. */
bool sb_hash_bytes(sb_sha256 *hash, const void *bytes, size_t size, sb_progress *progress,
                   sb_error *error);

sb_etag sb_identity_finish(sb_sha256 *hash);

/* Adds x to that URL, or leaves it with size 0 if the request is too long for one. */
void sb_complete_url(const sb_tensor *tensor, sb_text *url);

#endif
