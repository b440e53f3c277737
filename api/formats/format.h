/* How a tensor is written: as a header and then its raw bytes, or as text. */
#ifndef SB_API_FORMATS_FORMAT_H
#define SB_API_FORMATS_FORMAT_H

#include "api/formats/container.h"
#include "core/plan/plan.h"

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
