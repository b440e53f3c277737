/* How a tensor is written: a header and then its raw bytes, or text made by a task. */
#ifndef SB_API_FORMATS_FORMAT_H
#define SB_API_FORMATS_FORMAT_H

#include "api/formats/part.h"
#include "api/task.h"

struct sb_format {
    const char *name;
    const char *content_type;
    bool carries_name;
    /* Each of these may be NULL. */
    bool (*carries)(const sb_dtype *dtype); /* NULL: every dtype */
    bool (*check)(const sb_part *part, sb_error *error);
    void (*write_header)(const sb_part *part, sb_text *header);
    const sb_task_kind *task;
};

#define SB_FORMAT(id) extern const sb_format sb_format_##id;
#include "api/formats/formats.def"
#undef SB_FORMAT

extern const sb_format *const sb_formats[]; /* ends at NULL */

const sb_format *sb_format_find(const char *spelling, sb_error *error);

bool sb_format_carries(const sb_format *format, const sb_dtype *dtype);

/* Refuses a tensor that the format cannot hold; for a dtype, it names the formats that can. A
 * dimension may be unknown. */
bool sb_format_check(const sb_format *format, const sb_part *part, sb_error *error);

/* For a format's `check`. Loaders multiply up an empty tensor's other dimensions, and reject it if
 * those come to 2^63 bytes. */
bool sb_format_check_empty(const sb_part *part, sb_error *error);

#endif
