/* How one file holds many tensors: a header lists them, and their data follows in that order. */
#ifndef SB_API_FORMATS_CONTAINER_H
#define SB_API_FORMATS_CONTAINER_H

#include "api/base/context.h"
#include "api/base/text.h"
#include "api/formats/part.h"
#include "api/json/value.h"

typedef struct {
    size_t alignment; /* zeros follow the header and each tensor, up to a multiple of this */
    /* Checks the request's metadata, and writes it as `begin` takes it. */
    bool (*write_metadata)(const sb_context *context, const sb_json *given, sb_text *metadata,
                           sb_error *error);
    void (*begin)(const sb_text *metadata, size_t part_count, sb_text *header);
    void (*add)(const sb_part *part, sb_text *header);
    bool (*finish)(sb_text *header, sb_error *error);
    /* Optional, where metadata can set another alignment. */
    size_t (*alignment_in)(const sb_text *metadata);
    /* Optional. Refuses what only the finished header shows. */
    bool (*check)(const sb_context *context, const sb_text *header, sb_error *error);
} sb_container;

static inline uint64_t sb_padded(uint64_t size, size_t alignment) {
    return size + -size % alignment;
}

void sb_pad(sb_text *header, size_t alignment);

/* An object's keys, each with its value after it in memory. Metadata is written in this order, so
 * that the request's own changes neither the file nor its ETag. NULL after an error. */
const sb_json *const *sb_sorted_keys(const sb_context *context, const sb_json *object,
                                     sb_error *error);

#endif
