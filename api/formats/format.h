/* How a tensor is written: a header and then its raw bytes, or text made by a task. */
#ifndef SB_API_FORMATS_FORMAT_H
#define SB_API_FORMATS_FORMAT_H

#include "api/task.h"

struct sb_format {
    const char *name;
    const char *content_type;
    bool carries_name;
    /* Each of these may be NULL. */
    bool (*check)(const sb_tensor *tensor, sb_error *error);
    void (*write_header)(const sb_tensor *tensor, sb_text *header);
    const sb_task_kind *task;
};

#define SB_FORMAT(id) extern const sb_format sb_format_##id;
#include "api/formats/formats.def"
#undef SB_FORMAT

extern const sb_format *const sb_formats[]; /* ends at NULL */

const sb_format *sb_format_find(const char *spelling, sb_error *error);

/* The header of a file of these tensors, in this order. `metadata` maps strings to strings, or is
 * NULL. */
void sb_safetensors_header(const sb_tensor *tensors, size_t count, const sb_json *metadata,
                           sb_text *header);

#define SB_SAFETENSORS_METADATA "__metadata__"

#endif
