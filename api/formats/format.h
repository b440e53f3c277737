/* How a tensor is written: as a header and then its raw bytes, or as text. */
#ifndef SB_API_FORMATS_FORMAT_H
#define SB_API_FORMATS_FORMAT_H

#include "api/base/context.h"
#include "api/base/text.h"
#include "api/formats/part.h"
#include "api/json/value.h"
#include "core/plan/plan.h"

/* How one file holds many tensors: a header lists them, and their data follows in that order. */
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

typedef struct {
    const char *name;
    const char *content_type;
    bool carries_name;
    /* Each of these may be NULL. */
    bool (*carries)(const sb_dtype *dtype); /* NULL: every dtype */
    bool (*check)(const sb_part *part, sb_error *error);
    void (*write_header)(const sb_part *part, sb_text *header);
    const sb_container *container;

    /* For text, which is written whole. The first checks the limits, and bounds its size. */
    bool (*measure_text)(const sb_limits *limits, const sb_plan *plan, uint64_t *most_bytes,
                         sb_error *error);
    bool (*write_text)(const sb_plan *plan, sb_progress *progress, sb_text *text, sb_error *error);
} sb_format;

/* `metadata` may be NULL. */
size_t sb_alignment(const sb_format *format, const sb_text *metadata);

static inline uint64_t sb_padded(uint64_t size, size_t alignment) {
    return size + -size % alignment;
}

void sb_pad(sb_text *header, size_t alignment);

/* An object's keys, each with its value after it in memory. Metadata is written in this order, so
 * that the request's own changes neither the file nor its ETag. NULL after an error. */
const sb_json *const *sb_sorted_keys(const sb_context *context, const sb_json *object,
                                     sb_error *error);

#define SB_FORMAT(id) extern const sb_format sb_format_##id;
#include "api/formats/formats.def"
#undef SB_FORMAT

extern const sb_format *const sb_formats[]; /* ends at NULL */

const sb_format *sb_format_find(const char *spelling, sb_error *error);

bool sb_format_carries(const sb_format *format, const sb_dtype *dtype);

/* Refuses a tensor that the format cannot hold; for a dtype, it names the formats that can. A
 * dimension may be unknown. */
bool sb_format_check(const sb_format *format, const sb_part *part, sb_error *error);

#endif
